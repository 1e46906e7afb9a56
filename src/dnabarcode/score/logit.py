"""Small linear models of a choice, held near a prior where data is scarce.

Predictions use no matrix product, whose last bits would depend on the size of the batch.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array


class Term(NamedTuple):
    """One piece of evidence, with the weight that it is expected to have and how far that may be off."""

    values: Array | float
    prior: float = 0.0
    spread: float = 1.0


type Terms = Mapping[str, Term]
type Weights = Mapping[str, float]


def logits(terms: Terms, weights: Weights) -> Array:
    return np.asarray(sum(weight * terms[name].values for name, weight in weights.items()))


def sigmoid(logit: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(logit / 2))


def softmax(logit: Array, offered: Array) -> Array:
    masked = np.where(offered, logit, -np.inf)
    odds = np.exp(masked - masked.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_choice(terms: Terms, offered: Array, chosen: Array, weight: Array) -> dict[str, float]:
    """Weights under which `softmax(logits(terms))` over the `offered[row, option]` predicts `chosen[row]`."""
    values = np.stack([np.broadcast_to(term.values, offered.shape) for term in terms.values()], axis=2, dtype=float)
    prior = np.array([term.prior for term in terms.values()])
    precision = np.array([term.spread for term in terms.values()]) ** -2.0
    weights = _Posterior(values, offered, chosen, weight, prior, precision).mode()
    return dict(zip(terms, weights.tolist(), strict=True))


def fit_binary(terms: Terms, outcome: Array, weight: Array) -> dict[str, float]:
    """Weights under which `sigmoid(logits(terms))` predicts `outcome`."""
    yes = np.array([0.0, 1.0])
    paired = {name: term._replace(values=np.asarray(term.values)[..., None] * yes) for name, term in terms.items()}
    return fit_choice(paired, np.ones((len(outcome), 2), np.bool_), outcome.astype(np.int64), weight)


@dataclass(frozen=True)
class _Posterior:
    values: Array
    offered: Array
    chosen: Array
    weight: Array
    prior: Array
    precision: Array

    def mode(self) -> Array:
        """Newton's method, halving a step until it helps."""
        weights = self.prior
        loss, chances = self.loss(weights)
        for _ in range(50):
            step = self.step(weights, chances)
            while (trial := self.loss(weights - step))[0] > loss + 1e-9:
                step /= 2
            weights, gain, (loss, chances) = weights - step, loss - trial[0], trial
            if gain < 1e-3:
                break
        return np.round(weights, 4)

    def loss(self, weights: Array) -> tuple[float, Array]:
        chances = softmax(np.tensordot(self.values, weights, 1), self.offered)
        surprise = -np.log(chances[np.arange(len(chances)), self.chosen] + 1e-300)
        return float(self.weight @ surprise + self.precision @ (weights - self.prior) ** 2 / 2), chances

    def step(self, weights: Array, chances: Array) -> Array:
        centred = self.values - np.einsum("ro,rot->rt", chances, self.values)[:, None]
        gradient = self.precision * (weights - self.prior) - self.weight @ centred[np.arange(len(chances)), self.chosen]
        scaled = (centred * np.sqrt(chances * self.weight[:, None])[:, :, None]).reshape(-1, len(weights))
        return np.linalg.solve(scaled.T @ scaled + np.diag(self.precision), gradient)
