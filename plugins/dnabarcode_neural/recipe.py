"""The two recipes: which specimens each step sees, and at what learning rate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dnabarcode.api import MISSING, Array, Bases, Reads, Sequences

FRAGMENT_SHARE = 0.6
FRAGMENT_SIZES = 0.15, 0.6
"""The default recipe cuts this share of the specimens down to a fragment, with such a part of their length."""
SHORTEST_FRAGMENT = 100
GRID = 8
"""Fragments start and end on multiples of this, so that their ends add few new contexts to a batch."""
BALANCE = 0.3
"""How far the default recipe favours rare species: 0 draws all specimens alike, and 1 all species."""


@dataclass(frozen=True)
class Pace:
    """The default recipe for one model. These values suit a network that we know nothing about."""

    members: int = 5
    steps: int = 300
    epochs: int = 20
    """Training lasts this many epochs, or `steps` if that is longer."""
    batch: int = 32
    rate: float = 0.002


@dataclass(frozen=True)
class Batch:
    """Rows of the training set, and the part of each that is shown."""

    rows: Array
    sizes: Array
    """The share of the barcode to keep."""
    positions: Array
    """Where the kept part lies, from 0 at the start of the barcode to 1 at its end."""

    @property
    def whole(self) -> bool:
        return bool(self.sizes.min() == 1)

    def within(self, first: Array, end: Array) -> tuple[Array, Array]:
        """The start and stop of the kept part, for barcodes that run from `first` to `end`."""
        length = np.maximum((end - first) * self.sizes, SHORTEST_FRAGMENT)
        spare = np.maximum(end - first - length, 0)
        # Overshooting by half a fragment shows the barcode's ends about as often as its middle.
        start = first + np.clip(self.positions * (spare + length) - length / 2, 0, spare)
        return np.floor(start / GRID).astype(np.int64) * GRID, np.ceil((start + length) / GRID).astype(np.int64) * GRID


@dataclass(frozen=True)
class Specimens:
    """The distinct sequences of each species."""

    reads: Reads
    species: Array
    copies: Array

    @cached_property
    def _covered(self) -> tuple[Array, Array]:
        known = self.reads.sites != MISSING
        return known.argmax(axis=1), known.shape[1] - known[:, ::-1].argmax(axis=1)

    def columns(self, batch: Batch) -> tuple[Array, Array]:
        """The range of alignment columns that each row of the batch keeps."""
        first, end = self._covered
        return batch.within(first[batch.rows], end[batch.rows])

    def sites(self, batch: Batch) -> Bases:
        sites = self.reads.sites[batch.rows]
        if sites.size:
            start, stop = self.columns(batch)
            column = np.arange(sites.shape[1])
            sites[(column < start[:, None]) | (column >= stop[:, None])] = MISSING
        return np.asarray(sites)

    def shown(self, batch: Batch) -> Reads:
        sequences = self.reads.sequences
        lengths = sequences.offsets[batch.rows + 1] - sequences.offsets[batch.rows]
        parts = zip(batch.rows, *batch.within(np.zeros_like(lengths), lengths), strict=True)
        return Reads(
            Sequences.of([sequences[row][start:stop].tobytes() for row, start, stop in parts]), self.sites(batch)
        )


@dataclass(frozen=True)
class Schedule:
    paper: bool
    epochs: int
    size: int
    """The specimens of an epoch."""
    batch: int
    peak_rate: float

    @classmethod
    def of_paper(cls, specimens: Specimens, epochs: int | None) -> Self:
        return cls(True, epochs or 150, max(int(specimens.copies.sum()), 2), 30, 0.001)

    @classmethod
    def default(cls, specimens: Specimens, epochs: int | None, pace: Pace) -> Self:
        """An epoch draws about as many specimens as there are distinct sequences, in at least four whole batches."""
        batch = min(pace.batch, max(2 * len(specimens.species), 16))
        steps = max(math.ceil(len(specimens.species) / batch), 4)
        return cls(False, epochs or max(pace.epochs, math.ceil(pace.steps / steps)), steps * batch, batch, pace.rate)

    @property
    def _cuts(self) -> range:
        """Where an epoch is cut into batches. A lone last specimen cannot be normalised, so it joins the others."""
        return range(self.batch, self.size - 1, self.batch)

    @property
    def steps(self) -> int:
        return self.epochs * (len(self._cuts) + 1)

    def rate(self, step: int) -> float:
        if self.paper:
            return self.peak_rate * 0.5 ** (step // (len(self._cuts) + 1) // 50)
        warming = max(self.steps // 10, 1)
        return self.peak_rate * min((step + 1) / warming, (self.steps - step) / max(self.steps - warming, 1))

    def batches(self, specimens: Specimens, random: np.random.Generator) -> Iterator[Batch]:
        """Epoch after epoch, without end."""
        shares = specimens.copies.astype(np.float64)
        if not self.paper:
            shares /= np.bincount(specimens.species, shares)[specimens.species] ** BALANCE
        limits = np.cumsum(shares) * (self.size / shares.sum())
        while True:
            # Evenly spaced draws give each sequence its share of the epoch: under the paper's recipe, its copies.
            draws = np.arange(self.size) + (0.5 if self.paper else random.random())
            rows = random.permutation(np.searchsorted(limits[:-1], draws))
            for part in np.split(rows, list(self._cuts)):
                cut = random.random(len(part)) < (0 if self.paper else FRAGMENT_SHARE)
                yield Batch(
                    part, np.where(cut, random.uniform(*FRAGMENT_SIZES, len(part)), 1), random.random(len(part))
                )
