"""How far to trust a classifier that has not calibrated itself. Its best guess is never changed."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import FAR, Hits
from dnabarcode.score.logit import Term, Terms, Weights, fit_binary, logits, sigmoid
from dnabarcode.score.scores import Scores
from dnabarcode.taxonomy import Taxonomy


def fit_reliability(taxonomy: Taxonomy, scores: Scores, hits: Hits, truth: Array) -> Weights:
    """Fit on specimens that the classifier was not trained on."""
    forms, of_species, of_form = _evidence(taxonomy, scores, hits)
    best = scores.species[:, 0]
    right = taxonomy.wholes[best] == taxonomy.wholes[truth]
    species = fit_binary(of_species, right, np.ones(len(truth)))
    return species | fit_binary(of_form, best == truth, 1.0 * (right & (forms.sum(axis=1) > 1)))


def tempered(taxonomy: Taxonomy, scores: Scores, hits: Hits, weights: Weights) -> Scores:
    """Give the best guess's species, and then its subspecies, the probability that it is right. Scale the others."""
    forms, *evidence = _evidence(taxonomy, scores, hits)
    species, form = (
        sigmoid(logits(terms, {name: weights.get(name, term.prior) for name, term in terms.items()}))[:, None]
        for terms in evidence
    )
    claimed, rest = scores.probability[:, :1], scores.probability[:, 1:]
    species *= claimed > 0
    # The other subspecies share what the first is denied, but none passes it.
    sisters = (rest + 1e-30) * forms[:, 1:]
    sisters /= np.maximum(sisters.sum(axis=1, keepdims=True), 1e-300)
    second = sisters.max(axis=1, keepdims=True, initial=0)
    earned = species * np.where(second > 0, np.maximum(form, second / (1 + second)), 1)
    left = 1 - (scores.probability * forms).sum(axis=1, keepdims=True)
    scale = np.minimum(earned / np.maximum(claimed, 1e-9), (1 - species) / np.maximum(left, 1e-9))
    rest = np.where(forms[:, 1:], np.minimum(sisters * (species - earned), earned), rest * scale)
    order = np.argsort(-rest, axis=1, kind="stable")
    labels, rest = (np.take_along_axis(each, order, 1) for each in (scores.species[:, 1:], rest))
    return Scores(np.hstack([scores.species[:, :1], labels]), np.hstack([earned, rest]))


def _evidence(taxonomy: Taxonomy, scores: Scores, hits: Hits) -> tuple[Array, Terms, Terms]:
    """Which slots are of the best guess's species; the terms for that species; and those for its subspecies."""
    best, wholes = scores.species[:, :1], taxonomy.wholes
    forms = (wholes[scores.species] == wholes[best]) & (best >= 0)
    claimed = (scores.probability * forms).sum(axis=1)
    own, guessed = wholes[hits.label] == wholes[best], hits.label == best
    of_form = _terms(scores.probability[:, 0] / np.maximum(claimed, 1e-9), hits, guessed, own & ~guessed)
    of_species = _terms(claimed, hits, own, ~own & (hits.label < taxonomy.species))
    return forms, of_species, {f"{name}, within the species": term for name, term in of_form.items()}


def _terms(claimed: Array, hits: Hits, guessed: Array, rivals: Array) -> Terms:
    claimed = np.clip(claimed, 1e-4, 1 - 1e-4)
    distance, site = hits.distance[:, :, 0], 1 / hits.span[:, 0, 0]
    own, rival = (np.where(slots, distance, FAR).min(axis=1) + site for slots in (guessed, rivals))
    lead = np.log(rival / own)
    return {
        "constant": Term(1.0, 0, 1.5),
        "claim": Term(np.log(claimed / (1 - claimed)), 0.5, 0.3),
        "nearer than other species": Term(np.clip(lead, 0, 3), 1.5),
        "farther than another species": Term(np.maximum(-lead, 0), -3),
    }
