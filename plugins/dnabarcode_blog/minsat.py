"""Clauses from the paper's two MINSAT problems: the largest part of class A that one can cover, then the shortest."""

from dataclasses import dataclass

import numpy as np
from ortools.sat.python import cp_model

from dnabarcode.api import MISSING, Array, Bases
from dnabarcode_blog.cover import shortest_cover
from dnabarcode_blog.formula import Clause, Formula, Literal
from dnabarcode_blog.solver import minimal_rows, solve
from dnabarcode_blog.states import OBSERVED, STATES, count_states, distinct_rows, shares

LIMIT = 0.2
LINKAGE = 5
"""How much likelier a change is in a specimen that has another: changes come together, in unsampled lineages."""
JUDGED = 2_000_000
"""The most pairs of a clause and a rival whose risk is worked out."""


@dataclass(frozen=True)
class Patterns:
    """The distinct states of a class at the selected sites, each with a weight."""

    states: Bases
    weights: Array

    @classmethod
    def of(cls, states: Bases, weights: Array) -> Patterns:
        first, inverse = distinct_rows(states)
        return cls(states[first], np.bincount(inverse, weights))

    def take(self, rows: Array) -> Patterns:
        return Patterns(self.states[rows], self.weights[rows])


@dataclass(frozen=True)
class Separation:
    """Class A, weighted by specimens, to be told from class B, in which each species weighs 1.

    Every pattern of A must differ from every pattern of B at a site where both are observed.
    """

    own: Patterns
    rivals: Patterns
    sites: tuple[int, ...]
    drift: Array
    absence: Array

    def formula(self, spare: int = 0) -> Formula:
        clauses, left = [], self.own
        while len(left.states):
            covered = largest_cover(left, self.rivals.states)
            clauses.append(clause := self.shortest_clause(left.take(covered), spare))
            truths = [literal.accepts[left.states[:, self.sites.index(literal.site)]] for literal in clause]
            left = left.take(~np.all(truths, axis=0))
        return Formula(tuple(clauses))

    def shortest_clause(self, part: Patterns, spare: int = 0) -> Clause:
        """Of the shortest clauses true for this part, the one expected to err least on new specimens."""
        counts = count_states(part.states, part.weights)
        literals = self._true_of(counts, (part.states != MISSING).all(axis=0))
        places = np.array([self.sites.index(literal.site) for literal in literals])
        accepts = np.array([literal.accepts for literal in literals])
        numbers, states = np.arange(len(literals)), self.rivals.states[:, places]
        excludes = (OBSERVED & ~accepts)[numbers, states]

        lost = np.einsum("la,lab,lb->l", shares(counts)[places], self.drift[places], ~accepts)
        lost += self.absence[places] * part.weights.sum()
        entering = np.einsum("lab,lb->la", self.drift[places], accepts)[numbers, states]
        slipping = np.where(excludes, np.minimum(LINKAGE * entering, 0.9), 1).T

        def risk(covers: Array) -> Array:
            """The new specimens of A that a clause loses, and those of B that it takes in."""
            covers = covers[: 1 + JUDGED // len(states)]
            admitted = np.tile(self.rivals.weights / LINKAGE, (len(covers), 1))
            for literal in covers.T:
                admitted *= slipping[literal]
            return np.asarray(lost[covers].sum(axis=1) + admitted.sum(axis=1)).round(9)

        return tuple(literals[number] for number in shortest_cover(excludes, risk, spare)[0])

    def _true_of(self, counts: Array, known: Array) -> list[Literal]:
        """At a fixed site its state, which excludes all that a negative literal would; elsewhere the states lacked."""
        literals = []
        for place in np.flatnonzero(known):
            site, present = self.sites[place], counts[place] > 0
            if present.sum() == 1:
                literals.append(Literal(site, int(present.argmax())))
            else:
                lacked = np.flatnonzero(OBSERVED & ~present).tolist()
                literals += [Literal(site, state, True) for state in lacked if state in self.rivals.states[:, place]]
        return literals


def largest_cover(own: Patterns, rivals: Bases) -> Array:
    """The heaviest patterns for which one clause can be true while it is false for all rivals, as a mask.

    Any clause amounts to a set of banned states. A pattern is covered if it needs none of them: it needs its own
    state at each site, and every state where it has missing data. A rival is excluded by one banned state.
    """
    needs = _shown(own.states) | np.repeat(own.states == MISSING, STATES, axis=1)
    shown, contested = _shown(rivals), needs.any(axis=0)
    threats = minimal_rows(shown[~shown[:, ~contested].any(axis=1)])
    if not len(threats):
        return np.ones(len(needs), np.bool_)

    model = cp_model.CpModel()
    banned = {state: model.new_bool_var("") for state in np.flatnonzero(threats.any(axis=0)).tolist()}
    covered = [model.new_bool_var("") for _ in needs]
    for threat in threats:
        model.add_bool_or([banned[state] for state in np.flatnonzero(threat).tolist()])
    for variable, needed in zip(covered, needs, strict=True):
        model.add_bool_and([~ban for state, ban in banned.items() if needed[state]]).only_enforce_if(variable)
    model.maximize(cp_model.LinearExpr.weighted_sum(covered, own.weights.astype(np.int64).tolist()))
    greedy = _greedy_cover(needs, own.weights, threats)
    for variable, value in zip(covered, greedy.tolist(), strict=True):
        model.add_hint(variable, value)
    values, _ = solve(model, covered, LIMIT)
    return greedy if values is None or values @ own.weights < greedy @ own.weights else values > 0


def _greedy_cover(needs: Array, weights: Array, threats: Array) -> Array:
    """Never empty, so that learning ends whatever the solver finds within its limit."""
    covered, allowed = np.zeros(len(needs), np.bool_), np.zeros(needs.shape[1], np.bool_)
    for row in np.argsort(-weights, kind="stable"):
        if threats[:, ~(allowed | needs[row])].any(axis=1).all():
            covered[row] = True
            allowed |= needs[row]
    return covered


def _shown(states: Bases) -> Array:
    """`[pattern, site and state]`."""
    return np.asarray((states[:, :, None] == np.arange(STATES)) & OBSERVED).reshape(len(states), -1)
