"""Whether a diagnosis would outlive the haplotypes that nobody has sampled yet.

A simulated data set gives each taxon new haplotypes: copies of its sequences with random changes. A site of the
diagnosis is lost if any new haplotype of the taxon changes there. The diagnosis survives if the sites that remain
still exclude every other sequence, old and new.
"""

from dataclasses import dataclass

import numpy as np

from dnabarcode.api import GAP, MISSING, Array, Bases
from dnabarcode_blog.states import OBSERVED, STATES, differences, shares

HAPLOTYPES = 10
DATA_SETS = 400
ROBUST = 75
"""The percentage of data sets that a robust diagnosis survives."""
CONSERVED = 0.1
"""How readily a site that is the same in all sequences changes, beside one that varies."""
GAP_WORTH = 0.25
"""Another aligner may put a gap elsewhere, so a base that does nearly as well is preferred."""


def transitions(counts: Array, divergence: float) -> Array:
    """`[column, a, b]`: the chance that a copy of state `a` is `b`, if copies differ at this share of the sites.

    A site changes mostly to the states that the alignment shows there, as often as it shows them.
    """
    kinds = (counts > 0).sum(axis=1)
    readiness = np.where(kinds > 1, 1, CONSERVED * kinds)
    rate = np.minimum(divergence * (kinds > 0).sum() * shares(readiness), 0.5)[:, None, None]
    same, bases = np.eye(STATES), np.arange(STATES) < MISSING
    targets = shares((shares(counts) + 0.001 * bases)[:, None, :] * (1 - same))
    return np.where(OBSERVED[:, None], rate * targets + (1 - rate) * same, same)


@dataclass(frozen=True)
class Exposure:
    """The candidate sites of one taxon, facing the sequences of the others."""

    excludes: Array
    """`[sequence, site]`."""
    matching: Array
    """`[site, sequence]`: the chance that a new copy of the sequence is not excluded by the site."""
    loss: Array
    """For each site, the chance that it is lost."""
    taxon: Array
    """For each sequence, the number of its taxon."""
    share: Array
    """For each sequence, its share of its taxon's new haplotypes."""
    worth: Array
    """For each site, how far it is to be preferred."""

    @classmethod
    def of(cls, states: Bases, others: Bases, changes: Array, taxon: Array, copies: Array) -> Exposure:
        sites = np.arange(len(states))
        into = np.where(OBSERVED, changes[sites, :, states], 1).astype(np.float32)
        loss = 1 - changes[sites, states, states] ** HAPLOTYPES
        share = copies / np.bincount(taxon, copies)[taxon]
        matching = np.array([chances.take(column) for chances, column in zip(into, others.T, strict=True)])
        worth = np.where(states == GAP, GAP_WORTH, 1)
        return cls(differences(others, states), matching, loss, taxon, share, worth)

    def robustness(self, sites: Array, seed: int) -> float:
        """The percentage of data sets survived. Losses are drawn; the chance of a match is then worked out exactly."""
        kept = self.loss[sites] <= np.random.default_rng(seed).random((len(sites), DATA_SETS)).T
        excludes, matching, survival = self.excludes.T[sites], self.matching[sites], 0.0
        for remaining, data_sets in zip(*np.unique(kept, axis=0, return_counts=True), strict=True):
            if excludes[remaining].any(axis=0).all():
                chance = matching[remaining].prod(axis=0)
                survival += data_sets * np.prod((1 - np.bincount(self.taxon, self.share * chance)) ** HAPLOTYPES)
        return 100 * float(survival) / DATA_SETS

    def threat(self, combinations: Array) -> Array:
        """For each combination, the new haplotypes that are expected to match it: a quick stand-in for robustness."""
        return np.array([self._slipping(sites).sum() / self.worth[sites].min() for sites in combinations]).round(9)

    def strongest_addition(self, sites: Array) -> int:
        relief = self.worth * (1 - self.loss) * np.einsum("sr,r->s", 1 - self.matching, self._slipping(sites))
        relief[sites] = -1
        return int(relief.round(9).argmax())

    def _slipping(self, sites: Array) -> Array:
        loss = self.loss[sites, None]
        return np.asarray(self.share * (loss + (1 - loss) * self.matching[sites]).prod(axis=0))
