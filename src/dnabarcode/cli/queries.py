"""The reads of `barcode classify`, behind a progress bar."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from dnabarcode.read.records import Record
from dnabarcode.read.sequences import noting_repeats, read_records
from dnabarcode.read.source import size_of
from dnabarcode.run.monitor import Advance, Monitor

STEP = 256
"""Reads from a pipe are counted this many at a time."""


def check_readable(paths: Iterable[Path]) -> None:
    """Refuse a mistyped name now, and not after all the files before it."""
    for path in paths:
        if str(path) != "-" and (path.is_dir() or not os.access(path, os.R_OK)):
            next(read_records(path))


@contextmanager
def watched_reads(paths: Sequence[Path], out: TextIO, monitor: Monitor) -> Iterator[Iterator[Record]]:
    """The records of all the files, for a job that writes to `out`."""
    # Rows that go to the terminal show the progress themselves, and a bar would be drawn over them.
    bars = Monitor() if out.isatty() else monitor
    sizes = [size for size in map(size_of, paths) if size is not None]
    by_bytes = len(sizes) == len(paths)
    with bars.progress("Classifying", sum(sizes) if by_bytes else None) as advance:
        records = chain.from_iterable(read_records(path, advance if by_bytes else None) for path in paths)
        yield noting_repeats(records if by_bytes else _counted(records, advance), monitor.note)


def _counted(records: Iterable[Record], advance: Advance) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        if not number % STEP:
            advance(STEP)
        yield record
