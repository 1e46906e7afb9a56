"""Published primers at the ends of a read, known by their sequences.

One that differs from the template in a base or two cannot be told from divergence in any other way.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.ends import LEAST_INSERT, LONGEST_TAG
from dnabarcode.sequences import MISSING, Sequences

SPACER = 3
"""The bases that may come before a primer if the other end has none. Farther in, it may be the template's own site."""
STUMP = 14
"""The inner bases that show a second primer, in a read that stops before its outer ones."""

_IUPAC = "-ACMGRSVTWYHKDBN"
"""Each code is at the place whose bits, lowest first, say whether it allows A, C, G and T."""
_WIDTH = 32


def published() -> list[str]:
    table = (files("dnabarcode.place") / "primers.tsv").read_text(encoding="utf-8")
    return [line.split("\t")[2] for line in table.splitlines() if not line.startswith("#")]


@cache
def _allowed(last: int) -> Array:
    """`[primer, place]`: the bases allowed at the last places of each primer, and 0 beyond them."""
    padded = (primer[-last:].ljust(_WIDTH, "-") for primer in published())
    return np.array([[_IUPAC.index(code) for code in primer] for primer in padded], np.uint8)


def published_ends(reads: Sequences) -> Array:
    """`[read, 2]`: the bases to cut from the start and from the end, for a primer and any tag outside it."""
    return _published_ends(reads.bases, reads.offsets, _allowed(_WIDTH), _allowed(STUMP))


@kernel
def _published_ends(bases: Bases, offsets: Array, primers: Array, stumps: Array) -> Array:
    ends, fits = np.zeros((len(offsets) - 1, 2), np.int64), np.zeros(len(_IUPAC), np.int64)
    for number in range(len(ends)):
        read = bases[offsets[number] : offsets[number + 1]]
        left_tag, left = _outermost(read, 0, primers, fits)
        right_tag, right = _outermost(read[::-1], 3, primers, fits)
        if not (left and right):
            if left and left_tag <= SPACER:
                right = _outermost(read[::-1], 3, stumps, fits)[1]
            elif right and right_tag <= SPACER:
                left = _outermost(read, 0, stumps, fits)[1]
            else:
                continue
        if len(read) - left - right >= LEAST_INSERT:
            ends[number, 0], ends[number, 1] = left, right
    return ends


@kernel
def _outermost(read: Bases, flip: int, primers: Array, fits: Array) -> tuple[int, int]:
    """Where the first primer with at most one error starts and stops, or 0 and 0. A `flip` of 3 complements each base.

    A bit stands for each place in the read, so that a primer is tried after every length of tag at once.
    """
    fits[:] = 0
    for i in range(min(len(read), LONGEST_TAG + _WIDTH)):
        if read[i] < MISSING:
            fits[1 << (read[i] ^ flip)] |= 1 << i
    for code in range(1, len(fits)):
        fits[code] = fits[code & -code] | fits[code & code - 1]
    start = stop = 0
    for primer in primers:
        exact = close = (2 << LONGEST_TAG) - 1
        length = 0
        while close and primer[length]:
            fit = fits[primer[length]] >> length
            exact, close = exact & fit, exact | close & fit
            length += 1
        if close:
            tag = int(np.log2(close & -close))
            if not stop or (tag, stop) < (start, tag + length):
                start, stop = tag, tag + length
    return start, stop
