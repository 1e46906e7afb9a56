"""Distances between chosen haplotypes of a library, measured as placement measures them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import COUNTS, PATH, Workspace, mark_seeds, workspace
from dnabarcode.place.bridge import align_across
from dnabarcode.place.library import Library
from dnabarcode.place.reads import Hits
from dnabarcode.place.search import is_homologous

LEAST_OVERLAP = 0.5
"""Two sequences are compared only if they overlap by this share of the usual length: any two agree on a scrap."""
LEAST_TO_JUDGE = 150
"""So many sites tell most species apart, which is enough to doubt a label, if not to measure a gap."""


@dataclass(frozen=True)
class Ruler:
    library: Library
    enough: float = math.inf
    """An overlap that will do, however long the marker is."""

    @cached_property
    def lengths(self) -> Array:
        return self.library.haplotypes.lengths

    @cached_property
    def least_span(self) -> float:
        return min(LEAST_OVERLAP * self.library.usual_length, self.enough)

    @cached_property
    def lenient(self) -> Ruler:
        return Ruler(self.library, LEAST_TO_JUDGE)

    @cached_property
    def _starts(self) -> Array:
        return np.searchsorted(self.library.haplotype_labels, np.arange(len(self.library.taxonomy.lineages) + 1))

    def members(self, label: int) -> Array:
        """The haplotypes of a label."""
        return np.arange(self._starts[label], self._starts[label + 1])

    def longest(self, label: int) -> int:
        """The haplotype of a label that overlaps most others."""
        start, stop = self._starts[label : label + 2]
        return int(start + self.lengths[start:stop].argmax())

    def of_hits(self, hits: Hits) -> Array:
        """The distance of each hit, or NaN where there is too little to compare."""
        return np.where((hits.haplotype >= 0) & (hits.span >= self.least_span), hits.distance, np.nan)

    def between(self, one: int, others: Array) -> Array:
        """The distance from one haplotype to each of some others, or NaN."""
        haplotypes = self.library.haplotypes
        found, counts = others.astype(np.int64), np.zeros((len(others), COUNTS), np.int32)
        space = workspace(len(haplotypes[one]), self.library.longest)
        _align_each(haplotypes[one], haplotypes.bases, haplotypes.offsets, space, found, counts)
        unused = np.empty(0)
        return self.of_hits(Hits(unused, unused, unused, found, unused, unused, *counts.T[:PATH]))


@kernel
def _align_each(read: Bases, library: Bases, starts: Array, space: Workspace, found: Array, counts: Array) -> None:
    mark_seeds(read, space, True)
    for i, haplotype in enumerate(found):
        other = library[starts[haplotype] : starts[haplotype + 1]]
        align_across(read, other, space, counts[i])
        if not is_homologous(counts[i], len(read), len(other)):
            found[i] = -1
