"""How far to trust a classifier that has not calibrated itself. Its order of species is never changed."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import FAR, Hits
from dnabarcode.score.logit import Term, Terms, Weights, fit_binary, logits, sigmoid
from dnabarcode.score.scores import Scores


def fit_reliability(scores: Scores, hits: Hits, truth: Array) -> Weights:
    """Fit on specimens that the classifier was not trained on."""
    return fit_binary(_terms(scores, hits), scores.species[:, 0] == truth, np.ones(len(truth)))


def tempered(scores: Scores, hits: Hits, weights: Weights) -> Scores:
    """Give the best guess the probability that it is right, and scale the others to suit."""
    claimed = scores.probability[:, :1]
    earned = sigmoid(logits(_terms(scores, hits), weights))[:, None] * (claimed > 0)
    scale = np.minimum(earned / np.maximum(claimed, 1e-9), (1 - earned) / np.maximum(1 - claimed, 1e-9))
    return Scores(scores.species, np.hstack([earned, scores.probability[:, 1:] * scale]))


def _terms(scores: Scores, hits: Hits) -> Terms:
    claimed = np.clip(scores.probability[:, 0], 1e-4, 1 - 1e-4)
    guessed = hits.label == scores.species[:, :1]
    distance, site = hits.distance[:, :, 0], 1 / hits.span[:, 0, 0]
    own, rival = (np.where(slots, distance, FAR).min(axis=1) + site for slots in (guessed, ~guessed))
    lead = np.log(rival / own)
    return {
        "constant": Term(1.0, 0, 1.5),
        "claim": Term(np.log(claimed / (1 - claimed)), 0.5, 0.3),
        "nearer than other species": Term(np.clip(lead, 0, 3), 1.5),
        "farther than another species": Term(np.maximum(-lead, 0), -3),
    }
