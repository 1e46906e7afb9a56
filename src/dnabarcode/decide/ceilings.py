"""How far to trust a taxon at a rank where the library has hardly another to tell it from.

No probe can be wrong there, so a fit alone would give the name of a library's one order to any read that aligns.
Trained files hold limits: never change what one means.
"""

from collections.abc import Sequence

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.decide.kinship import usual_span
from dnabarcode.place.probes import Probes
from dnabarcode.taxonomy import Taxonomy

FEW = 2
"""A rank that adds fewer taxa than this to the rank above, by their effective numbers, gets a limit."""
SLACK, WIDEST = 1.1, 0.22
"""A limit lies just beyond the mean of the library's spread and the rank's usual span, which is a class's at most."""
SATURATED = 0.27
"""Barcodes of different phyla lie about this far apart. Each rank up, a limit moves a quarter of the way there."""


def fit_limits(taxonomy: Taxonomy, strangers: Probes) -> list[float | None]:
    """For each rank above the lowest, the distance at which a read is as likely outside its hit's taxon as inside."""
    shares = taxonomy.richness[: taxonomy.species, :-1] / taxonomy.species
    added = np.diff(np.exp(-np.log(shares).mean(axis=0)), prepend=1)
    limits: list[float | None] = [None] * len(added)
    below, taxa = 0.0, [len(np.unique(column)) for column in taxonomy.taxa[: taxonomy.species].T]
    for rank in np.flatnonzero(added < FEW)[::-1].tolist():
        limit = SLACK * (_spread(taxonomy, strangers, rank) + min(usual_span(taxonomy, rank), WIDEST)) / 2
        if below:
            stepped = below + max(SATURATED - below, 0) / 4
            # A family with the library's one genus has shown nothing of its own span.
            limit = max(limit, stepped) if taxa[rank] < taxa[rank + 1] else stepped
        limits[rank] = below = limit
    return limits


def capped(confidences: Array, distance: Array, limits: Sequence[float | None]) -> Array:
    """`confidences[read, rank]` under the ceilings. As rules of thumb, they yield to the evidence for a lower rank."""
    ceilings = np.ones_like(confidences)
    for rank, limit in enumerate(limits):
        if limit:
            ceilings[:, rank] = 1 / (1 + (distance / limit) ** 5)
    return np.maximum.accumulate(np.minimum(confidences, ceilings)[:, ::-1], axis=1)[:, ::-1]


def _spread(taxonomy: Taxonomy, strangers: Probes, rank: int) -> float:
    """The distance within which nine in ten new members of a taxon find it."""
    taxa, hits = taxonomy.taxa[:, rank], strangers.hits
    if not (inside := taxa[hits.label[:, 0]] == taxa[strangers.species]).any():
        return usual_span(taxonomy, rank)
    return float(np.quantile(hits.distance[inside, 0, 0], 0.9, weights=strangers.weight[inside], method="inverted_cdf"))
