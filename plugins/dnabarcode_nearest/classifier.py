"""A choice among the species of a read's hits, fitted by leaving specimens of the library out."""

from dataclasses import dataclass

import numpy as np

from dnabarcode.api import (
    FAR,
    Array,
    Classifier,
    Contrast,
    Hits,
    Reads,
    Scorer,
    Scores,
    State,
    Term,
    TrainingSet,
    fit_choice,
    logits,
    softmax,
)

MOST_EXCESS = 10
"""A species that trails the best by more than this, in any measure of the contrast, is no worse for it."""
MOST_DOUBTFUL = 1
"""Bases of poor quality can settle a close contest, but never outweigh many good ones."""
SIGNED = ("behind", "far behind", "just behind", "unseen", "surprise", "slow surprise", "overlap")
"""The weights that must have the sign of their priors."""


class Nearest(Classifier):
    calibrated = True

    @property
    def needs_columns(self) -> bool:
        return False

    def fit(self, data: TrainingSet) -> State:
        assert data.probes
        probes = data.probes.take(np.flatnonzero(data.probes.known))
        terms, offered = _choice(probes.hits, probes.contrast, data.taxonomy.species)
        own = probes.hits.label == probes.species[:, None]
        chosen = np.where(own.any(axis=1), own.argmax(axis=1), own.shape[1])
        # A few tangled species can supply most of the contested probes, so a species counts only so much.
        worth = min(1, 10 * data.taxonomy.species / max(probes.weight.sum(), 1))
        weights = _fit_with_signs(terms, offered, chosen, worth * probes.weight)
        return State(values={"species": data.taxonomy.species, "weights": weights})

    def restore(self, state: State) -> Scorer:
        return NearestScorer(**state.values)


@dataclass(frozen=True)
class NearestScorer(Scorer):
    species: int
    weights: dict[str, float]

    def score(self, reads: Reads) -> Scores:
        assert reads.hits
        assert reads.contrast
        terms, offered = _choice(reads.hits, reads.contrast, self.species)
        chances = softmax(logits(terms, self.weights), offered)
        return Scores.ranked(np.where(offered[:, :-1], reads.hits.label, -1), chances[:, :-1])


def _fit_with_signs(terms: dict[str, Term], *outcomes: Array) -> dict[str, float]:
    """Mislabels can teach that farther is better. Such a weight is held at a tenth of its prior, the worst first."""
    while True:
        weights = fit_choice(terms, *outcomes)
        worst = min(SIGNED, key=lambda name: weights[name] / terms[name].prior)
        if weights[worst] / terms[worst].prior >= 0:
            return weights
        terms = terms | {worst: Term(terms[worst].values, terms[worst].prior / 10, 1e-4)}


def _choice(hits: Hits, contrast: Contrast, species: int) -> tuple[dict[str, Term], Array]:
    """The evidence for each slot, and for one more option: a species of the library that is in none of them.

    Trained files keep their weights by these names: add terms, but never change what a name means.
    """
    offered = (hits.label >= 0) & (hits.label < species)
    specimens, distance = hits.nearest_specimens(), hits.cautious_distance[:, :, 0]
    best = np.where(offered, distance, FAR).min(axis=1, keepdims=True)
    nearest = np.where(offered, hits.distance[:, :, 0], np.inf).argmin(axis=1)
    first = np.arange(offered.shape[1]) == nearest[:, None]
    site = 1 / hits.span[:, :, 0].max(axis=1, keepdims=True)
    copies = (hits.copies * np.exp(np.minimum(hits.distance[:, :, :1] - hits.distance, 0) / site[:, :, None])).sum(
        axis=2
    )

    doubtful = contrast.species["doubtful unseen"]

    def behind(farther: Array, nearer: Array, sites: float) -> Array:
        return np.asarray(np.log((farther + sites * site) / (nearer + sites * site)))

    def backup(nth: int) -> Array:
        return np.where(specimens[:, :, nth] < FAR, behind(specimens[:, :, nth], specimens[:, :, 0], 1), 0)

    def excess(measure: str) -> Array:
        """Over the best species'. One that was too far behind to be compared gets the most."""
        values = np.where(first & np.isnan(contrast.species[measure]), 0, contrast.species[measure])
        return np.asarray(np.log1p(np.fmin(values - np.fmin.reduce(values, axis=1, keepdims=True), MOST_EXCESS)))

    # Leaving a specimen out takes one from the right species' counts, which would teach that fewer is better.
    # So the weights of counts are held near their priors.
    for_species = {
        "behind": Term(behind(distance, best, 1), -2, 1),
        "far behind": Term(behind(distance, best, 8), -3, 1),
        "just behind": Term(np.minimum((distance - best) / site, 1), -1, 0.5),
        "unseen": Term(excess("unseen"), -1, 0.5),
        "surprise": Term(excess("surprise"), -0.7, 0.5),
        "slow surprise": Term(excess("slow surprise"), -0.7, 0.5),
        "second specimen": Term(backup(1), -0.2, 0.1),
        "third specimen": Term(backup(2), -0.1, 0.1),
        "copies": Term(np.log(np.maximum(copies, 1)), 0.3, 0.03),
        "support": Term(np.log(hits.support + 0.3), 0.5, 0.15),
        "few specimens": Term(np.log(np.clip(hits.specimens, 1, 4)), 0.3, 0.1),
        "many specimens": Term(np.log(np.maximum(hits.specimens / 4, 1)), -0.1, 0.1),
        "overlap": Term(np.log(hits.span[:, :, 0] * site), 1, 1),
        "indels": Term(np.log1p(hits.indels[:, :, 0]), 0, 0.5),
        "doubtful": Term(np.nan_to_num(doubtful - doubtful[first, None]).clip(-MOST_DOUBTFUL, MOST_DOUBTFUL), -1.5),
        "long gaps": Term(np.log1p(hits.gaps[:, :, 0] - hits.indels[:, :, 0]), 0, 0.3),
    }
    for_none = {"none": Term(np.ones_like(best), -5, 1.5), "none by distance": Term(np.log1p(100 * best), 1, 0.7)}
    terms = {name: _padded(term, 0, 1) for name, term in for_species.items()}
    terms |= {name: _padded(term, offered.shape[1], 0) for name, term in for_none.items()}
    return terms, np.pad(offered, ((0, 0), (0, 1)), constant_values=True)


def _padded(term: Term, before: int, after: int) -> Term:
    values = np.asarray(term.values)
    padded = np.zeros((len(values), before + values.shape[1] + after))
    padded[:, before : before + values.shape[1]] = values
    return term._replace(values=padded)
