"""Output files that appear whole or not at all."""

import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from dnabarcode.errors import BarcodeError, UsageError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output with nowhere to go or in place of an input, an output or sequences."""
    taken = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs if path]
    for output in outputs:
        if output is None or str(output) == "-" or is_stream(output):
            continue
        for other in taken:
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise UsageError(f"{output} is both an output and another file of this command: choose another name")
        if output.is_dir():
            raise UsageError(f"cannot write {output}: it is a folder")
        check_parent(output)
        if output.is_file() and output.suffix.lower() != ".npz":
            from dnabarcode.read.formats import may_hold_sequences

            if may_hold_sequences(output):  # As the first of `--report *.fastq` does.
                raise UsageError(f"{output} seems to hold sequences, and would be replaced: choose another name")
        taken.append(output)


def check_parent(output: Path) -> None:
    if not output.resolve().parent.is_dir():
        raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
    for path in (output.resolve().parent, output):
        if path.exists() and not os.access(path, os.W_OK):
            raise UsageError(f"cannot write {output}: {path} is read-only")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` if the block succeeds."""
    if is_stream(path):
        yield path
        return
    final = path.resolve()
    temporary = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name[-100:]}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if final.exists():
            temporary.chmod(final.stat().st_mode)
        temporary.replace(final)
    except OSError as error:
        if error.filename and Path(error.filename) != temporary:
            raise
        raise BarcodeError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def text_output(path: Path | str | None) -> Iterator[TextIO]:
    """UTF-8 text to `path`, compressed if its suffix says so, or to standard output for `None` and `-`."""
    if path is None or str(path) in ("-", "/dev/stdout"):
        yield sys.stdout
        sys.stdout.flush()
        return
    from xopen import xopen

    with replacing(Path(path)) as temporary, xopen(temporary, "wt", encoding="utf-8", newline="", threads=0) as file:
        yield file


def is_stream(path: Path) -> bool:
    """A pipe, a device or an open descriptor, which must be written to and never replaced."""
    return path.exists() and not path.is_dir() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))
