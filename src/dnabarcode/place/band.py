"""The affine-gap dynamic programme in a band, a vector of cells at a time."""

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.lanes import LANES, larger, largest, load, plus, ramp, running_max, store, within
from dnabarcode.sequences import MISSING

MATCH, MISMATCH, GAP_OPEN, GAP_EXTEND = 2, -3, -5, -2
CLIP = -14
"""The cost of leaving an end unaligned."""
_NEVER = -(1 << 28)


@kernel
def pair_score(a: int, b: int) -> int:
    return 0 if (a | b) >= MISSING else MATCH if a == b else MISMATCH


@kernel
def row_size(width: int) -> int:
    """Whole vectors, and a cell on each side."""
    return -(-width // LANES) * LANES + 2


@kernel
def fill_band(read: Bases, reference: Bases, lowest: int, width: int, cells: Array) -> tuple[int, int]:
    """`cells[i, c]` is the best score that ends with `i` bases of the read and `i + lowest + c - 1` of the reference.

    An alignment starts at 0 on an edge of the matrix, and at `CLIP` elsewhere. Returns the cell where the best ends.
    """
    size = cells.shape[1]
    first_row, last_row = max(0, -lowest - width + 1), min(len(read), len(reference) - lowest)
    pairs = _pair_scores(reference, first_row + lowest - 1, last_row - first_row + size)
    flat, inserting, stride = cells.ravel(), np.full(size, _NEVER, np.int32), len(pairs) // (MISSING + 1)
    for c in range(size):
        cells[first_row, c] = 0 if (first_row == 0 or first_row + lowest + c == 1) and c < width + 2 else _NEVER
    best, best_cell, best_row, best_column = _NEVER, 0, 0, 0
    for i in range(first_row + 1, last_row + 1):
        start, stop = max(1, 2 - i - lowest), min(width, len(reference) - i - lowest + 1) + 1
        row, above, pair = i * size, (i - 1) * size, read[i - 1] * stride + i - first_row - 1
        flat[row] = flat[row + size - 1] = deleting = top = _NEVER
        for c in range(1, size - 1, LANES):
            inserted = plus(larger(load(inserting, c + 1), plus(load(flat, above + c + 1), GAP_OPEN)), GAP_EXTEND)
            scores = larger(larger(plus(load(flat, above + c), load(pairs, pair + c)), inserted), CLIP)
            scores = within(start - c, stop - c, scores, _NEVER)
            # Less the cost of extending a gap from the first lane, the best place to open one is a running maximum.
            opened = larger(running_max(plus(scores, ramp(-GAP_EXTEND))), deleting)
            deleted = plus(opened, plus(ramp(GAP_EXTEND), GAP_OPEN))
            store(inserting, c, within(start - c, stop - c, inserted, _NEVER))
            store(flat, row + c, within(start - c, stop - c, larger(scores, deleted), _NEVER))
            deleting, top = largest(opened) + LANES * GAP_EXTEND, max(top, largest(scores))
        if i + lowest <= 1:
            flat[row + 1 - i - lowest] = 0
        score = top + (0 if i == len(read) else CLIP)
        if i + lowest + stop - 2 == len(reference) and flat[row + stop - 1] >= score:
            score = top = flat[row + stop - 1]
        if score >= best:
            best, best_cell, best_row, best_column = score, top, i, stop - 1
    while best_column and cells[best_row, best_column] != best_cell:
        best_column -= 1
    return best_row, best_column


@kernel
def _pair_scores(reference: Bases, start: int, length: int) -> Array:
    """For each code in turn, its scores along a stretch of the reference, which may overhang either end."""
    pairs, inside = np.zeros((MISSING + 1, length), np.int8), reference[max(start, 0) : start + length]
    for base in range(MISSING):
        scores = pairs[base, max(-start, 0) :]
        for j in range(len(inside)):
            scores[j] = pair_score(base, inside[j])
    return pairs.ravel()
