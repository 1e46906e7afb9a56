"""CP-SAT, run so that the answer is the same on any machine, and the reduction that its models share."""

import numpy as np
from ortools.sat.python import cp_model

from dnabarcode.api import Array


def solve(model: cp_model.CpModel, variables: list[cp_model.IntVar], limit: float) -> tuple[Array | None, bool]:
    """The values of the best solution found, if any, and whether the search was complete.

    The limit counts the solver's own work, in units of about a second, and never the clock.
    """
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_deterministic_time = limit
    solver.parameters.catch_sigint_signal = False
    # The models arrive reduced, and are so small that presolving them again costs more than solving them.
    solver.parameters.cp_model_presolve = False
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.linearization_level = 2
    status = solver.solve(model)
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    values = np.array([solver.value(variable) for variable in variables]) if found else None
    return values, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)


def minimal_rows(matrix: Array, most: int | None = None) -> Array:
    """Of a matrix of covering constraints, the rows that hold no other row, the sparsest `most` first.

    What covers a row covers each of its supersets as often, so those constrain nothing.
    """
    bits = np.packbits(matrix, axis=1)
    left, kept = np.argsort(matrix.sum(axis=1), kind="stable"), list[int]()
    while len(left) and len(kept) != most:
        kept.append(left[0])
        left = left[(bits[left[0]] & ~bits[left]).any(axis=1)]
    return np.asarray(matrix[kept])
