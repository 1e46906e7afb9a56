"""One species (the paper's class A) against the rest (class B), and the power of each site to tell them apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.api import Array
from dnabarcode_blog.collisions import Collisions
from dnabarcode_blog.options import Options
from dnabarcode_blog.specimens import Specimens
from dnabarcode_blog.states import shares, tally

DENSITY = 0.2
RATIOS = (1.5, 2.0, 3.0, 4.0, 6.0, 8.0)


@dataclass(frozen=True)
class Contest:
    species: int
    own: Array
    """The rows that its formula should cover, or all of its rows if it has none such."""
    excused: Array
    """The rows of other species that collide with those, and need not be excluded."""
    collisions: Collisions
    hopeless: bool
    """Whether all of its rows were set aside. It still gets sites, as evidence."""
    columns: Array
    """The candidate sites."""
    ratio: float
    telling: Array
    """`[class, column, state]`: the paper's d for a specimen of class A (0) or B (1) with this state."""

    @classmethod
    def of(cls, specimens: Specimens, species: int, options: Options, columns: Array | None = None) -> Self:
        rows = specimens.rows_of(species)
        whole = rows[~specimens.short[rows]]
        own = whole if len(whole) else rows
        rivals = (specimens.species != species) & ~specimens.short
        if columns is None:
            collisions = _fewest_collisions(specimens, own, rivals, options.beta)
        else:
            collisions = Collisions.find(specimens, own, rivals, columns)
        lost, excused = collisions.settle(specimens)
        if hopeless := len(lost) == len(own):
            excused = np.unique(collisions.rival)
        else:
            own = np.setdiff1d(own, lost)
        rest = specimens.counts - specimens.count(np.concatenate([whole, excused]))
        classes = shares(np.stack([specimens.count(own), rest]))
        ratio = options.ratio or min(RATIOS, key=lambda ratio: abs(_density(classes, ratio) - DENSITY))
        return cls(species, own, excused, collisions, hopeless, collisions.columns, ratio, _telling(classes, ratio))

    def rivals(self, specimens: Specimens) -> Array:
        """The rows of class B, as a mask."""
        rivals = (specimens.species != self.species) & ~specimens.short
        rivals[self.excused] = False
        return np.asarray(rivals)

    def power(self, specimens: Specimens, sites: Array) -> Array:
        """For each row, the sum of d over these sites; infinite for a row of neither class."""
        power = np.where(self.rivals(specimens), tally(specimens.by_column, sites, self.telling[1, sites])[0], np.inf)
        power[self.own] = self.d(specimens, self.own, sites).sum(axis=1)
        return power

    def d(self, specimens: Specimens, rows: Array, sites: Array) -> Array:
        """`[row, site]`."""
        side = (specimens.species[rows] != self.species).astype(np.intp)
        return np.asarray(self.telling[side[:, None], sites, specimens.sites[rows][:, sites]])


def _fewest_collisions(specimens: Specimens, own: Array, rivals: Array, beta: int) -> Collisions:
    """On the best-covered columns that leave a real choice, and tell apart all that can be told apart."""
    known = specimens.count(own).sum(axis=1) > 0
    *narrow, widest = (tier[known[tier]] for tier in specimens.tiers)
    fewest = Collisions.find(specimens, own, rivals, widest)
    tried = (Collisions.find(specimens, own, rivals, tier) for tier in narrow if 2 * beta <= len(tier) < len(widest))
    return next((collisions for collisions in tried if len(collisions) == len(fewest)), fewest)


def _telling(classes: Array, ratio: float) -> Array:
    """A state tells if it is `ratio` times as common in its class as in the other, where both have been observed."""
    comparable = classes.any(axis=2, keepdims=True).all(axis=0)
    return np.asarray((classes >= ratio * classes[::-1] - 1e-12) & (classes > 0) & comparable)


def _density(classes: Array, ratio: float) -> float:
    """The share of ones in d, the two classes counting equally."""
    return float((classes * _telling(classes, ratio)).sum() / max(classes.sum(), 1))
