"""What a read's hits say about whether its species is in the library.

Trained files keep their weights by the names of these terms: add terms, but never change what a name means.
The priors are rules of thumb for barcodes (a species spans about 2.5%), and matter only in a small library.
"""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.decide.measures import bends, scaled, slow_distance, species_in
from dnabarcode.place.reads import FAR, Hits
from dnabarcode.score.logit import Term, Terms
from dnabarcode.taxonomy import Taxonomy

SPECIES_SPAN = 0.025
CAPPED = 0.2
"""If this share of the species have one number of specimens, and hardly any has more, the library was cut to it."""
COUNTING = {"specimens", "specimens by distance", "one specimen", "second specimen", "third specimen"}


def species_terms(taxonomy: Taxonomy, all_hits: Hits, length: int, absent: Array, *, unnamed: bool = False) -> Terms:
    """Evidence that the read's species is in the library. `absent` is the species that each probe leaves out, or -1.

    With `unnamed`, a reference that is named only to a higher rank counts as a species too.
    """
    partial = (all_hits.label >= taxonomy.species) & (not unnamed)
    hits = all_hits.only(~partial) if partial.any() else all_hits
    # Another subspecies of the nearest species is no rival to it.
    wholes = taxonomy.wholes[hits.label]
    if (siblings := (wholes == wholes[:, :1]) & (hits.label != hits.label[:, :1])).any():
        hits = hits.only(~siblings)
    own = hits.nearest_specimens()[:, 0]
    distance, others = own[:, 0], hits.distance[:, 1:, 0]
    site = 1 / hits.span[:, 0, 0]
    near, exact = scaled(distance), hits.differences[:, 0, 0] == 0
    specimens = np.log(np.maximum(hits.specimens[:, 0], 1))
    lead = np.log((others[:, 0] + site) / (distance + site))
    crowd = np.log1p((others <= 1.5 * distance[:, None] + 2 * site[:, None]).sum(axis=1))
    short = np.log(np.maximum(length * site, 1))
    terms = {
        "constant": Term(1.0, 0, 1.5),
        "distance": Term(near - scaled(SPECIES_SPAN), -2.5),
        **bends(distance),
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
        "third species": Term(scaled(others[:, 1]) - scaled(0.1), 0, 0.3),
        "crowd": Term(crowd, 0, 0.5),
        "crowd by distance": Term(crowd * near, 0, 0.3),
        "slow distance": Term(scaled(3 * slow_distance(hits)[:, 0]) - near, 0, 0.5),
        "indels": Term(np.log1p(hits.indels[:, 0, 0]), 0, 0.5),
        "short": Term(short, -0.3, 0.5),
        "short by distance": Term(short * near, 0, 0.3),
        "unnamed is nearer": Term(np.log((distance + site) / (all_hits.distance[:, 0, 0] + site)), -0.5, 0.5),
    }
    if len(taxonomy.ranks) > 1:
        congeners = np.log1p(species_in(taxonomy, taxonomy.genus, hits.label[:, 0], absent))
        terms |= {
            "congeners": Term(congeners - 1, 0, 0.3),
            "congeners by distance": Term((congeners - 1) * near, 0, 0.2),
        }
    return terms


def fair_terms(terms: Terms, specimens: Array) -> Terms:
    """The terms to fit, given each species' specimens.

    A known probe sees its species one short. Where most species have the same number, that would give the answer away.
    """
    cap = np.quantile(specimens, 0.95, method="lower")
    capped = cap > 1 and np.mean(specimens == cap) >= CAPPED
    return {name: term for name, term in terms.items() if not (capped and name in COUNTING)}


def _beyond(farther: Array, distance: Array, site: Array) -> Array:
    return np.where(farther < FAR, np.log((farther + site) / (distance + site)), 0)
