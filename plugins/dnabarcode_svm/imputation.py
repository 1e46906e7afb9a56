"""Missing sites filled in. A distance between pictures would take every one of them for a difference."""

from dataclasses import replace

import numpy as np

from dnabarcode.api import MISSING, Array, Bases, Reads, kernel

WHOLE = 0.995
"""A reference with this share of the sites that the longest have can lend them. Even trimmed ends would tell."""


def completed_references(references: Reads, species: Array) -> Reads:
    """Species that have only fragments, filled in from whole references: else they lie far from their own reads."""
    known = (references.sites != MISSING).sum(axis=1)
    whole = known >= WHOLE * np.quantile(known, 0.95)
    fragments, sites = np.flatnonzero(~np.isin(species, species[whole]) & (known > 0)), references.sites.copy()
    if len(fragments):
        sites[fragments] = completed(references.take(fragments), sites[whole], sites[whole]).sites
    return replace(references, sites=sites)


def completed(reads: Reads, donors: Bases, gifts: Bases) -> Reads:
    """Each read with its missing sites taken from the donor that is most like it elsewhere.

    `gifts` are the donors as they were filled in themselves. Only the sites that they really have decide among them.
    """
    if not donors.size:
        return reads
    theirs = gifts[_likest(reads.sites, donors)]
    return replace(reads, sites=np.where(reads.sites == MISSING, theirs, reads.sites))


@kernel
def _likest(sites: Bases, donors: Bases) -> Array:
    """A difference weighs as much as 50 agreements, so a longer overlap only settles near ties."""
    chosen = np.zeros(len(sites), np.int64)
    for read in range(len(sites)):
        ours, best = sites[read], -(1 << 60)
        least = _known(ours) / 2
        for donor in range(len(donors)):
            theirs, compared, same = donors[donor], 0, 0
            for i in range(len(ours)):
                known = (ours[i] != MISSING) & (theirs[i] != MISSING)
                compared += known
                same += known & (ours[i] == theirs[i])
            merit = same - 50 * (compared - same)
            if merit > best and compared >= least:
                chosen[read], best = donor, merit
    return chosen


@kernel
def _known(sites: Bases) -> int:
    count = 0
    for site in sites:
        count += site != MISSING
    return count
