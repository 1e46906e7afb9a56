"""How readily each site changes within a species: the margin by which equally short clauses are judged."""

from collections.abc import Iterable

import numpy as np

from dnabarcode.api import Array
from dnabarcode_blog.states import OBSERVED, STATES, shares

UNSEEN = 0.02
"""The pull of a state that no species has at a site, beside 1 for a state that all have."""


def estimate_drift(species: Iterable[Array], width: int) -> Array:
    """`[column, a, b]`: how many of as many specimens again would be the first to show `b` in a species fixed for `a`.

    From the state counts of each species. This is Watterson's theta for each change, shrunk towards what the kind
    of change and the frequency of `b` at the site suggest, since most changes are seen once or never.
    """
    columns = np.arange(width)
    changes, exposure, fixed = np.zeros((width, STATES, STATES)), np.zeros((width, STATES)), np.zeros((width, STATES))
    for counts in species:
        usual, specimens = counts.argmax(axis=1), counts.sum(axis=1).astype(np.int64)
        harmonic = np.append([0, 0], np.cumsum(1 / np.arange(1, specimens.max(initial=0))))
        changes[columns, usual] += counts > 0
        exposure[columns, usual] += harmonic[specimens]
        fixed[columns, usual] += specimens > 0
    real = OBSERVED[:, None] & OBSERVED & ~np.eye(STATES, dtype=np.bool_)
    pull = np.sqrt(shares(fixed))[:, None, :] + UNSEEN
    kinds = (changes.sum(axis=0) + 0.1) / ((pull * exposure[:, :, None]).sum(axis=0) + 10)
    return np.asarray(real * (changes + 1) / (exposure[:, :, None] + 1 / (kinds * pull)))
