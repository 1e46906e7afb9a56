"""From a stream of reads to a stream of calls."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from dnabarcode.decide.call import Call
from dnabarcode.decide.decision import decide
from dnabarcode.place.library import BATCH
from dnabarcode.read.records import Record
from dnabarcode.run.run import Run
from dnabarcode.score.panel import Panel
from dnabarcode.settings import Policy
from dnabarcode.trained import Trained

REMEMBERED = 50_000
"""The calls of this many distinct reads, or up to twice as many, are kept for their repeats."""
MOST_RECORDS = 16 * BATCH
MOST_BASES = 2_000_000

type _Answer = list[Call]
"""Empty until its batch comes back. All repeats of a sequence share one."""


def classify(
    trained: Trained, records: Iterable[Record], policy: Policy | None = None, run: Run | None = None
) -> Iterator[tuple[Record, Call]]:
    """Each record with its call, in order. Memory does not grow with the number of records."""
    run = run or Run()
    job = _Job(trained, policy or Policy(), run)
    _ = job.panel  # A missing plugin or device is reported before any row is written.
    return _stream(job, records, run)


@dataclass(frozen=True)
class _Job:
    trained: Trained
    policy: Policy
    run: Run

    @cached_property
    def panel(self) -> Panel:
        return Panel(self.trained, self.run)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker restores the classifiers for its own device."""
        return type(self), (self.trained, self.policy, self.run)


def _call_batch(job: _Job, reads: list[Record]) -> list[Call]:
    if not reads:
        return []
    library = job.trained.library
    sequences, doubts, noise = zip(*((read.sequence, read.doubts, read.noise) for read in reads), strict=True)
    placement = library.place(sequences, doubts, noise)
    return decide(library, job.trained.novelty, placement, job.panel.score(placement), job.policy)


@dataclass
class _Batch:
    records: list[Record]
    answers: list[_Answer]
    fresh: list[_Answer]
    """The answers that this batch works out, one for each of `reads`."""
    reads: list[Record]


def _stream(job: _Job, records: Iterable[Record], run: Run) -> Iterator[tuple[Record, Call]]:
    waiting: deque[_Batch] = deque()

    def submitted() -> Iterator[list[Record]]:
        for batch in _batches(records):
            waiting.append(batch)
            yield batch.reads

    for calls in run.map(_call_batch, job, submitted()):
        batch = waiting.popleft()
        for answer, call in zip(batch.fresh, calls, strict=True):
            answer.append(call)
        yield from zip(batch.records, [answer[0] for answer in batch.answers], strict=True)


def _batches(records: Iterable[Record]) -> Iterator[_Batch]:
    # Two generations make a cheap cache of the recently used: a read that recurs moves to the younger.
    young: dict[bytes, _Answer] = {}
    old: dict[bytes, _Answer] = {}
    batch, bases = _Batch([], [], [], []), 0
    for record in records:
        key = blake2b(b"%b%b%.3f" % (record.sequence, record.doubts, record.noise), digest_size=16).digest()
        if (answer := young.get(key)) is None:
            if (answer := old.get(key)) is None:
                batch.fresh.append(answer := [])
                batch.reads.append(record)
            young[key] = answer
            if len(young) == REMEMBERED:
                young, old = {}, young
        batch.records.append(record)
        batch.answers.append(answer)
        bases += len(record.sequence)
        if len(batch.fresh) == BATCH or len(batch.records) == MOST_RECORDS or bases >= MOST_BASES:
            yield batch
            batch, bases = _Batch([], [], [], []), 0
    if batch.records:
        yield batch
