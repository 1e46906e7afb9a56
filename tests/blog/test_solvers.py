"""The optimisation steps against brute force, and the kernels against plain numpy."""

from itertools import combinations, product

import numpy as np
import pytest

from dnabarcode.api import GAP, MISSING, Run
from dnabarcode_blog import cover, grasp, selection
from dnabarcode_blog.contest import Contest
from dnabarcode_blog.formula import Literal
from dnabarcode_blog.learning import learn
from dnabarcode_blog.maxmin import reach, relaxation_bound
from dnabarcode_blog.minsat import Patterns, Separation, largest_cover
from dnabarcode_blog.options import Options
from dnabarcode_blog.rulebook import Rulebook
from dnabarcode_blog.specimens import Specimens
from dnabarcode_blog.states import compatible, differences


def best_alpha(d, beta):
    return max(d[:, sites].sum(axis=1).min() for sites in map(list, combinations(range(d.shape[1]), beta)))


def random_specimens(random, species=4, each=6, width=12):
    labels = np.repeat(np.arange(species), each)
    sites = random.integers(4, size=(species, width))[labels]
    sites = np.where(random.random(sites.shape) < 0.25, random.integers(4, size=sites.shape), sites)
    return Specimens.of(sites.astype(np.uint8), labels, random.integers(1, 4, len(labels)))


def papers_d(specimens, species, ratio):
    """Straight from the definition, less the rows that are all zeros."""
    sites, own = specimens.sites, specimens.species == species
    d = np.zeros(sites.shape, np.int64)
    for i, j in np.ndindex(d.shape):
        same, side = sites[:, j] == sites[i, j], own == own[i]
        mine, theirs = (np.average(same[rows], weights=specimens.copies[rows]) for rows in (side, ~side))
        d[i, j] = mine >= ratio * theirs - 1e-9
    return d[d.any(axis=1)]


def holds(clause, states):
    return all(
        states[site - 1] != MISSING and (states[site - 1] == state) != negated for site, state, negated in clause
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_bound_and_the_solver_agree_with_brute_force(seed):
    random = np.random.default_rng(seed)
    d = (random.random((14, 8)) < 0.6).astype(np.uint8)[:, [*range(8), 0, 0, 3]]
    alpha, start = best_alpha(d, 5), np.arange(5)
    assert relaxation_bound(d, 5) >= alpha
    choice, _ = reach(d, 5, alpha, start, 1.0)
    assert (len(set(choice)), grasp.least_power(d, choice)) == (5, alpha)
    assert reach(d, 5, alpha + 1, start, 1.0) == (None, True)
    assert grasp.least_power(d, grasp.grasp(d, 5, 5, random)) == alpha


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_site_selection_is_optimal_even_from_a_poor_start_on_few_rows(seed, shared, monkeypatch):
    monkeypatch.setattr(selection, "grasp", lambda d, beta, *_: np.arange(beta))
    monkeypatch.setattr(selection, "BATCH", 4)
    specimens, options = random_specimens(np.random.default_rng(seed)), Options(beta=6, ratio=1.5)
    species = range(4 if shared else 1)
    contests = [Contest.of(specimens, each, options, specimens.tiers[-1]) for each in species]
    d = np.vstack([papers_d(specimens, each, 1.5) for each in species])
    found = selection.select_sites(specimens, contests, options, seed)
    assert found.alpha == found.bound == best_alpha(d, 6) == d[:, found.columns].sum(axis=1).min()
    assert len(set(found.sites)) == 6


def test_an_unfinished_search_is_not_called_optimal():
    specimens = random_specimens(np.random.default_rng(0), species=40, each=1, width=60)
    hasty = Options(ratio=1.5, effort=0)
    found = selection.select_sites(specimens, [Contest.of(specimens, 0, hasty)], hasty, 1)
    assert found.alpha < found.bound
    assert not found.optimal


@pytest.mark.parametrize("seed", range(25))
def test_both_minsat_problems_agree_with_brute_force(seed):
    random, width, alphabet = np.random.default_rng(seed), 4, (0, 1, GAP)
    states = random.choice([*alphabet, MISSING], (20, width), p=[0.4, 0.3, 0.25, 0.05]).astype(np.uint8)
    own = Patterns.of(states[:8], random.integers(1, 4, 8))
    rivals = states[8:][differences(states[8:, None], own.states).any(axis=2).all(axis=1)]

    # Every clause: at each site nothing, one state, or one state negated. Two negations amount to the third state.
    choices = [[None, *product([site + 1], alphabet, (False, True))] for site in range(width)]
    clauses = ([literal for literal in clause if literal] for clause in product(*choices))
    valid = [
        (np.array([holds(clause, row) for row in own.states]), len(clause))
        for clause in clauses
        if all(any(row[each[0] - 1] != MISSING and not holds([each], row) for each in clause) for row in rivals)
    ]
    covered = largest_cover(own, rivals)
    assert covered @ own.weights == max(mask @ own.weights for mask, _ in valid)

    drift = np.full((width, 6, 6), 0.01)
    separation = Separation(own, Patterns.of(rivals, np.ones(len(rivals))), (1, 2, 3, 4), drift, np.zeros(width))
    clause = separation.shortest_clause(own.take(covered))
    assert len(clause) == min(length for mask, length in valid if mask[covered].all())
    clauses = separation.formula().clauses
    assert all(any(holds(clause, row) for clause in clauses) for row in own.states)
    assert not any(holds(clause, row) for clause in clauses for row in rivals)


@pytest.mark.parametrize(("width", "density"), [(1, 0.35), (1, 0.7), (3, 0.6), (13, 0.6)])
@pytest.mark.parametrize("seed", range(10))
def test_the_solver_shortens_what_a_greedy_search_finds(seed, width, density, monkeypatch):
    monkeypatch.setattr(cover, "WIDTH", width)
    monkeypatch.setattr(cover, "BATCH", 10)
    excludes = np.random.default_rng(seed).random((50, 13)) < density
    excludes = excludes[excludes.any(axis=1)]
    found, proven = cover.shortest_cover(excludes, lambda covers: np.zeros(len(covers)))
    assert proven
    assert excludes[:, found].any(axis=1).all()
    assert not any(excludes[:, list(fewer)].any(axis=1).all() for fewer in combinations(range(13), len(found) - 1))


def test_among_equally_short_clauses_the_steady_site_wins():
    own, rivals = (Patterns(np.array([[state] * 3], np.uint8), np.ones(1)) for state in (0, 1))
    drift = np.array([0.2, 0.01, 0.01])[:, None, None] * (1 - np.eye(6))
    separation = Separation(own, rivals, (10, 20, 30), drift, absence=np.array([0, 0.3, 0]))
    assert separation.shortest_clause(own) == (Literal(30, 0),)


def test_compatible_rows_are_those_without_a_difference():
    sites = np.random.default_rng(0).choice([0, 1, MISSING, GAP], (200, 6)).astype(np.uint8)
    columns = np.array([0, 2, 3, 5])
    for row in range(20):
        expected = ~differences(sites, sites[row])[:, columns].any(axis=1)
        assert (
            compatible(sites, np.arange(200), columns, sites[row, None]).tolist() == np.flatnonzero(expected).tolist()
        )


def test_the_rulebook_reads_formulas_as_they_are_written_and_ranks_those_that_hold_first(monkeypatch):
    monkeypatch.setattr("dnabarcode_blog.rulebook.CELLS", 1)
    random = np.random.default_rng(3)
    specimens = random_specimens(random, species=8, width=8)
    rules = learn(specimens, Options(beta=5), 1, Run(threads=1))
    reads = random.integers(6, size=(300, 8), dtype=np.uint8)
    scores, (rows, species) = Rulebook.of(rules, specimens.sizes).judge(reads)
    counts = set()
    for row, read in enumerate(reads):
        true = [n for n, rule in enumerate(rules) if any(holds(clause, read) for clause in rule.formula.clauses)]
        assert species[rows == row].tolist() == true == sorted(scores.species[row, : len(true)])
        counts.add(len(true))
    assert counts >= {0, 1, 2}
    assert scores.probability.sum(axis=1) == pytest.approx(1, abs=1e-5)
