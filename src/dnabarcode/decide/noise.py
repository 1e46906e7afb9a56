"""The hits that a read might have had without its sequencer's errors. Any error makes a known species look new."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import Hits

DRAWS = 8
MOST_ERRORS = 64
TAPER = 1.3
"""Reads that truly differ from their nearest reference at n sites grow rarer by this power of n."""


def denoised(hits: Hits, noise: Array) -> Iterator[Hits]:
    """Equally likely versions, given `noise[read]` errors for each site. An error in the nearest hit is in them all."""
    seen = hits.mismatches[:, 0, 0] + hits.indels[:, 0, 0]
    below = _chances_of_errors(seen, noise * hits.overlap[:, 0, 0]).cumsum(axis=1)
    for quantile in (np.arange(DRAWS) + 0.5) / DRAWS:
        share = ((below < quantile).sum(axis=1) / np.maximum(seen, 1))[:, None, None]
        mismatches, transitions, indels = (
            np.maximum(counts - share * counts[:, :1, :1], 0)
            for counts in (hits.mismatches, hits.transitions, hits.indels)
        )
        matches = hits.matches + hits.mismatches - mismatches
        yield replace(hits, matches=matches, mismatches=mismatches, transitions=transitions, indels=indels)


def _chances_of_errors(seen: Array, expected: Array) -> Array:
    """`[read, errors]`. Errors are Poisson, and the rest of the differences seen are true."""
    errors = np.arange(MOST_ERRORS)
    poisson = np.cumprod(np.where(errors > 0, expected[:, None] / np.maximum(errors, 1), 1), axis=1)
    true = seen[:, None] - errors
    chances = poisson * (true >= 0) * (np.abs(true) + 0.3) ** -TAPER
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
