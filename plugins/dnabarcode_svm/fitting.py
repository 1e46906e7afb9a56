"""LibSVM on a table of distances, and the choice of its parameters."""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.svm import SVC

from dnabarcode.api import Array, Run
from dnabarcode_svm import SvmOptions
from dnabarcode_svm.machine import Machine

FOLDS = 5
COSTS = 100.0, 10.0, 1000.0
GAMMAS = 1.0, 4.0, 0.25
"""Of parameters that do equally well, the earlier win."""


@dataclass(frozen=True)
class Problem:
    distances: Array
    """Squared, between distinct sequences, over their mean."""
    species: Array
    copies: Array

    def fit(self, copies: Array, cost: float, gamma: float) -> tuple[Machine, Array]:
        """The machine for so many specimens of each sequence, and the rows that are its support vectors."""
        rows = np.flatnonzero(copies)
        if self.species.max() == 0:
            return Machine(np.array([0, 1]), np.empty((1, 0)), np.empty(0)), rows[:1]
        kernel = self.distances[np.ix_(rows, rows)]
        np.exp(np.multiply(kernel, -gamma, out=kernel), out=kernel)
        svc = SVC(C=cost, kernel="precomputed").fit(kernel, self.species[rows], copies[rows])
        sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn turns LibSVM's signs round for two classes.
        starts = np.append(0, np.cumsum(svc.n_support_, dtype=np.int64))
        return Machine(starts, np.ascontiguousarray(sign * svc.dual_coef_.T), sign * svc.intercept_), rows[svc.support_]

    def folds(self, seed: int) -> list[Array]:
        """The specimens of each sequence that each stratified fold holds out. A lone specimen is never held out."""
        specimens = np.repeat(np.arange(len(self.copies)), self.copies)
        specimens = np.random.default_rng(seed).permutation(specimens)
        specimens = specimens[np.argsort(self.species[specimens], kind="stable")]
        specimens = specimens[np.bincount(self.species, self.copies)[self.species[specimens]] > 1]
        return [np.bincount(specimens[fold::FOLDS], minlength=len(self.copies)) for fold in range(FOLDS)]


def solve(problem: Problem, options: SvmOptions, run: Run) -> tuple[float, float, Machine, Array]:
    """The cost, the gamma, the machine and the rows of its support vectors."""
    with warnings.catch_warnings():  # One sequence to a species is usual here, and no sign of a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")
        cost, gamma = _choose(problem, options, run)
        return cost, gamma, *problem.fit(problem.copies, cost, gamma)


def _choose(problem: Problem, options: SvmOptions, run: Run) -> tuple[float, float]:
    """The cost and gamma that get most held-out specimens right."""
    grid = list(product([options.cost] if options.cost else COSTS, [options.gamma] if options.gamma else GAMMAS))
    if len(grid) == 1:
        return grid[0]
    trials = list(product(grid, problem.folds(run.settings.seed)))
    right = dict.fromkeys(grid, 0)
    counts = run.monitor.track("Cross-validating svm", run.local.map(_right, problem, trials), len(trials))
    for (parameters, _), count in zip(trials, counts, strict=True):
        right[parameters] += count
    return max(grid, key=right.__getitem__)


def _right(problem: Problem, trial: tuple[tuple[float, float], Array]) -> int:
    (cost, gamma), held = trial
    machine, support = problem.fit(problem.copies - held, cost, gamma)
    rows = np.flatnonzero(held)
    margins = machine.margins(np.exp(-gamma * problem.distances[np.ix_(rows, support)]))
    return int(held[rows] @ (margins.argmax(axis=1) == problem.species[rows]))
