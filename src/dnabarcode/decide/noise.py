"""The hits that a read would have had without its sequencer's errors. Any error makes a known species look new."""

from dataclasses import replace

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import Hits

MOST_ERRORS = 64
TAPER = 1.3
"""Reads that truly differ from their nearest reference at n sites grow rarer by this power of n."""


def denoised(hits: Hits, noise: Array | float) -> Hits:
    """Less the errors that the nearest hit probably shows, at `noise[read]` for each site. They are in every hit."""
    if not np.any(noise):
        return hits
    seen = hits.mismatches[:, 0, 0] + hits.indels[:, 0, 0]
    share = _likely_errors(seen, noise * hits.overlap[:, 0, 0]) / np.maximum(seen, 1)

    def spared(counts: Array) -> Array:
        return np.asarray(np.maximum(counts - share[:, None, None] * counts[:, :1, :1], 0))

    mismatches = spared(hits.mismatches)
    counts = {"mismatches": mismatches, "matches": hits.matches + hits.mismatches - mismatches}
    return replace(hits, **counts, transitions=spared(hits.transitions), indels=spared(hits.indels))


def _likely_errors(seen: Array, expected: Array) -> Array:
    """The mean of the posterior. Errors are Poisson, and the rest of the differences seen are true."""
    errors = np.arange(MOST_ERRORS)
    poisson = np.cumprod(np.where(errors > 0, expected[:, None] / np.maximum(errors, 1), 1), axis=1)
    true = seen[:, None] - errors
    chances = poisson * (true >= 0) * (np.abs(true) + 0.3) ** -TAPER
    return np.asarray((chances * errors).sum(axis=1) / chances.sum(axis=1))
