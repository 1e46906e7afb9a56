"""The frequency chaos-game representation, in colour."""

from functools import cache

import numpy as np

from dnabarcode.api import MISSING, Array, Bases, Encoder, Reads, kernel

# For A, C, G and T: red, green, blue and yellow; and the corner of the square, as (row, column) from the top left.
_COLOURS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]])
_CORNERS = np.array([[1, 0], [0, 0], [0, 1], [1, 1]])


class ChaosGame(Encoder):
    needs_columns = False

    def encode(self, reads: Reads, member: int = 0) -> Array:
        k = self.options.k
        pictures = np.zeros((len(reads), 4**k, 3), np.float32)
        _paint(reads.sequences.bases, reads.sequences.offsets, k, *_palette(k), pictures)
        return pictures.reshape(len(reads), 2**k, 2**k, 3)


@cache
def _palette(k: int) -> tuple[Array, Array]:
    """The cell and the colour of each word. Each base halves the way to its corner, so the last one weighs most."""
    bases = np.indices((4,) * k).reshape(k, -1).T
    row, column = (_CORNERS[bases] << np.arange(k)[:, None]).sum(axis=1).T
    return row << k | column, _COLOURS[bases].mean(axis=1, dtype=np.float32)


@kernel
def _paint(bases: Bases, offsets: Array, k: int, cells: Array, colours: Array, pictures: Array) -> None:
    """Add the colour of each word without missing data to its cell, then scale the brightest value to 1."""
    for read in range(len(pictures)):
        picture = pictures[read]
        word = known = 0
        brightest = np.float32(0)
        for base in bases[offsets[read] : offsets[read + 1]]:
            word = (word << 2 | base & 3) & (len(cells) - 1)
            known = known + 1 if base < MISSING else 0
            if known >= k:
                for channel in range(3):
                    picture[cells[word], channel] += colours[word, channel]
                    brightest = max(brightest, picture[cells[word], channel])
        if brightest:
            values = picture.reshape(-1)
            for index in range(len(values)):
                values[index] /= brightest
