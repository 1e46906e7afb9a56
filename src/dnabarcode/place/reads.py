"""What placement hands to classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.sequences import Sequences

SLOTS = 12
DEPTH = 3
FAR = 0.5
MEASURES = np.dtype(
    [(kind + name, float) for kind in ("", "slow ", "doubtful ") for name in ("unseen", "surprise", "exclusive")]
)


@dataclass(frozen=True)
class _Table:
    """Arrays that have a row for each read."""

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def put(self, chosen: Array, others: Self) -> Self:
        """With the rows of `others` in place of those marked true."""
        return self.joined([self, others]).take(
            np.where(chosen, len(chosen) + chosen.cumsum() - 1, np.arange(len(chosen)))
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class Hits(_Table):
    """The nearest references of each read: for its nearest labels, the nearest few haplotypes of each.

    The first three arrays are `[read, slot]`, nearest first; an empty slot has the label -1. The others are
    `[read, slot, haplotype]`, nearest first; where there is no haplotype, `haplotype` is -1 and the rest are 0.
    """

    label: Array
    specimens: Array
    """The specimens that the library has of this label."""
    support: Array
    """About how many of the label's specimens lie within a difference or two of the read."""
    haplotype: Array
    path: Array
    """With one more axis: the alignment, for `retrace`. It is meaningless where there is no haplotype."""
    copies: Array
    """The specimens of this label that have the haplotype."""
    score: Array
    """The only count that includes bases of poor quality."""
    matches: Array
    mismatches: Array
    transitions: Array
    """The mismatches between A and G, or C and T."""
    indels: Array
    """Runs of gaps."""
    gaps: Array
    """Gap columns."""
    clipped: Array
    """Bases at the ends that the reference spans, but that are too unlike it to align."""

    @cached_property
    def overlap(self) -> Array:
        """The sites compared. Missing data counts for nothing."""
        return np.asarray(self.matches + self.mismatches + self.gaps)

    @cached_property
    def identity(self) -> Array:
        return np.asarray(self.matches / np.maximum(self.overlap, 1))

    @cached_property
    def differences(self) -> Array:
        """Mismatches and indels, with something for clipped ends: little for an adapter, much for half a read."""
        return np.asarray(self.mismatches + self.indels + 0.8 * self.clipped**2.0 / self.span)

    @cached_property
    def span(self) -> Array:
        return np.asarray(np.maximum(self.overlap + self.clipped, 1))

    @cached_property
    def distance(self) -> Array:
        """Differences for each site, and `FAR` where there is no haplotype."""
        return np.where(self.haplotype < 0, FAR, np.minimum(self.differences / self.span, FAR))

    @cached_property
    def cautious_distance(self) -> Array:
        """The distance plus its standard error, for a hit that covers less of the read than another does."""
        widest = np.where(self.copies > 0, self.span, 1).max(axis=(1, 2), keepdims=True)
        doubt = np.sqrt((self.differences + 0.25) * np.maximum(1 - self.span / widest, 0)) / self.span
        return np.asarray(np.minimum(self.distance + doubt, FAR))

    def ranked(self, slots: int = SLOTS, depth: int = DEPTH) -> Self:
        """The nearest first, less the haplotypes that have no copies."""
        absent = self.copies <= 0
        key = np.where(absent, np.inf, self.cautious_distance)
        order = np.lexsort((self.label, key.min(axis=2)))[:, :slots]
        rows = np.arange(len(key))[:, None]
        inner = np.argsort(key[rows, order], axis=2, kind="stable")[:, :, :depth]
        flat = ((rows * key.shape[1] + order) * key.shape[2])[:, :, None] + inner
        gone = absent.take(flat)
        counts = (np.where(gone, 0, getattr(self, field.name).take(flat)) for field in fields(self)[5:])
        label = np.where(gone[:, :, 0], -1, self.label[rows, order])
        of_labels = label, self.specimens[rows, order], self.support[rows, order]
        paths = self.path.reshape(-1, self.path.shape[3]).take(flat, axis=0)
        return type(self)(*of_labels, np.where(gone, -1, self.haplotype.take(flat)), paths, *counts)

    def without(self, haplotypes: Array, labels: Array) -> Self:
        """As if a record of each read's haplotype, or of each in its row, were not in the library. -1 is none."""
        haplotypes = np.column_stack([haplotypes])
        gone = ((self.haplotype[..., None] == haplotypes[:, None, None]) & (self.haplotype[..., None] >= 0)).sum(axis=3)
        copies, support = self.copies - gone.astype(np.int32), np.maximum(self.support - gone.sum(axis=2), 0)
        records = (haplotypes >= 0).sum(axis=1, keepdims=True, dtype=np.int32)
        specimens = self.specimens - records * (self.label == labels[:, None])
        return replace(self, copies=copies, support=support, specimens=specimens).ranked()

    def only(self, slots: Array) -> Self:
        """The hits in the slots marked true, moved to the front."""
        return replace(self, copies=self.copies * slots[:, :, None]).ranked()

    def nearest_specimens(self) -> Array:
        """`[read, slot, 3]`: the distances of each label's three nearest specimens, which may share a haplotype."""
        reached = np.cumsum(self.copies, axis=2)
        which = np.stack([(reached[:, :, :-1] <= nth).sum(axis=2) for nth in range(3)], axis=2)
        return np.take_along_axis(self.distance, which, 2)


@dataclass(frozen=True)
class Contrast(_Table):
    """What the sites at which a read's hits disagree say for each taxon.

    Distances hide this. Two taxa may lie equally far from a read, though only one has each of its bases in some
    specimen. Both arrays are `[read, slot]` records of `MEASURES`, and NaN for a slot that was not compared:

    - `unseen`: the read's bases that none of the taxon's hits has;
    - `surprise`: minus the log likelihood of the read's bases, from their frequencies in those hits;
    - `exclusive`: the read's bases that the taxon has and the others lack, each in so far as that is so;
    - `slow unseen`, and so on: the same, with a transition taken for a match;
    - `doubtful unseen`, and so on: the same for the bases of poor quality, which the other measures leave out.

    Trained files hold weights for these: add measures, but never change what one means.
    """

    species: Array
    """Among the species that lie about as near as the nearest, if there are several."""
    genus: Array
    """Of the slot's genus, among those of all the hits, unless the read is very near a reference."""


@dataclass(frozen=True)
class Reads:
    """Placed reads, all on the strand of the library."""

    sequences: Sequences
    sites: Bases
    """`[read, column]`: bases in the library's alignment columns. No columns unless a classifier needs them."""
    hits: Hits | None = None
    """Always there in reads to be scored; absent from training specimens."""
    contrast: Contrast | None = None
    """Comes with the hits."""

    def __len__(self) -> int:
        return len(self.sequences)

    def take(self, rows: Array) -> Self:
        found = self.hits and self.hits.take(rows), self.contrast and self.contrast.take(rows)
        return type(self)(self.sequences.take(rows), self.sites[rows], *found)
