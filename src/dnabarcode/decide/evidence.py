"""What a read's hits say about whether its species, genus and so on are in the library.

Trained files keep their weights by the names of these terms: add terms, but never change what a name means.
The priors are rules of thumb for barcodes (a species spans about 2.5%), and matter only in a small library.
"""

from collections.abc import Iterator

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import FAR, Hits
from dnabarcode.score.logit import Term, Terms
from dnabarcode.taxonomy import Taxonomy

KNOTS = (0.003, 0.01, 0.02, 0.04, 0.08, 0.16)
SPECIES_SPAN = 0.025
SPANS = (0.08, 0.15, 0.2, 0.22, 0.3)
"""The distance that a taxon one, two, ... ranks above the lowest usually spans."""


def usual_span(taxonomy: Taxonomy, rank: int) -> float:
    return SPANS[min(len(taxonomy.ranks) - 2 - rank, len(SPANS) - 1)]


def species_terms(taxonomy: Taxonomy, all_hits: Hits, length: int, absent: Array) -> Terms:
    """Evidence that the read's species is in the library. `absent` is the species that each probe leaves out, or -1."""
    partial = all_hits.label >= taxonomy.species
    hits = all_hits.only(~partial) if partial.any() else all_hits
    own = hits.nearest_specimens()[:, 0]
    distance, others = own[:, 0], hits.distance[:, 1:, 0]
    site = 1 / hits.span[:, 0, 0]
    near, exact = _log(distance), hits.differences[:, 0, 0] == 0
    specimens = np.log(np.maximum(hits.specimens[:, 0], 1))
    lead = np.log((others[:, 0] + site) / (distance + site))
    crowd = np.log1p((others <= 1.5 * distance[:, None] + 2 * site[:, None]).sum(axis=1))
    short = np.log(np.maximum(length * site, 1))
    terms = {
        "constant": Term(1.0, 0, 1.5),
        "distance": Term(near - _log(SPECIES_SPAN), -2.5),
        **_bends(distance),
        "exact": Term(exact, 0, 0.7),
        "specimens": Term(specimens, 0, 0.5),
        "specimens by distance": Term(specimens * near, 0, 0.3),
        "one specimen": Term(hits.specimens[:, 0] == 1, 0, 0.5),
        "second specimen": Term(_beyond(own[:, 1], distance, site), 0, 0.5),
        "third specimen": Term(_beyond(own[:, 2], distance, site), 0, 0.5),
        "support": Term(np.log1p(hits.support[:, 0]), 0, 0.5),
        "lead": Term(lead, 0.3, 0.5),
        "small lead": Term(np.minimum(lead, 0.7), 0, 1),
        "lead by distance": Term(lead * near, 0, 0.3),
        "third species": Term(_log(others[:, 1]) - _log(0.1), 0, 0.3),
        "crowd": Term(crowd, 0, 0.5),
        "crowd by distance": Term(crowd * near, 0, 0.3),
        "slow distance": Term(_log(3 * _slow_distance(hits)[:, 0]) - near, 0, 0.5),
        "indels": Term(np.log1p(hits.indels[:, 0, 0]), 0, 0.5),
        "short": Term(short, -0.3, 0.5),
        "short by distance": Term(short * near, 0, 0.3),
        "unnamed is nearer": Term(np.log((distance + site) / (all_hits.distance[:, 0, 0] + site)), -0.5, 0.5),
    }
    if len(taxonomy.ranks) > 1:
        congeners = np.log1p(_species_in(taxonomy, len(taxonomy.ranks) - 2, hits.label[:, 0], absent))
        terms |= {
            "congeners": Term(congeners - 1, 0, 0.3),
            "congeners by distance": Term((congeners - 1) * near, 0, 0.2),
        }
    return terms


def anchors(taxonomy: Taxonomy, hits: Hits) -> Array:
    """The label to go by for a read of an unknown species: one from the genus that its hits vote for.

    A hit that is named only to a higher rank votes for every genus inside that taxon.
    """
    taxa = taxonomy.taxa[hits.label]
    depth = (taxa >= 0).sum(axis=2)
    rank = np.clip(depth - 1, 0, max(len(taxonomy.ranks) - 2, 0))
    rows, slots = np.arange(len(taxa))[:, None], np.arange(taxa.shape[1])
    backs = taxa[rows, :, rank] == taxa[rows, slots, rank][:, :, None]
    votes = (backs * _pull(hits)[:, :, None]).sum(axis=1) * (1 + 1e-6 * depth) * (hits.label >= 0)
    return np.asarray(hits.label[rows[:, 0], votes.argmax(axis=1)])


def taxon_terms(taxonomy: Taxonomy, hits: Hits, label: Array, absent: Array) -> Iterator[tuple[Array, Terms]]:
    """Down the ranks: how near the label's taxon is, and the evidence that it holds the read if the one above does."""
    distances, site, pull = hits.distance[:, :, 0], 1 / hits.span[:, 0, 0], _pull(hits)
    soft = ((distances[:, :1] + site[:, None]) / (distances + site[:, None])) ** 4
    slow = _slow_distance(hits)
    # Beyond the last hit, nothing is known but that the rest are farther.
    horizon = np.where(hits.label[:, -1] < 0, FAR, distances[:, -1] * 1.2)
    for rank in range(len(taxonomy.ranks) - 1):
        taxa = taxonomy.taxa[hits.label, rank]
        inside = taxa == taxonomy.taxa[label, rank][:, None]
        outside = ~inside & (taxa >= 0)
        distance, rival = (np.where(slots, distances, FAR).min(axis=1) for slots in (inside, outside))
        lead = np.log((np.minimum(rival, horizon) + site) / (distance + site))
        size = _species_in(taxonomy, rank, label, absent)
        deep, deep_rival = (np.where(slots, slow, FAR).min(axis=1) for slots in (inside, outside))
        terms = {
            "constant": Term(1.0, 0.5, 2),
            "distance": Term(_log(distance) - _log(usual_span(taxonomy, rank)), -2.5, 1.5),
            **_bends(distance),
            "lead": Term(np.minimum(lead, 1), 0.5, 2),
            "small lead": Term(np.minimum(lead, 0.3), 0, 3),
            "vote by distance": Term(_odds(soft, inside, outside, 0.1), 0.3),
            "vote by score": Term(_odds(pull, inside, outside, 0.02), 0.1),
            "slow distance": Term(_log(3 * deep) - _log(distance), 0, 2),
            "slow lead": Term(np.clip(np.log((deep_rival + site) / (deep + site)), -1, 1), 0, 2),
            "species": Term(np.log(np.maximum(size, 1)), 0, 0.5),
            "one species": Term(size <= 1, 0, 0.7),
            "short": Term(100 * site, -0.3, 0.7),
        }
        if rank:
            # Where the taxon above is split finely, a new species tends to found a new taxon.
            kin = _species_in(taxonomy, rank - 1, label, absent)
            gone = (kin < taxonomy.richness[label, rank - 1]) & (taxonomy.richness[absent, rank] == 1)
            terms["splitting"] = Term(np.log((taxonomy.splitting[label, rank - 1] - gone + 1) / (kin + 2)) + 1, 0, 0.7)
            terms["species above"] = Term(np.log1p(kin) - 3, 0, 0.3)
        yield distance, terms


def _pull(hits: Hits) -> Array:
    """The vote of each slot. It falls by a factor e for a mismatch and a half."""
    score = np.maximum.reduce([hits.score[:, :, i] for i in range(hits.score.shape[2])])
    return np.asarray(np.exp((score - score.max(axis=1, keepdims=True)) / 7.5))


def _slow_distance(hits: Hits) -> Array:
    """`[read, slot]`: the distance without transitions, which soon saturate and so blur the deeper splits."""
    return np.asarray(hits.distance[:, :, 0] - hits.transitions[:, :, 0] / hits.span[:, :, 0]).clip(0)


def _odds(votes: Array, inside: Array, outside: Array, floor: float) -> Array:
    return np.asarray(np.log(((votes * inside).sum(axis=1) + floor) / ((votes * outside).sum(axis=1) + floor)))


def _log(distance: Array | float) -> Array:
    """0 near 1%, and about as steep for one difference in a barcode as for a doubling farther out."""
    return np.asarray(np.log((distance + 0.002) / 0.012))


def _bends(distance: Array) -> Terms:
    return {f"distance past {knot}": Term(np.maximum(_log(distance) - _log(knot), 0), 0, 0.7) for knot in KNOTS}


def _beyond(farther: Array, distance: Array, site: Array) -> Array:
    return np.where(farther < FAR, np.log((farther + site) / (distance + site)), 0)


def _species_in(taxonomy: Taxonomy, rank: int, label: Array, absent: Array) -> Array:
    taxon = taxonomy.taxa[label, rank]
    return np.asarray(taxonomy.richness[label, rank] - ((taxon == taxonomy.taxa[absent, rank]) & (absent >= 0)))
