"""The sequences of a file, as a stream."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dnabarcode.errors import BarcodeError
from dnabarcode.read.entries import INVALID, dna, fault_in
from dnabarcode.read.formats import read_entries
from dnabarcode.read.qualities import judged
from dnabarcode.read.records import Record
from dnabarcode.read.source import MAX_SEQUENCE, check_decoded, excerpt, name_of
from dnabarcode.run.monitor import Advance

_SIZE = re.compile(r"; ?size=\d{1,18}(?!\d)")
_ABUNDANCE = re.compile(r'(?:; ?size=|[ ;]count=|"count": ?)(\d{1,18})(?!\d)')
"""As USEARCH and vsearch write it, and OBITools before and since its version 4."""
_COUNT = re.compile(r"\d{1,15}(\.00?)?|[1-9]\d{0,2}([,'\s]\d{3}){1,4}|\d(\.\d+)?[eE]\+\d\d")
"""As pandas, a spreadsheet or R may write one: 12.0, 12,345 or 1e+05. Not 12.000, which may be twelve thousand."""
_IDS_WATCHED = 100_000
_ENDS_IN_A_WORD = re.compile(r"(?:\D*[|;])?[A-Z][a-z]+")


def read_records(path: Path | str, advance: Advance | None = None) -> Iterator[Record]:
    """Every sequence of a file, in order, empty ones too. `-` is standard input. `advance` counts its bytes."""
    for number, (header, letters, fields, qualities) in enumerate(read_entries(path, advance), 1):
        id = (id_in(header) if fields is None else header) or f"record_{number}"
        sequence = dna(letters)
        if INVALID in sequence or len(sequence) > MAX_SEQUENCE or not id.isascii():
            _check(name_of(path), number, id, letters)
        if fields and sequence and (cell := fields.get("size")):  # A row of totals has no sequence.
            size = _count(path, id, cell)
        else:
            found = _ABUNDANCE.search(header) if "size=" in header or "count" in header else None
            size = int(found[1]) if found else 1
        doubts, noise = judged(qualities, len(sequence)) if qualities else (b"", 0)
        yield Record(id, sequence, doubts, size, noise)


def noting_repeats(records: Iterable[Record], note: Callable[[str], None]) -> Iterator[Record]:
    """The same records, then a note if an id recurs. Only the first ids are watched, which keeps memory flat."""
    seen: set[int] = set()
    repeated = None
    for record in records:
        if (key := hash(record.id)) in seen:
            repeated = repeated or record.id
        elif len(seen) < _IDS_WATCHED:
            seen.add(key)
        yield record
    if repeated:
        note(f"Some ids are repeated, such as {excerpt(repeated)}. Every read was classified.")


def id_in(header: str) -> str:
    """A header's first word, or all of it where that word would not tell records apart or would lose their size.

    `gnl|Aus bus|17` and `Sample 2` stay whole.
    """
    words = header.split(None, 1)
    if len(words) == 2 and ((words[0][-1].islower() and _ENDS_IN_A_WORD.fullmatch(words[0])) or ";size=" in words[1]):
        return header.strip()
    return words[0] if words else ""


def without_size(header: str) -> str:
    """A header or id as it was before dereplication added `;size=N;`."""
    return _SIZE.sub("", header).removesuffix(";")


def _count(path: Path | str, id: str, cell: str) -> int:
    if not _COUNT.fullmatch(cell) or not (count := float(re.sub(r"[,'\s]", "", cell))).is_integer():
        raise BarcodeError(
            f"{name_of(path)}: the abundance of {excerpt(id, 60)} is {excerpt(cell)}, not a whole number of reads:"
            " give counts, or rename that column to have each row count once"
        )
    return int(count)


def _check(label: str, number: int, id: str, letters: str) -> None:
    check_decoded(label, id)
    sequence, record = dna(letters), f"{label}: record {number} ({excerpt(id, 60)})"
    if INVALID in sequence:
        raise BarcodeError(f"{record} {fault_in(letters)}")
    if len(sequence) > MAX_SEQUENCE:
        raise BarcodeError(
            f"{record} has {len(sequence):,} bases, and the limit is {MAX_SEQUENCE:,}: cut the barcode out of it"
        )
