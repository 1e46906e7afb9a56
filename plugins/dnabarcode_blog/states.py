"""Counting and comparing the states of aligned sequences."""

import numpy as np

from dnabarcode.api import LETTERS, MISSING, Array, Bases, kernel

STATES = len(LETTERS)
OBSERVED = np.arange(STATES) != MISSING


def count_states(sites: Bases, copies: Array) -> Array:
    """`[column, state]`: how many specimens show each state. Missing data is not counted."""
    counts = np.zeros((sites.shape[1], STATES))
    _count(sites, copies.astype(np.float64), counts)
    return np.asarray(counts * OBSERVED)


def shares(counts: Array) -> Array:
    """Counts as shares of their last axis, and zeros where there is nothing."""
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-12))


def differences(first: Bases, second: Bases) -> Array:
    """Where both states are observed, and are not the same."""
    return np.asarray((first != second) & (first != MISSING) & (second != MISSING))


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """One index for each distinct row, and the number among these of every row. Far quicker than `axis=0`."""
    keys = np.ascontiguousarray(matrix).view(f"V{matrix.shape[1] * matrix.itemsize}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse


def tally(by_column: Bases, columns: Array, tables: Array, offsets: Array | None = None) -> Array:
    """`[group, sequence]`: the sum of `tables[i, state at columns[i]]` over each group's span of `offsets`.

    Without offsets there is one group. Formulas, evidence and discriminating power are all sums of this kind.
    """
    offsets = np.array([0, len(columns)]) if offsets is None else offsets
    sums = np.zeros((len(offsets) - 1, by_column.shape[1]), np.float32)
    _tally(by_column, columns.astype(np.int64), np.ascontiguousarray(tables, np.float32), offsets, sums)
    return sums


def compatible(sites: Bases, rows: Array, columns: Array, patterns: Bases) -> Array:
    """Those of the rows that, at each of these columns, show no difference from at least one of the patterns."""
    states = patterns[:, columns]
    telling = (states != MISSING).all(axis=0)
    allowed = np.tile(~OBSERVED, (telling.sum(), 1))
    allowed[np.arange(len(allowed)), states[:, telling]] = True
    kept = np.ones(len(rows), np.bool_)
    _strike(sites, rows, columns[telling], allowed, kept)
    return np.asarray(rows[kept])


@kernel
def _count(sites: Bases, copies: Array, counts: Array) -> None:
    for row in range(len(sites)):
        for column in range(sites.shape[1]):
            counts[column, sites[row, column]] += copies[row]


@kernel
def _tally(by_column: Bases, columns: Array, tables: Array, offsets: Array, sums: Array) -> None:
    for group in range(len(sums)):
        total = sums[group]
        for i in range(offsets[group], offsets[group + 1]):
            table, states = tables[i], by_column[columns[i]]
            for sequence in range(len(states)):
                total[sequence] += table[states[sequence]]


@kernel
def _strike(sites: Bases, rows: Array, columns: Array, allowed: Array, kept: Array) -> None:
    for number, row in enumerate(rows):
        for i, column in enumerate(columns):
            if not allowed[i, sites[row, column]]:
                kept[number] = False
                break
