"""How far to trust a read that lies beside the usual barcode, on the tails of a few long references.

Most of the library cannot compete for such a read, so a hit that leads all others may still be of another order.
Trained files keep their weights by the names of these terms: never change what a name means.
"""

from collections.abc import Sequence

import numpy as np

from dnabarcode.arrays import Array, thinned
from dnabarcode.decide.kinship import usual_span
from dnabarcode.decide.measures import scaled, slow_distance
from dnabarcode.place.library import Library
from dnabarcode.place.probes import Probes
from dnabarcode.place.reads import Hits
from dnabarcode.score.logit import Term, Terms, Weights, fit_binary, logits, sigmoid

LONG = 1.2
"""A reference has a tail if it is this many times the usual length."""
COMMON = 0.2
"""If this share of the labels have a long reference, reads on the tails have rivals enough."""
MOST = 1000
"""Long references, and probes, that the fit uses."""


def fit_tails(library: Library, strangers: Probes) -> list[Weights]:
    """For each rank above the lowest, the weights that judge a hit when only the long references are searched."""
    long = np.flatnonzero(library.haplotypes.lengths >= LONG * library.usual_length)
    long = long[np.unique(library.haplotype_labels[long], return_index=True)[1]]
    if not 0 < len(long) < COMMON * len(library.taxonomy.lineages) or not len(strangers.weight):
        return []
    probes = strangers.take(thinned(np.arange(len(strangers.weight)), MOST))
    hits = library.search_among(thinned(long, MOST), probes.sequences)
    hits = hits.only(hits.label != probes.species[:, None])
    found, truth = library.taxonomy.taxa[hits.label[:, 0]], library.taxonomy.taxa[probes.species]
    weight = (found >= 0) * (probes.weight / probes.weight.mean())[:, None]
    return [
        fit_binary(_terms(library, hits, rank, np.zeros(len(found), int)), found[:, rank] == truth[:, rank], each)
        for rank, each in enumerate(weight.T[:-1])
    ]


def on_tails(library: Library, hits: Hits) -> Array:
    """Whether each read's good hits are all long enough to hold most of it beside the usual barcode."""
    overlap = hits.overlap.max(axis=(1, 2), keepdims=True)
    lengths = library.haplotypes.lengths_of(hits.haplotype)
    long = lengths >= np.maximum(LONG * library.usual_length, library.usual_length + overlap / 2)
    return np.asarray((long | (2 * hits.overlap < overlap)).all(axis=(1, 2)))


def tail_ceilings(library: Library, hits: Hits, slots: Array, ranks: Sequence[Weights]) -> Array:
    """`[read, rank]`: the chance that a read on the tails shares each higher taxon with the hit in its slot."""
    odds = [logits(_terms(library, hits, rank, slots), weights) for rank, weights in enumerate(ranks)]
    return sigmoid(np.column_stack(odds))


def _terms(library: Library, hits: Hits, rank: int, slots: Array) -> Terms:
    rows = np.arange(len(slots))
    distance = scaled(hits.distance[rows, slots, 0])
    return {
        "constant": Term(1.0, -1, 2),
        "distance": Term(distance - scaled(usual_span(library.taxonomy, rank)), -2.5, 1.5),
        "slow distance": Term(scaled(3 * slow_distance(hits)[rows, slots]) - distance, 0, 1),
        "short": Term(np.log(np.maximum(library.usual_length / hits.span[rows, slots, 0], 1)), -0.5, 1),
    }
