"""Specimens of different species that no site tells apart, and which of them give way."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.api import Array
from dnabarcode_blog.specimens import Specimens
from dnabarcode_blog.states import compatible

MAJORITY = 2
"""A species keeps a shared sequence if it has more than this many specimens for each of the others'."""
FRAGMENT = 0.8
FRAGMENT_VOTE = 0.1
"""The vote of a specimen with under `FRAGMENT` of the sites of its match: they may differ where it was not read."""


@dataclass(frozen=True)
class Collisions:
    """Pairs of rows, one of a species and one of a rival, that show no difference at some columns."""

    own: Array
    rival: Array
    columns: Array

    @classmethod
    def find(cls, specimens: Specimens, own: Array, rivals: Array, columns: Array) -> Self:
        """`own` lists rows, and `rivals` is a mask of rows."""
        sites = specimens.sites
        near = compatible(sites, np.flatnonzero(rivals), columns, sites[own]) if len(own) else own
        if not len(near):
            return cls(near, near, columns)
        matches = [compatible(sites, near, columns, sites[row, None]) for row in own]
        return cls(np.repeat(own, list(map(len, matches))), np.concatenate(matches), columns)

    def __len__(self) -> int:
        return len(self.own)

    def settle(self, specimens: Specimens) -> tuple[Array, Array]:
        """The rows of the species that are set aside, and the rival rows that its formula need not exclude."""
        own, rival, lengths, copies = self.own, self.rival, specimens.lengths, specimens.copies

        def votes(voters: Array, matches: Array) -> Array:
            weights = copies[voters] * np.where(lengths[voters] < FRAGMENT * lengths[matches], FRAGMENT_VOTE, 1)
            return np.asarray(np.bincount(matches, weights)[matches])

        lost = np.unique(own[votes(own, rival) <= MAJORITY * votes(rival, own)])
        return lost, np.unique(rival[~np.isin(own, lost)])
