"""The paper's site selection on OR-Tools: choose beta sites so that the least power of any row, alpha, is largest."""

import numpy as np
from ortools.linear_solver.python import model_builder
from ortools.sat.python import cp_model

from dnabarcode.api import Array
from dnabarcode_blog.solver import solve
from dnabarcode_blog.states import distinct_rows


def relaxation_bound(d: Array, beta: int) -> int:
    """No choice of whole sites beats the linear relaxation, rounded down."""
    merged, _, sizes = _merged_sites(d)
    model = model_builder.Model()  # type: ignore[no-untyped-call]
    taken = [model.new_num_var(0, int(size)) for size in sizes]
    alpha = model.new_num_var(0, beta)
    for row in merged:
        model.add(model_builder.LinearExpr.sum([taken[kind] for kind in np.flatnonzero(row)]) >= alpha)
    model.add(model_builder.LinearExpr.sum(taken) <= beta)
    model.maximize(alpha)
    solver = model_builder.Solver("glop")
    return int(solver.objective_value + 1e-4) if solver.solve(model) == model_builder.SolveStatus.OPTIMAL else beta


def reach(d: Array, beta: int, alpha: int, start: Array, limit: float) -> tuple[Array | None, bool]:
    """Beta sites that give every row a power of alpha, sought from `start`; or None, and whether there are none."""
    merged, kind_of, sizes = _merged_sites(d)
    model = cp_model.CpModel()
    taken = [model.new_int_var(0, min(int(size), beta), "") for size in sizes]
    for row in merged:
        model.add(cp_model.LinearExpr.sum([taken[kind] for kind in np.flatnonzero(row)]) >= alpha)
    model.add(cp_model.LinearExpr.sum(taken) == beta)
    for variable, count in zip(taken, np.bincount(kind_of[start], minlength=len(sizes)).tolist(), strict=True):
        model.add_hint(variable, count)
    counts, complete = solve(model, taken, limit)
    if counts is None:
        return None, complete
    return np.concatenate([np.flatnonzero(kind_of == kind)[: counts[kind]] for kind in np.flatnonzero(counts)]), True


def _merged_sites(d: Array) -> tuple[Array, Array, Array]:
    """Sites with equal columns are one integer variable: the distinct columns, each site's, and how many share each."""
    first, kind_of = distinct_rows(d.T)
    return d[:, first], kind_of, np.bincount(kind_of)
