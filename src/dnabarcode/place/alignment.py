"""Pairwise alignment with free end gaps, in which missing data counts for nothing.

Exact runs of bases give the diagonal. Most pairs of a coding marker need nothing more; the others get an
affine-gap dynamic programme in a band around their runs. An end that resembles nothing, such as an adapter, is
clipped.
"""

from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.band import CLIP, GAP_EXTEND, GAP_OPEN, MATCH, MISMATCH, fill_band, pair_score, row_size
from dnabarcode.sequences import MISSING

SEED = 8
TRUSTED_RUN = 13
REACH = 200
"""The longest shift of diagonal that the band follows."""
MARGIN = 7
LONG_GAP, SURE_RUN = 60, 24
"""An exact run this far off the diagonal, and this long, may lie beyond a gap that is too costly for the band."""

SCORE, MATCHES, MISMATCHES, TRANSITIONS, INDELS, GAPS, CLIPPED, PATH = range(8)
STEPS = 8
COUNTS = PATH + 2 + STEPS
"""After its counts, an alignment has its path: where it ends in the read and in the reference, then steps back.

A step is a run of pairs and then a gap, which is positive in the read, negative in the reference and 0 at the last.
"""


class Workspace(NamedTuple):
    seeds: Array
    """Where each word of `SEED` bases ends in the read, or 0."""
    votes: Array
    runs: Array
    cells: Array
    positions: Array
    """After `align`: the place in the reference of each base of the read, or -1."""


def workspace(longest_read: int, longest_reference: int) -> Workspace:
    return Workspace(
        np.zeros(4**SEED, np.int32),
        np.zeros(2 * longest_read + longest_reference + 1, np.int32),
        np.empty((longest_reference // SEED + 1, 2), np.int64),
        np.empty((longest_read + 2) * row_size(2 * (REACH + MARGIN) + 1), np.int32),
        np.empty(longest_read, np.int32),
    )


@kernel
def mark_seeds(read: Bases, space: Workspace, present: bool) -> None:
    """Enter a read's words before aligning it, and take them out after."""
    word = known = 0
    for i in range(len(read)):
        known = known + 1 if read[i] < MISSING else 0
        word = (word << 2 | read[i] & 3) & 4**SEED - 1
        if known >= SEED:
            space.seeds[word] = i if present else 0


@kernel
def align(read: Bases, reference: Bases, space: Workspace, counts: Array) -> tuple[int, int]:
    """Align a read whose seeds are marked. Fills `counts` and `space.positions`.

    Returns the main diagonal, and that of a sure run beyond a long gap, or else the main one again.
    """
    for i in range(COUNTS):
        counts[i] = 0
    diagonal, lowest, highest, far = _diagonals(read, reference, space)
    if lowest == highest and _ungapped(read, reference, diagonal, space.positions, counts):
        return diagonal, far
    for i in range(len(read)):
        space.positions[i] = -1
    if lowest <= highest:
        lowest, width = lowest - MARGIN, highest - lowest + 2 * MARGIN + 1
        size = row_size(width)
        cells = space.cells[: (len(read) + 1) * size].reshape((len(read) + 1, size))
        row, column = fill_band(read, reference, lowest, width, cells)
        _trace(read, reference, lowest, cells, row, column, space.positions, counts)
    return diagonal, far


@kernel
def _diagonals(read: Bases, reference: Bases, space: Workspace) -> tuple[int, int, int, int]:
    """The diagonal (reference place minus read place) with most bases in exact runs, a band of runs, and a far one."""
    seeds, votes, runs = space.seeds, space.votes, space.runs
    found = best = word = known = j = 0
    while j < len(reference):
        base = reference[np.uint64(j)]
        known = known + 1 if base < MISSING else 0
        word = (word << 2 | base & 3) & 4**SEED - 1
        i = seeds[np.uint64(word)]
        j += 1
        if i and known >= SEED:
            more, room = 0, min(len(read) - i - 1, len(reference) - j)
            while more < room and read[np.uint64(i + 1 + more)] == reference[np.uint64(j + more)] < MISSING:
                more += 1
            shifted = j - 1 - i + len(read)
            runs[found, 0], runs[found, 1] = shifted, SEED + more
            votes[shifted] += SEED + more
            best = shifted if votes[shifted] > votes[best] else best
            found, known, j = found + 1, 0, j + more
    lowest, highest = (best, best) if found else (1, 0)
    far, longest = best, SURE_RUN - 1
    for run in range(found):
        shifted, length = runs[run, 0], runs[run, 1]
        votes[shifted] = 0
        # A far diagonal takes a longer run to pay for its gap.
        if length >= TRUSTED_RUN + abs(shifted - best) // 3 and abs(shifted - best) <= REACH:
            lowest, highest = min(lowest, shifted), max(highest, shifted)
        if length > longest and abs(shifted - best) >= LONG_GAP:
            far, longest = shifted, length
    return best - len(read), lowest - len(read), highest - len(read), far - len(read)


@kernel
def _ungapped(read: Bases, reference: Bases, diagonal: int, positions: Array, counts: Array) -> bool:
    """Take the diagonal as it is, unless some stretch is so much worse than the rest that it hints at a gap."""
    start, stop = max(0, -diagonal), min(len(read), len(reference) - diagonal)
    ours, theirs = read[start:stop], reference[start + diagonal : stop + diagonal]
    known = matches = transitions = 0
    for i in range(len(ours)):
        known += (ours[i] | theirs[i]) < MISSING
        matches += (ours[i] == theirs[i]) & (ours[i] < MISSING)
        transitions += ours[i] ^ theirs[i] == 2
    mismatches = known - matches
    if mismatches > 2:
        slump = worst = 0
        for i in range(len(ours)):
            slump = min(slump + pair_score(ours[i], theirs[i]), 0)
            worst = min(worst, slump)
        if worst < max(GAP_OPEN + GAP_EXTEND - 80 * mismatches // known, 2 * CLIP):
            return False
    for i in range(len(read)):
        positions[i] = i + diagonal if start <= i < stop else -1
    counts[MATCHES], counts[MISMATCHES], counts[TRANSITIONS] = matches, mismatches, transitions
    counts[SCORE] = MATCH * matches + MISMATCH * mismatches
    counts[PATH], counts[PATH + 1], counts[PATH + 2] = stop, stop + diagonal, _step(stop - start, 0)
    return True


@kernel
def _trace(
    read: Bases, reference: Bases, lowest: int, cells: Array, i: int, c: int, positions: Array, counts: Array
) -> None:
    """Walk back from a cell. Pairs are tried before gaps, so that a gap always lies as far left as it can."""
    j = i + lowest + c - 1
    counts[CLIPPED] = min(len(read) - i, len(reference) - j)
    counts[PATH], counts[PATH + 1], run = i, j, 0
    while i > 0 and j > 0 and cells[i, c] > CLIP:
        pair = pair_score(read[i - 1], reference[j - 1])
        if cells[i, c] == cells[i - 1, c] + pair:
            i, j, run = i - 1, j - 1, run + 1
            positions[i] = j
            counts[MATCHES] += pair == MATCH
            counts[MISMATCHES] += pair == MISMATCH
            counts[TRANSITIONS] += read[i] ^ reference[j] == 2
            counts[SCORE] += pair
            continue
        for length in range(1, cells.shape[1]):
            before = cells[i, c] - GAP_OPEN - GAP_EXTEND * length
            if length < c and cells[i, c - length] == before:
                c, j, gap = c - length, j - length, length
                break
            if length <= i and c + length < cells.shape[1] and cells[i - length, c + length] == before:
                i, c, gap = i - length, c + length, -length
                break
        counts[PATH + 2 + min(counts[INDELS], STEPS - 1)], run = _step(run, gap), 0
        counts[INDELS] += 1
        counts[GAPS] += length
        counts[SCORE] += GAP_OPEN + GAP_EXTEND * length
    counts[CLIPPED] += min(i, j)
    if counts[INDELS] < STEPS:
        counts[PATH + 2 + counts[INDELS]] = _step(run, 0)


@kernel
def _step(run: int, gap: int) -> int:
    return run * 1024 + gap + 512


@kernel
def lose_path(counts: Array) -> None:
    """Make `retrace` give up on an alignment."""
    for step in range(PATH + 2, COUNTS):
        counts[step] = _step(0, 1)


@kernel
def retrace(path: Array, positions: Array) -> bool:
    """Give a read the positions that `align` did, unless the alignment has more steps than a path can hold."""
    for i in range(len(positions)):
        positions[i] = -1
    i, j = path[0], path[1]
    for step in path[2:]:
        run, gap = step // 1024, step % 1024 - 512
        i, j = i - run, j - run
        for k in range(run):
            positions[np.uint64(i + k)] = j + k
        if not gap:
            return True
        i, j = i + min(gap, 0), j - max(gap, 0)
    return False
