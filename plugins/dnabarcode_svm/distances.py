"""Squared distances between pictures, exact whatever the batch and the threads."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.api import Array, Encoder, Reads, batched_rows

LEVELS = 2**14
BLOCK = 256


@dataclass(frozen=True)
class Points:
    """Pictures rounded to whole multiples of `step`. Sums of their products are exact in any order."""

    values: Array
    """int16 `[read, cell]`."""
    step: float

    @classmethod
    def of(cls, encoder: Encoder, reads: Reads, step: float | None = None) -> Self:
        parts = [reads.take(rows) for rows in batched_rows(len(reads), BLOCK)]
        step = step or max(float(np.abs(encoder.encode(part)).max()) for part in parts) / LEVELS or 1.0
        rounded = (np.rint(encoder.encode(part) / step).clip(-(2**15), 2**15 - 1).astype(np.int16) for part in parts)
        return cls(np.concatenate(list(rounded)).reshape(len(reads), -1), step)


class Distances:
    """From any points to these. Cells that are 0 in all of these, as most are, need no product."""

    def __init__(self, cells: Array, values: Array) -> None:
        self.cells, self.values = cells, values
        self.norms = _norms(values)

    @classmethod
    def to(cls, points: Array) -> Self:
        cells = np.flatnonzero(points.any(axis=0))
        return cls(cells, points.take(cells, axis=1))

    def __call__(self, points: Array) -> Array:
        """float64 `[point, own point]`."""
        theirs = points.take(self.cells, axis=1).astype(np.float64)
        blocks = np.split(self.values, range(BLOCK, len(self.values), BLOCK))
        products = np.hstack([theirs @ block.astype(np.float64).T for block in blocks])
        return np.asarray(_norms(points)[:, None] + self.norms - 2 * products)


def _norms(points: Array) -> Array:
    return np.asarray(np.einsum("pc,pc->p", points, points, dtype=np.int64), np.float64)
