"""What placement hands to classifiers."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.sequences import Sequences


@dataclass(frozen=True)
class Hits:
    """The nearest references of each read: for its nearest labels, the nearest few haplotypes of each.

    `label` is `[read, slot]`, nearest first, and -1 in an empty slot. The others are `[read, slot, haplotype]`,
    nearest first; where there is no haplotype, `haplotype` is -1 and the rest are 0.
    """

    label: Array
    haplotype: Array
    copies: Array
    """The specimens of this label that have the haplotype."""
    score: Array
    matches: Array
    mismatches: Array
    indels: Array
    """Runs of gaps."""
    gaps: Array
    """Gap columns."""
    clipped: Array
    """Bases at the ends that the reference spans, but that are too unlike it to align."""

    @property
    def overlap(self) -> Array:
        """The sites compared. Missing data counts for nothing."""
        return np.asarray(self.matches + self.mismatches + self.gaps)

    @property
    def identity(self) -> Array:
        return np.asarray(self.matches / np.maximum(self.overlap, 1))

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Reads:
    """Placed reads, all on the strand of the library."""

    sequences: Sequences
    sites: Bases
    """`[read, column]`: bases in the library's alignment columns. No columns unless a classifier needs them."""
    hits: Hits | None = None
    """Always there in reads to be scored; absent from training specimens."""

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Array) -> Self:
        return type(self)(self.sequences.take(rows), self.sites[rows], self.hits and self.hits.take(rows))
