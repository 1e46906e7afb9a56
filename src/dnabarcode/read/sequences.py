"""The sequences of a file, as a stream."""

import re
from collections.abc import Iterator
from pathlib import Path

from dnabarcode.read.records import Record

_BASES = bytes.maketrans(b"acgtrykmswbdhvnuU?.~", b"ACGTRYKMSWBDHVNTTN--")
_SIZE = re.compile(r";size=(\d+)")


def read_entries(path: Path | str) -> Iterator[tuple[str, bytes]]:
    """Each whole header with its sequence."""
    import dnaio

    with dnaio.open(str(path), open_threads=0) as file:
        for entry in file:
            yield entry.name, entry.sequence.encode().translate(_BASES, b" \r")


def read_records(path: Path | str) -> Iterator[Record]:
    """Every sequence of a file, in order. `-` is standard input."""
    for header, sequence in read_entries(path):
        yield Record(header.partition(" ")[0], sequence)


def abundance(id: str) -> int:
    """The number of reads that a record stands for: its `;size=N`, or 1."""
    size = _SIZE.search(id)
    return int(size[1]) if size else 1
