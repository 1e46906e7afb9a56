"""The training specimens, and what every species' rules need to know of them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from dnabarcode.api import GAP, MISSING, Array, Bases
from dnabarcode_blog.drift import estimate_drift
from dnabarcode_blog.states import count_states, shares

TOLERANCES = (0.03, 0.2, 1.0)
"""The shares of specimens that may lack a candidate site, from the first choice of sites to the last resort."""


@dataclass(frozen=True)
class Specimens:
    """Rows are the distinct sequences of each species, sorted by species."""

    sites: Bases
    by_column: Bases
    species: Array
    copies: Array
    starts: Array
    """The first row of each species, and then the number of rows."""
    sizes: Array
    """The specimens of each species."""
    lengths: Array
    """The sites observed in each row."""
    short: Array
    """Whether each row covers too few sites to have a say in the rules of others."""
    counts: Array
    """`[column, state]`, over the rows that are not short."""
    absence: Array
    """For each column, the share of specimens that lack it, beyond those that lack the best column."""
    tiers: tuple[Array, ...]
    """The variable columns within each of the `TOLERANCES`."""
    drift: Array

    @classmethod
    def of(cls, sites: Bases, species: Array, copies: Array) -> Self:
        starts = np.searchsorted(species, np.arange(species[-1] + 2))
        unreliable = _sporadic_gaps(_each_species(sites, copies, starts))
        sites = np.where(unreliable & (sites == GAP), np.uint8(MISSING), sites)
        short = _short(sites != MISSING, copies)
        counts = count_states(sites, copies * ~short)
        seen, total = counts.sum(axis=1), copies[~short].sum()
        variable = (count_states(sites, copies) > 0).sum(axis=1) > 1
        tiers = tuple(np.flatnonzero(variable & _well_covered(seen, total, share)) for share in TOLERANCES)
        drift = estimate_drift(_each_species(sites, copies, starts), sites.shape[1])
        sizes, absence = np.add.reduceat(copies, starts[:-1]), (seen.max() - seen) / max(total, 1)
        by_column, lengths = np.ascontiguousarray(sites.T), (sites != MISSING).sum(axis=1)
        return cls(sites, by_column, species, copies, starts, sizes, lengths, short, counts, absence, tiers, drift)

    def rows_of(self, species: int) -> Array:
        return np.arange(self.starts[species], self.starts[species + 1])

    def count(self, rows: Array) -> Array:
        return count_states(self.sites[rows], self.copies[rows])

    def fragility(self, rows: Array) -> Array:
        """For each column, how many of as many specimens again are expected to lack the usual state of these rows."""
        states = shares(self.count(rows))
        novel = np.einsum("ca,cab,cb->c", states, self.drift, states == 0)
        return np.asarray(novel + 1 - states.max(axis=1) + self.absence * self.copies[rows].sum())


def _each_species(sites: Bases, copies: Array, starts: Array) -> Iterator[Array]:
    return (count_states(sites[start:stop], copies[start:stop]) for start, stop in pairwise(starts))


def _sporadic_gaps(species: Iterator[Array]) -> Array:
    """The columns where gaps come and go within species: stretches left unread, on which no rule should rest."""
    return np.asarray(sum(_gap_verdict(counts) for counts in species)) > 0


def _gap_verdict(counts: Array) -> Array:
    """1 where a species has both gaps and bases, and -1 where several specimens agree on a gap."""
    gaps, bases = counts[:, GAP], counts[:, :MISSING].sum(axis=1)
    return np.where(bases > 0, gaps > 0, -1 * (gaps > 1))


def _short(observed: Array, copies: Array) -> Array:
    """Rows with under a quarter of the usual length, or under half of the columns that nearly all the others have."""
    lengths = observed.sum(axis=1)
    scraps = 4 * lengths < np.median(np.repeat(lengths, copies))
    counted = copies * ~scraps
    core = _well_covered(np.einsum("r,rc->c", counted, observed), counted.sum(), TOLERANCES[0])
    return np.asarray(scraps | (2 * observed[:, core].sum(axis=1) < core.sum()))


def _well_covered(seen: Array, total: int, tolerance: float) -> Array:
    """One specimen alone never disqualifies a column."""
    return np.asarray(seen.max() - seen <= max(1, tolerance * total))
