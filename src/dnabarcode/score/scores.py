"""Species probabilities for a batch of reads: the top few and a remainder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.arrays import Array

TOP = 16


@dataclass(frozen=True)
class Scores:
    """For each read, its likeliest species, best first, given that its species is in the library.

    Both arrays are `[read, slot]`. An empty slot has species -1 and probability 0. A row adds up to at most 1:
    the remainder belongs to species that are not listed.
    """

    species: Array
    probability: Array

    @classmethod
    def ranked(cls, species: Array, probability: Array) -> Self:
        """From candidates in any order. Ties go to the lower label, so that no order of input shows."""
        probability = np.where(species < 0, 0.0, probability).astype(np.float64)
        order = np.lexsort((species, species < 0, -probability))[:, :TOP]
        return cls(np.take_along_axis(species, order, 1), np.take_along_axis(probability, order, 1))

    @classmethod
    def from_dense(cls, probability: Array) -> Self:
        """From one batch's `[read, species]` table."""
        kept = min(TOP, probability.shape[1])
        species = np.argpartition(-probability, kept - 1, axis=1)[:, :kept]
        return cls.ranked(species, np.take_along_axis(probability, species, 1))

    @classmethod
    def summed(cls, parts: Sequence[Self]) -> Self:
        """Add up, species by species."""
        species = np.hstack([part.species for part in parts])
        probability = np.hstack([part.probability for part in parts])
        same = species[:, :, None] == species[:, None, :]
        repeated = np.tril(same, -1).any(axis=2)
        return cls.ranked(np.where(repeated, -1, species), (same * probability[:, None, :]).sum(axis=2))

    @classmethod
    def fused(cls, parts: Sequence[Self]) -> Self:
        """The sum rule."""
        if len(parts) == 1:
            return parts[0]
        return cls.summed([cls(part.species, part.probability / len(parts)) for part in parts])

    def put(self, rows: Array, others: Self) -> Self:
        """These scores, `TOP` slots wide, with the given rows replaced."""
        species = np.full((len(self.species), TOP), -1, np.int64)
        probability = np.zeros(species.shape)
        for where, part in ((slice(None), self), (rows, others)):
            species[where], probability[where] = -1, 0
            species[where, : part.species.shape[1]] = part.species
            probability[where, : part.species.shape[1]] = part.probability
        return type(self)(species, probability)

    @classmethod
    def empty(cls, reads: int) -> Self:
        return cls(np.full((reads, TOP), -1, np.int64), np.zeros((reads, TOP)))

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        return cls(np.vstack([each.species for each in batches]), np.vstack([each.probability for each in batches]))
