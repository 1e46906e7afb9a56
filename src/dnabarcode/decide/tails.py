"""How far to trust a read of a stretch that few references cover, such as the tail of a long one.

Most of the library cannot compete for such a read, so a hit that leads all others may still be of another order.
These ceilings judge a hit by itself. Trained files keep their weights by the names of the terms: never change what a
name means.
"""

from collections.abc import Sequence

import numpy as np

from dnabarcode.arrays import Array, thinned
from dnabarcode.decide.evidence import SPECIES_SPAN, fair_terms
from dnabarcode.decide.kinship import usual_span
from dnabarcode.decide.measures import bends, scaled, slow_distance
from dnabarcode.place.library import Library
from dnabarcode.place.probes import Probes
from dnabarcode.place.reads import Hits
from dnabarcode.score.logit import Term, Terms, Weights, fit_binary, logits, sigmoid

THINNING = 20
"""Higher ranks are fitted as if one label in this many covered the stretch."""
MOST = 1000
"""Of those labels, and of probes."""

type Slots = tuple[Array, ...]
"""The rows of some hits, and a slot in each."""


def fit_species_ceiling(library: Library, probes: Probes, weight: Array) -> Weights:
    """Each hit of each probe stands for a read to which only that hit's species is visible."""
    rows = thinned(np.arange(len(weight)), 4 * MOST)
    hits = probes.hits.take(rows)
    slots = np.nonzero((hits.label >= 0) & (hits.label < library.taxonomy.species))
    own = hits.label[slots] == probes.species[rows][slots[0]]
    terms = fair_terms(_species_terms(library, hits, slots), library.sizes[: library.taxonomy.species])
    return fit_binary(terms, own, weight[rows][slots[0]])


def fit_rank_ceilings(library: Library, strangers: Probes) -> list[Weights]:
    """For each rank above the lowest, the weights that judge a hit when only a few references are searched."""
    firsts = np.unique(library.haplotype_labels, return_index=True)[1]
    probes = strangers.take(thinned(np.arange(len(strangers.weight)), MOST))
    few = library.part(thinned(firsts[::THINNING], MOST))
    _, hits = few.search(probes.sequences, np.zeros_like(probes.sequences.bases))
    hits = hits.only(hits.label != probes.species[:, None])
    found, truth = library.taxonomy.taxa[hits.label[:, 0]], library.taxonomy.taxa[probes.species]
    weight = (found >= 0) * (probes.weight * len(found) / max(probes.weight.sum(), 1e-9))[:, None]
    nearest = np.arange(len(found)), np.zeros(len(found), int)
    return [
        fit_binary(_rank_terms(library, hits, nearest, rank), found[:, rank] == truth[:, rank], each)
        for rank, each in enumerate(weight.T[:-1])
    ]


def species_ceiling(library: Library, hits: Hits, weights: Weights) -> Array:
    """The chance that each read is of the nearest species among its hits."""
    nearest = np.arange(len(hits.label)), (hits.label < library.taxonomy.species).argmax(axis=1)
    return sigmoid(logits(_species_terms(library, hits, nearest), weights))


def rank_ceilings(library: Library, hits: Hits, slots: Slots, ranks: Sequence[Weights]) -> Array:
    """`[slot, rank]`: the chance that a read shares each higher taxon with the hit in its slot."""
    odds = [logits(_rank_terms(library, hits, slots, rank), weights) for rank, weights in enumerate(ranks)]
    return sigmoid(np.column_stack(odds))


def _rank_terms(library: Library, hits: Hits, slots: Slots, rank: int) -> Terms:
    return _terms(library, hits, slots, usual_span(library.taxonomy, rank))


def _species_terms(library: Library, hits: Hits, slots: Slots) -> Terms:
    terms = _terms(library, hits, slots, SPECIES_SPAN)
    return {
        **terms,
        **bends(hits.distance[:, :, 0][slots]),
        "short by distance": Term(terms["short"].values * terms["distance"].values, 0, 0.3),
        "specimens": Term(np.log(np.maximum(hits.specimens[slots], 1)), 0, 0.5),
    }


def _terms(library: Library, hits: Hits, slots: Slots, span: float) -> Terms:
    distance = scaled(hits.distance[:, :, 0][slots])
    return {
        "constant": Term(1.0, -1, 2),
        "distance": Term(distance - scaled(span), -2.5, 1.5),
        "slow distance": Term(scaled(3 * slow_distance(hits)[slots]) - distance, 0, 1),
        "short": Term(np.log(np.maximum(library.usual_length / hits.span[:, :, 0][slots], 1)), -0.5, 1),
    }
