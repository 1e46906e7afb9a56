"""The fewest literals that exclude every rival: a set cover, on a matrix `excludes[rival, literal]`."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from ortools.sat.python import cp_model

from dnabarcode.api import Array
from dnabarcode_blog.solver import minimal_rows, solve
from dnabarcode_blog.states import distinct_rows

WIDTH = 200
"""The partial covers that the beam search keeps at each length."""
BATCH = 60
ROUNDS = 12
LIMIT = 0.3


def shortest_cover(excludes: Array, risk: Callable[[Array], Array], spare: int = 0) -> tuple[Array, bool]:
    """The least risky cover found with at most `spare` literals more than the fewest, and whether those are proven.

    Every rival must be excluded by some literal. `risk` judges covers, given as `[cover, literal number]`.
    """
    first = distinct_rows(bits := np.packbits(excludes, axis=1))[0]
    excludes = excludes[first[np.argsort(np.bitwise_count(bits[first]).sum(axis=1), kind="stable")]]
    found = list(islice((covers for covers in _beam(excludes) if len(covers)), spare + 1))
    shortest, proven = _shortened(excludes, found[0][0])
    found = [shortest[None], *(covers for covers in found if covers.shape[1] <= len(shortest) + spare)]
    risks = [risk(covers) for covers in found]
    best = int(np.argmin([each.min() for each in risks]))
    return found[best][risks[best].argmin()], proven


def _shortened(excludes: Array, cover: Array) -> tuple[Array, bool]:
    """Have CP-SAT find a shorter cover or prove that there is none, adding rivals to its model as they are needed."""
    if len(cover) <= 2 + (excludes[0].sum() <= WIDTH):  # The beam has seen every shorter cover.
        return cover, True
    rows = minimal_rows(excludes, BATCH)
    for _ in range(ROUNDS):
        model = cp_model.CpModel()
        chosen = [model.new_bool_var("") for _ in range(excludes.shape[1])]
        for row in rows:
            model.add_bool_or([chosen[literal] for literal in np.flatnonzero(row)])
        model.add(cp_model.LinearExpr.sum(chosen) < len(cover))
        model.minimize(cp_model.LinearExpr.sum(chosen))
        values, complete = solve(model, chosen, LIMIT)
        if values is None:
            return cover, complete
        if not len(missed := excludes[~excludes[:, values > 0].any(axis=1)]):
            return np.flatnonzero(values), complete
        rows = np.vstack([rows, minimal_rows(missed, BATCH)])
    return cover, False


def _beam(excludes: Array) -> Iterator[Array]:
    """Covers of one literal, then of two, and so on. A partial cover grows by each way to exclude its hardest rival."""
    passed = _words(~excludes.T)
    partial, left = np.zeros((1, 0), np.int64), _words(np.ones((1, len(excludes)), np.bool_))
    while True:
        rivals = np.unpackbits(left.view(np.uint8), axis=1).view(np.bool_)
        ways = excludes[rivals.argmax(axis=1)] | ~rivals.any(axis=1, keepdims=True)
        np.put_along_axis(ways, partial, False, axis=1)
        parent, literal = np.nonzero(ways)
        if not len(parent):
            return
        partial = np.sort(np.column_stack([partial[parent], literal]), axis=1)
        new = distinct_rows(partial.astype(">i4"))[0]
        partial, left = partial[new], left[parent[new]] & passed[literal[new]]
        remaining = np.bitwise_count(left).sum(axis=1)
        yield partial[remaining == 0]
        best = np.argsort(remaining, kind="stable")[:WIDTH]
        partial, left = partial[best], left[best]


def _words(bits: Array) -> Array:
    """Each row packed into 64-bit words."""
    packed = np.packbits(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64))), axis=1)
    return np.ascontiguousarray(packed).view(np.uint64)
