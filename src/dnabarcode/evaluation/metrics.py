"""The papers' figures of merit, in percent, without a dense table of reads by species."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.score.scores import Scores
from dnabarcode.taxonomy import Taxonomy


@dataclass(frozen=True)
class SpeciesFigures:
    species: str
    specimens: int
    right: int
    guessed: int

    @property
    def recall(self) -> float:
        return 100 * self.right / max(self.specimens, 1)

    @property
    def precision(self) -> float:
        return 100 * self.right / max(self.guessed, 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / (self.specimens + self.guessed)


@dataclass(frozen=True)
class Metrics:
    accuracy: float
    f1: float
    """The mean over the species tested."""
    euc: float
    """100 less the mean, over the species tested, of the area under the one-against-rest ROC curve."""
    outcomes: Counter[tuple[str, str]]
    """Specimens by true species and best guess; the guess is "" where there was none."""


def measure(truth: Array, scores: Scores, taxonomy: Taxonomy) -> Metrics:
    """Judge scores against the true label of each read, all of which are species of the taxonomy."""
    guess = scores.species[:, 0]
    size = taxonomy.species + 1
    specimens, right = np.bincount(truth, minlength=size), np.bincount(truth[guess == truth], minlength=size)
    guessed = np.bincount(guess % size, minlength=size)
    tested = specimens > 0
    f1 = np.mean(2 * right[tested] / (specimens + guessed)[tested])
    outcomes = Counter(
        (taxonomy.name(true), taxonomy.name(best) if best >= 0 else "")
        for true, best in zip(truth.tolist(), guess.tolist(), strict=True)
    )
    return Metrics(100 * float(np.mean(guess == truth)), 100 * float(f1), 100 * (1 - _area(truth, scores)), outcomes)


def by_species(outcomes: Counter[tuple[str, str]]) -> list[SpeciesFigures]:
    specimens: Counter[str] = Counter()
    guessed: Counter[str] = Counter()
    for (true, best), count in outcomes.items():
        specimens[true] += count
        guessed[best] += count
    return [SpeciesFigures(name, specimens[name], outcomes[name, name], guessed[name]) for name in sorted(specimens)]


def hardest_first(outcomes: Counter[tuple[str, str]]) -> list[SpeciesFigures]:
    return sorted(by_species(outcomes), key=lambda each: (each.f1, -each.specimens))


def confusions(outcomes: Counter[tuple[str, str]]) -> list[tuple[str, str, int]]:
    """True species, wrong guess and specimens, the commonest first."""
    wrong = ((true, best, count) for (true, best), count in outcomes.items() if true != best)
    return sorted(wrong, key=lambda row: (-row[2], row))


def _area(truth: Array, scores: Scores) -> float:
    """The macro ROC area, by counting pairs in the right order. A species that a read does not list scores 0."""
    order = np.argsort(scores.species, axis=None, kind="stable")
    listed, probability = scores.species.take(order), scores.probability.take(order)
    truths = truth[order // scores.species.shape[1]]
    areas = []
    for species, specimens in zip(*np.unique(truth, return_counts=True), strict=True):
        if not (others := len(truth) - specimens):
            return 1.0
        rows = slice(*np.searchsorted(listed, [species, species + 1]))
        own = truths[rows] == species
        positives = np.pad(probability[rows][own], (0, specimens - own.sum()))
        negatives = np.sort(probability[rows][~own])
        below = (np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")) / 2
        below += (others - len(negatives)) * np.where(positives > 0, 1, 0.5)
        areas.append(below.mean() / others)
    return float(np.mean(areas))
