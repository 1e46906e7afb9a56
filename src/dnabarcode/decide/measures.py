"""The scales on which the evidence for a taxon is weighed, at any rank."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import FAR, Hits
from dnabarcode.score.logit import Term, Terms
from dnabarcode.taxonomy import Taxonomy

KNOTS = (0.003, 0.01, 0.02, 0.04, 0.08, 0.16)
PARTIAL = 0.75
"""A hit that covers less than this share of what the widest does."""


def scaled(distance: Array | float) -> Array:
    """0 near 1%, and about as steep for one difference in a barcode as for a doubling farther out."""
    return np.asarray(np.log((distance + 0.002) / 0.012))


def bends(distance: Array) -> Terms:
    return {f"distance past {knot}": Term(np.maximum(scaled(distance) - scaled(knot), 0), 0, 0.7) for knot in KNOTS}


def slow_distance(hits: Hits) -> Array:
    """`[read, slot]`: the distance without transitions, which soon saturate and so blur the deeper splits."""
    return np.asarray(hits.distance[:, :, 0] - hits.transitions[:, :, 0] / hits.span[:, :, 0]).clip(0)


def luck(hits: Hits) -> Array:
    """`[read, slot]`: how much of a partial hit's lead over the nearest whole one may be chance, as a distance.

    Two standard errors, since sites vary in runs: a fragment of a conserved stretch lies near any read.
    """
    distance, span = hits.distance[:, :, 0], hits.span[:, :, 0]
    share = span / span.max(axis=1, keepdims=True)
    whole = np.where(share < PARTIAL, FAR, distance).min(axis=1, keepdims=True)
    doubt = np.minimum(2 * np.sqrt(whole * (1 - share) / span), whole + 0.01 - distance)
    return np.where(distance < whole, doubt, 0)


def species_in(taxonomy: Taxonomy, rank: int, label: Array, absent: Array) -> Array:
    """The species in each label's taxon, less the one that a probe leaves out."""
    taxon = taxonomy.taxa[label, rank]
    return np.asarray(taxonomy.richness[label, rank] - ((taxon == taxonomy.taxa[absent, rank]) & (absent >= 0)))
