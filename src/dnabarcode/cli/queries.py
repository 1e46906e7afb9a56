"""The reads of `barcode classify`, behind a progress bar."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from dnabarcode.read.records import Record
from dnabarcode.read.sequences import noting_repeats, read_records
from dnabarcode.run.monitor import Advance, Monitor

STEP = 256
"""Reads from a pipe are counted this many at a time."""


@contextmanager
def watched_reads(paths: Sequence[Path], out: TextIO, monitor: Monitor) -> Iterator[Iterator[Record]]:
    """The records of all the files, for a job that writes to `out`."""
    # Rows that go to the terminal show the progress themselves, and a bar would be drawn over them.
    bars = Monitor() if out.isatty() else monitor
    with bars.progress("Classifying", None) as advance:
        records = _counted(chain.from_iterable(map(read_records, paths)), advance)
        yield noting_repeats(records, monitor.note)


def _counted(records: Iterable[Record], advance: Advance) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        if not number % STEP:
            advance(STEP)
        yield record
