"""Alignment across one long gap, as when the middle of a barcode was never read and was written as dashes."""

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import CLIPPED, SCORE, Workspace, align, lose_path
from dnabarcode.place.band import CLIP, pair_score
from dnabarcode.sequences import MISSING

LEAST_GAIN = 60
"""Of score. More than a primer gives, or the two of a dimer would pass for the ends of a barcode."""


@kernel
def align_across(read: Bases, reference: Bases, space: Workspace, counts: Array) -> None:
    """As `align`. But if it clips a piece that fits on a far diagonal, the gap is taken for missing data."""
    near, far = align(read, reference, space, counts)
    if near != far and counts[CLIPPED] > 0:
        one, other = _best_cut(read, reference, near, far), _best_cut(read, reference, far, near)
        score, cut, shift = one if one[0] >= other[0] else other
        if score > 0 and not _bridge(read, reference, cut, shift, space, counts):
            align(read, reference, space, counts)


@kernel
def _best_cut(read: Bases, reference: Bases, left: int, right: int) -> tuple[int, int, int]:
    """Of going from one diagonal to the other: the best score, the place in the reference, and the shift."""
    if not -len(read) < right - left < len(reference):
        return 0, 0, 0
    skipped = max(right - left, 0)
    lead = best = cut = total = 0
    for j in range(len(reference) - skipped):
        before, after = _score(read, j - left, reference[j]), _score(read, j + skipped - right, reference[j + skipped])
        lead, total = lead + before - after, total + after
        if lead > best:
            best, cut = lead, j + 1
    return total + best, cut, right - left


@kernel
def _score(read: Bases, i: int, base: int) -> int:
    return pair_score(read[i], base) if 0 <= i < len(read) else 0


@kernel
def _bridge(read: Bases, reference: Bases, cut: int, shift: int, space: Workspace, counts: Array) -> bool:
    """Align to the reference with the gap closed: less its own bases there, or with missing data for the read's.

    Overwrites the alignment, and says whether the new one is worth keeping.
    """
    closed = np.empty(len(reference) - shift, np.uint8)
    for j in range(len(closed)):
        closed[j] = reference[j] if j < cut else MISSING if j < cut - shift else reference[j + shift]
    score, positions = counts[SCORE], space.positions
    align(read, closed, space, counts)
    for i in range(len(read)):
        if positions[i] >= cut:
            positions[i] = positions[i] + shift if positions[i] >= cut - shift else -1
    counts[SCORE] += CLIP
    lose_path(counts)
    return bool(counts[SCORE] > score + LEAST_GAIN)
