"""The rules of all species as arrays: which formulas hold for a read, and how the species rank."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.api import Array, Bases, Reads, Scorer, Scores
from dnabarcode_blog.formula import Formula, Selection
from dnabarcode_blog.specimens import Specimens
from dnabarcode_blog.states import OBSERVED, STATES, shares, tally

ERROR = 0.002
"""The least chance of any state at any site."""
CREDIT = 1.5
"""What a site earns by being observed, so that a fragment favours species whose sites it covers."""
PRIOR = 0.5
"""The power of a species' number of specimens that is its prior weight."""
HOLDING = 1.0
"""The log odds that a formula adds by holding."""
CELLS = 2_000_000
"""How many pairs of a read and a species are weighed at a time."""


@dataclass(frozen=True)
class Rule:
    """What is learnt of one species."""

    formula: Formula
    selection: Selection
    ratio: float
    """The paper's lambda."""
    weights: Array
    """`[selected site, state]`: the evidence for the species."""
    collides_with: tuple[int, ...]
    set_aside: Array
    """Its rows that the formula was not asked to cover."""


def evidence_weights(specimens: Specimens, species: int, columns: Array) -> Array:
    """The log chance of each state in a new specimen: as in the sample, or by a change not yet seen in it."""
    counts = specimens.count(specimens.rows_of(species))[columns]
    states, sampled = shares(counts), counts.sum(axis=1, keepdims=True)
    novel = np.einsum("ca,cab->cb", states, specimens.drift[columns]) / np.maximum(sampled, 1)
    chance = shares((states + novel + ERROR) * OBSERVED)
    return np.where(OBSERVED & (sampled > 0), np.log(np.maximum(chance, ERROR / 2)) + CREDIT, 0).astype(np.float32)


@dataclass(frozen=True)
class Rulebook(Scorer):
    """Ragged tables. The offsets give each species its sites and its clauses, and each clause its literals."""

    prior: Array
    site_offsets: Array
    site_columns: Array
    site_weights: Array
    clause_offsets: Array
    literal_offsets: Array
    literal_columns: Array
    literal_accepts: Array

    @classmethod
    def of(cls, rules: Sequence[Rule], sizes: Array) -> Self:
        clauses = [clause for rule in rules for clause in rule.formula.clauses]
        literals = [literal for clause in clauses for literal in clause]
        return cls(
            (PRIOR * np.log(sizes)).astype(np.float32),
            _offsets([len(rule.weights) for rule in rules]),
            np.concatenate([rule.selection.columns for rule in rules]),
            np.vstack([rule.weights for rule in rules]),
            _offsets([len(rule.formula.clauses) for rule in rules]),
            _offsets([len(clause) for clause in clauses]),
            np.array([literal.site - 1 for literal in literals], np.int64),
            np.array([literal.accepts for literal in literals], np.bool_).reshape(-1, STATES),
        )

    def score(self, reads: Reads) -> Scores:
        """Among the species of the hits: a fragment lacks most selected sites, and may fit any stranger's few."""
        return self.judge(reads.sites, reads.hits.label if reads.hits else None)[0]

    def judge(self, sites: Bases, among: Array | None = None) -> tuple[Scores, Array]:
        """The ranking for each row, and `[2, pair]`: each row and species whose formula holds for it, by row.

        Species whose formulas hold come first, and evidence orders the rest. `among` limits the labels of each row.
        """
        scores, pairs, step = [], [], max(CELLS // len(self.prior), 16)
        for start in range(0, len(sites), step):
            by_column = np.ascontiguousarray(sites[start : start + step].T)
            rows, species = self._holding(by_column)
            evidence = tally(by_column, self.site_columns, self.site_weights, self.site_offsets)
            logits = np.add(evidence.T, self.prior, order="C")
            pairs.append([rows + start, species])
            if among is not None:
                offered = _offered(among[start : start + step], len(self.prior))
                logits[~offered] = -np.inf
                rows, species = (each[offered[rows, species]] for each in (rows, species))
            scores.append(_ranked(logits, rows, species))
        return Scores.joined(scores), np.hstack(pairs)

    def _holding(self, by_column: Bases) -> tuple[Array, Array]:
        failures = tally(by_column, self.literal_columns, ~self.literal_accepts, self.literal_offsets)
        clauses, rows = np.divmod(np.flatnonzero(failures == 0), by_column.shape[1])
        species = np.searchsorted(self.clause_offsets, clauses, "right") - 1
        return np.divmod(np.unique(rows * len(self.prior) + species), len(self.prior))


def _offered(labels: Array, species: int) -> Array:
    """`[row, species]`: those among each row's labels, or all if none of its labels is a species."""
    offered = np.zeros((len(labels), species + 1), np.bool_)
    np.put_along_axis(offered, np.minimum(labels, species), True, axis=1)
    return np.asarray(offered[:, :-1] | ~offered[:, :-1].any(axis=1, keepdims=True))


def _ranked(logits: Array, rows: Array, species: Array) -> Scores:
    holding = logits[rows, species] + HOLDING
    ceiling = np.full(len(logits), np.inf, np.float32)
    np.minimum.at(ceiling, rows, holding - 0.1)
    np.minimum(logits, ceiling[:, None], out=logits)
    logits[rows, species] = holding
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -80))
    return Scores.from_dense(odds / odds.sum(axis=1, keepdims=True))


def _offsets(lengths: list[int]) -> Array:
    return np.cumsum([0, *lengths], dtype=np.int64)
