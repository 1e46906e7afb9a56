"""An input file, decompressed and decoded, with a bound on what one record may take."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TextIO

from dnabarcode.errors import BarcodeError
from dnabarcode.run.monitor import Advance

MAX_SEQUENCE = 100_000
"""Letters in a sequence, gaps included."""
MAX_HEADER = 100_000
MAX_RECORD = 4_000_000
"""Bytes in a record, once decompressed."""
MAX_ALIGNMENT = 64_000_000
"""Bytes in a NEXUS or PHYLIP file, which is read whole."""

_HEAD = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UNDECODED = re.compile("[\udc80-\udcff]")


class Source(io.RawIOBase):
    """A stream whose `head` can be looked at first, even if it is a pipe.

    A reader sets `taken` back to 0 after each record. So an endless line or a genome is refused after a few
    megabytes, whichever parser is waiting for its end.
    """

    def __init__(self, label: str, stream: IO[bytes], limit: float = MAX_RECORD, ahead: int = _HEAD) -> None:
        self.label, self.limit, self.taken = label, limit, 0
        self.advance: Advance | None = None
        self._stream = stream
        self.head = self._fetch(ahead)
        self._unread = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread.read(len(buffer)) or self._fetch(len(buffer))
        self.taken += len(data)
        if self.advance:
            self.advance(len(data))
        if self.taken > self.limit:
            raise BarcodeError(
                f"{self.label} has a line, record or alignment of more than {self.limit / 1e6:.0f} MB, the limit:"
                " give barcodes, not genomes, and a large alignment as FASTA"
            )
        buffer[: len(data)] = data
        return len(data)

    def text(self, newline: str | None = None) -> TextIO:
        """The whole stream as text. Stray bytes pass, since most stand in fields that nobody reads."""
        text = io.TextIOWrapper(io.BufferedReader(self, 1 << 16), self.encoding, "surrogateescape", newline)
        text._CHUNK_SIZE = 1 << 16  # type: ignore[attr-defined]
        return text

    @cached_property
    def start(self) -> str:
        """The head as text."""
        return self.head.decode(self.encoding, "replace")

    @cached_property
    def encoding(self) -> str:
        if self.head.isascii():  # Nothing to tell from, and the import costs more than reading a small file.
            return "utf-8"
        from charset_normalizer import from_bytes

        whole = self.head if len(self.head) < _HEAD else self.head.rstrip(bytes(range(128, 256)))
        found = from_bytes(whole, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        # The first that fits, not the likeliest: judged as prose, valid UTF-8 can lose to its Windows misreading.
        encoding = min((match.encoding for match in found), key=_ENCODINGS.index, default="utf_8")
        return "utf-8-sig" if encoding == "utf_8" else encoding

    def _fetch(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except BarcodeError, MemoryError:
            raise
        except Exception as error:  # Each decompressor has error types of its own.
            raise _damaged(self.label, error) from error


def name_of(path: Path | str) -> str:
    return "standard input" if str(path) == "-" else str(path)


def size_of(path: Path) -> int | None:
    """The bytes of a regular file; those of a pipe are not known."""
    return path.stat().st_size if str(path) != "-" and path.is_file() else None


@contextmanager
def open_source(path: Path | str, advance: Advance | None = None) -> Iterator[Source]:
    """Compression is told from the content, so a misnamed file and a pipe work too.

    `advance` hears of the bytes of the file as they are read, before decompression.
    """
    from xopen import xopen

    label = name_of(path)
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise BarcodeError(f"cannot read {label}: {error.strerror}") from error
        packed = Source(label, file, limit=float("inf"), ahead=16)
        packed.advance = advance
        if packed.head.startswith(b"PK\3\4"):
            stream = _archived(label, file, stack)
        else:
            stream = stack.enter_context(xopen(io.BufferedReader(packed, 1 << 16), "rb", threads=0))
        try:
            yield Source(label, stream)
        except UnicodeDecodeError as error:
            raise _damaged(label, error) from error


def check_decoded(label: str, text: str) -> None:
    """Refuse an id or a name that holds bytes which are not in the encoding of the file's start."""
    if not text.isascii() and _UNDECODED.search(text):
        raise BarcodeError(f"{label}: {excerpt(text)} is not in the encoding of the rest: save the file as UTF-8")


def excerpt(text: str, length: int = 120) -> str:
    """Users' text, quoted, escaped and short enough for a one-line message."""
    return repr(text if len(text) <= length else f"{text[:length]}...")


def _damaged(label: str, error: Exception) -> BarcodeError:
    return BarcodeError(f"{label} is damaged or cut short ({error}): copy or download it again")


def _archived(label: str, file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """The data file of a QIIME 2 artifact."""
    import zipfile

    if not file.seekable():
        raise BarcodeError(f"{label} is a zip or .qza archive, which cannot come through a pipe: give the file's name")
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
        members = [name for name in archive.namelist() if re.fullmatch(r"[^/]+/data/[^/]+\.(fasta|tsv)", name)]
        if len(members) == 1:
            return stack.enter_context(archive.open(members[0]))
    except (zipfile.BadZipFile, RuntimeError, OSError, ValueError) as error:
        raise _damaged(label, error) from error
    raise BarcodeError(
        f"{label} is an archive, but not a QIIME 2 artifact of sequences or taxonomy:"
        " unpack it, or save a spreadsheet as CSV"
    )
