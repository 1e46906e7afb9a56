"""Site selection for one species, or for all at once.

The programme has a row for each specimen in each contest, but few rows ever bind. So it is solved on the weakest,
and the rows that a solution fails are added until it fails none.
"""

from collections.abc import Sequence

import numpy as np

from dnabarcode.api import Array
from dnabarcode_blog.collisions import Collisions
from dnabarcode_blog.contest import Contest
from dnabarcode_blog.formula import Selection
from dnabarcode_blog.grasp import grasp, least_power, polish
from dnabarcode_blog.maxmin import reach, relaxation_bound
from dnabarcode_blog.options import Options
from dnabarcode_blog.solver import minimal_rows
from dnabarcode_blog.specimens import Specimens
from dnabarcode_blog.states import differences, distinct_rows

BATCH = 64
"""The rows added in one round; with many contests, a few of each."""
ROUNDS = 8
SOLVER_ROWS = 300
LIMIT = 0.05
"""CP-SAT's work on one contest, at an effort of 1."""


class Programme:
    """The rows found so far. Sites are numbered by their place in `columns`."""

    def __init__(self, specimens: Specimens, contests: Sequence[Contest]) -> None:
        self.specimens, self.contests, self.columns = specimens, contests, contests[0].columns
        self.quota = max(BATCH // len(contests), 4)
        self.beyond_help: list[Array] = []
        """For each contest, the rows with no power at any site: they would hold alpha at 0."""
        hardest = []
        for contest in contests:
            power = contest.power(specimens, self.columns)
            self.beyond_help.append(np.flatnonzero(power == 0))
            hardest.append(self._weakest(contest, np.where(power > 0, power, np.inf), np.inf))
        self.d = _distinct(hardest)

    def check(self, choice: Array) -> int:
        """The alpha of a choice over all rows. Those that do worse than the known rows become known."""
        alpha = known = least_power(self.d, choice)
        failed = [self.d]
        for contest, beyond_help in zip(self.contests, self.beyond_help, strict=True):
            power = contest.power(self.specimens, self.columns[choice])
            power[beyond_help] = np.inf
            alpha = int(min(alpha, power.min()))
            failed.append(self._weakest(contest, power, max(known, 1)))
        self.d = _distinct(failed)
        return alpha

    def unseparated(self, choice: Array) -> list[Array]:
        """For pairs of specimens that look the same at the chosen sites, the sites where they do differ."""
        specimens, wishes = self.specimens, []
        for contest in self.contests:
            pairs = Collisions.find(specimens, contest.own, contest.rivals(specimens), self.columns[choice])
            step = 1 + len(pairs) // self.quota
            own, rival = (specimens.sites[rows[::step]][:, self.columns] for rows in (pairs.own, pairs.rival))
            wishes.append(differences(own, rival))
        return wishes

    def _weakest(self, contest: Contest, power: Array, below: float) -> Array:
        rows = np.flatnonzero(power < below)
        rows = rows[np.argsort(power[rows], kind="stable")[: 8 * self.quota]]
        return minimal_rows(contest.d(self.specimens, rows, self.columns), self.quota)


def select_sites(specimens: Specimens, contests: Sequence[Contest], options: Options, seed: int) -> Selection:
    """The contests must have the same candidate columns."""
    if not len(contests[0].columns):
        return Selection((), 0, 0)
    programme = Programme(specimens, contests)
    beta = min(options.beta, len(programme.columns))
    if not len(programme.d):
        return Selection(tuple((programme.columns[:beta] + 1).tolist()), 0, 0)
    choice, alpha, bound = _by_grasp(programme, beta, np.random.default_rng(seed))
    if options.effort and alpha < bound:
        limit = options.effort * LIMIT * min(len(contests), 100)
        choice, alpha, bound = _by_solver(programme, choice, alpha, bound, limit)
    choice, alpha = _polished(programme, choice, alpha, _worth(specimens, contests)[programme.columns])
    return Selection(tuple(np.sort(programme.columns[choice] + 1).tolist()), alpha, bound)


def _by_grasp(programme: Programme, beta: int, random: np.random.Generator) -> tuple[Array, int, int]:
    """A choice, its alpha, and a bound that leaving rows out can only loosen."""
    found = []
    for _ in range(ROUNDS):
        d = programme.d
        bound = min(beta, int(d.sum(axis=1).min()))
        choice = grasp(d, beta, bound, random)
        found.append((choice, programme.check(choice)))
        if found[-1][1] == least_power(d, choice):
            break
    return *max(found, key=lambda each: each[1]), bound


def _by_solver(programme: Programme, choice: Array, alpha: int, bound: int, limit: float) -> tuple[Array, int, int]:
    """Raise alpha a unit at a time, until it meets the bound or the solver its limit."""
    for _ in range(4 * ROUNDS):
        tightest = np.argsort(programme.d[:, choice].sum(axis=1), kind="stable")[:SOLVER_ROWS]
        d = minimal_rows(programme.d[tightest])
        if (bound := min(bound, relaxation_bound(d, len(choice)))) == alpha:
            break
        better, complete = reach(d, len(choice), alpha + 1, choice, limit)
        if better is None:
            return choice, alpha, alpha if complete else bound
        if least_power(programme.d, better) <= alpha and len(programme.d) > SOLVER_ROWS:
            break
        if (reached := programme.check(better)) > alpha:
            choice, alpha = better, reached
    return choice, alpha, bound


def _polished(programme: Programme, choice: Array, alpha: int, worth: Array) -> tuple[Array, int]:
    """Among choices as good, one of steady sites that leaves no two specimens alike without need."""
    wishes = [programme.d[:0]]
    for _ in range(ROUNDS):
        known = len(programme.d), len(wanted := _distinct(wishes))
        better = polish(programme.d, choice, wanted, worth)
        if (reached := programme.check(better)) >= alpha:
            choice, alpha = better, reached
        wishes = [wanted, *programme.unseparated(choice)]
        if known == (len(programme.d), len(_distinct(wishes))):
            break
    return choice, alpha


def _worth(specimens: Specimens, contests: Sequence[Contest]) -> Array:
    """For each column, the inverse of the new specimens that a literal on it is expected to lose."""
    risk = sum(specimens.fragility(contest.own) for contest in contests) / len(contests)
    return np.asarray(1 / (risk + 0.003))


def _distinct(parts: list[Array]) -> Array:
    rows = np.vstack(parts).astype(np.uint8)
    return np.asarray(rows[distinct_rows(rows)[0]])
