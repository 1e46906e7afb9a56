"""What is kept of a stream of calls. Memory is bounded by the library, however many reads pass."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from dnabarcode.decide.call import Call, Status
from dnabarcode.read.records import Lineage, Record
from dnabarcode.write.table import Rows

MOST_KEPT = 10_000


@dataclass
class Tally:
    """A sequence is one record, and stands for as many reads as its header says."""

    detailed: bool = True
    """Whether to keep more than the statuses."""
    sequences: Counter[Status] = field(default_factory=Counter)
    taxa: Counter[Lineage] = field(default_factory=Counter)
    """Reads by answer: a lineage down to the deepest name that reaches the cut-off."""
    evidence: Counter[tuple[Status, float, float]] = field(default_factory=Counter)
    """Reads by status, identity to the nearest fifth of a point, and the probability of the best species."""
    _repeats: Counter[Status] = field(default_factory=Counter)
    _kept: list[tuple[int, int, str, Call]] = field(default_factory=list)

    def counting(self, rows: Rows) -> Iterator[tuple[Record, Call]]:
        """The same rows, counted as they pass."""
        for number, row in enumerate(rows):
            record, call = row
            self.sequences[call.status] += 1
            if record.size != 1:
                self._repeats[call.status] += record.size - 1
            if self.detailed:
                self._detail(number, record.id, record.size, call)
            yield row

    def _detail(self, number: int, id: str, size: int, call: Call) -> None:
        self.taxa[call.lineage[: call.depth]] += size
        if call.nearest_id:
            self.evidence[
                call.status, round(5 * call.identity) / 5, round(50 * call.best_species_probability) / 50
            ] += size
        if len(self._kept) < MOST_KEPT:
            heapq.heappush(self._kept, (size, -number, id, call))
        elif size > self._kept[0][0]:
            heapq.heapreplace(self._kept, (size, -number, id, call))

    @property
    def reads(self) -> Counter[Status]:
        return self.sequences + self._repeats

    @property
    def commonest(self) -> list[tuple[str, int, Call]]:
        """The id, reads and call of the most abundant sequences; of equals, the first."""
        return [(id, size, call) for size, _, id, call in sorted(self._kept, reverse=True)]
