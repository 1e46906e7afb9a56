"""Everything up to the dense layer, folded into a table from (site, context) to what it adds to each unit."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dnabarcode.api import Array, Reads, kernel
from dnabarcode_neural.contexts import FEW_CONTEXTS, Entries
from dnabarcode_neural.design import Design
from dnabarcode_neural.devices import CPU
from dnabarcode_neural.kernels import project
from dnabarcode_neural.operators import in_blocks

TABLE_BYTES = 400_000_000
WORKING_BYTES = 600_000_000
GRAIN = 2.0**-24
"""Terms are rounded to multiples of this. In double precision, their sums are then exact in any order."""
HEAD_BLOCK = 256


class FoldedMembers:
    """Reads show few of the possible contexts, so the table fills as they come, until it is full."""

    device = CPU

    def __init__(self, design: Design, networks: Sequence[nn.Module]) -> None:
        self.members = [design.on_contexts(network, member) for member, network in enumerate(networks)]
        possible = self.members[0].reach.contexts
        self.features = [each.features(np.arange(possible))[0] for each in self.members if possible <= FEW_CONTEXTS]
        width = len(networks) * len(self.members[0].network.dense.weight)
        self.table = np.empty((TABLE_BYTES // (4 * width), width), np.float32)  # Takes memory only as it is written.
        self.used = 0
        # The keys in order, and the row of each. Replaced whole, so that readers need no lock.
        self.index = np.array([np.iinfo(np.int64).max]), np.zeros(1, np.int64)
        self.filling = threading.Lock()

    def logits(self, reads: Reads) -> Iterator[Tensor]:
        sums = torch.from_numpy(self._sums(reads))
        for member, own in zip(self.members, sums.chunk(len(self.members), 2), strict=True):
            yield in_blocks(member.network.head, own + member.network.dense.bias, HEAD_BLOCK)

    def _sums(self, reads: Reads) -> Array:
        """`[read, stretch, member and unit]`."""
        entries, dense = self.members[0].entries(reads.sites), self.members[0].network.dense
        numbers = 2 * self.table.shape[1] + 8 * dense.weight.shape[2]  # About what working out one entry takes.
        if 4 * numbers * len(entries.contexts) > WORKING_BYTES and len(reads) > 1:
            return np.vstack([self._sums(reads.take(half)) for half in np.array_split(np.arange(len(reads)), 2)])
        rows, fresh = self._look_up(entries)
        alike = np.argsort(reads.hits.haplotype[:, 0, 0]) if reads.hits else np.arange(len(reads))
        return _add_up(self.table, fresh, rows[entries.of_reads.T], alike, np.array(dense.bounds))

    def _look_up(self, entries: Entries) -> tuple[Array, Array]:
        """Each entry's row in the table, or else `~row` in a second array of terms that were new."""
        keys = entries.contexts * len(entries.starts) + entries.sites
        known, rows = self.index
        places = np.searchsorted(known, keys)
        new, rows = np.flatnonzero(known[places] != keys), rows[places]
        if not len(new):
            return rows, self.table[:0]
        rows[new] = ~np.arange(len(new))
        starts = np.searchsorted(new, entries.starts)
        terms = np.hstack([self._terms(number, entries.contexts[new], starts) for number in range(len(self.members))])
        self._keep(keys[new], terms)
        return rows, terms

    def _terms(self, number: int, contexts: Array, starts: Array) -> Array:
        member = self.members[number]
        features, row_of = (self.features[number], contexts) if self.features else member.features(contexts)
        terms = project(features.numpy(), row_of, starts, member.network.dense.weight.numpy(), 0, 0.0)
        return np.asarray(np.rint(terms / GRAIN) * GRAIN)

    def _keep(self, keys: Array, terms: Array) -> None:
        """Two threads may both add a key. No matter: their rows hold the same numbers."""
        with self.filling:
            kept = np.argsort(keys)[: len(self.table) - self.used]
            rows = self.used + np.arange(len(kept))
            self.table[rows] = terms[kept]
            self.used += len(kept)
            known, known_rows = self.index
            places = np.searchsorted(known, keys[kept])
            self.index = np.insert(known, places, keys[kept]), np.insert(known_rows, places, rows)


@kernel
def _add_up(table: Array, fresh: Array, rows: Array, order: Array, bounds: Array) -> Array:
    """`[read, stretch, unit]`: the sum of each read's `[read, site]` rows.

    Reads that follow each other in `order` have most rows in common, so each starts from the last one's sum.
    """
    sums = np.empty((len(order), len(bounds) - 1, table.shape[1]), np.float32)
    total = np.empty(table.shape[1])
    for stretch in range(len(bounds) - 1):
        total.fill(0)
        last = -1
        for read in order:
            for site in range(bounds[stretch], bounds[stretch + 1]):
                if last < 0 or rows[read, site] != rows[last, site]:
                    _add(total, 1.0, table, fresh, rows[read, site])
                    if last >= 0:
                        _add(total, -1.0, table, fresh, rows[last, site])
            for unit in range(len(total)):
                sums[read, stretch, unit] = total[unit]
            last = read
    return sums


@kernel
def _add(total: Array, sign: float, table: Array, fresh: Array, row: int) -> None:
    terms = table[row] if row >= 0 else fresh[~row]
    for unit in range(len(total)):
        total[unit] += sign * terms[unit]
