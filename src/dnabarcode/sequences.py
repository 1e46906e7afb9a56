"""DNA as small integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.arrays import Array, Bases

LETTERS = "ACGTN-"
"""The letter of each code. A, C, G and T are 0 to 3, so the complement of base `b` is `3 - b`."""
MISSING = 4
"""An uncovered site, N or an ambiguity code: never a match, never a difference."""
GAP = 5
"""A deletion inside a placed sequence: a difference. It occurs only in alignment columns."""

_MEANINGS = dict(zip(b"ACGTUacgtu-", (0, 1, 2, 3, 3, 0, 1, 2, 3, 3, GAP), strict=True))
_CODES = bytes(_MEANINGS.get(byte, MISSING) for byte in range(256))
_COMPLEMENTS = bytes.maketrans(b"\0\1\2\3", b"\3\2\1\0")


def coded(text: bytes, *, keep_gaps: bool = False) -> bytes:
    """The codes of DNA or RNA in either case, less any white space."""
    return text.translate(_CODES, b" \t\r\n" if keep_gaps else b" \t\r\n-")


def reverse_complement(codes: bytes) -> bytes:
    return codes.translate(_COMPLEMENTS)[::-1]


@dataclass(frozen=True)
class Sequences:
    """Coded sequences of any lengths, end to end: number `i` is `bases[offsets[i]:offsets[i + 1]]`."""

    bases: Bases
    offsets: Array

    @classmethod
    def of(cls, codes: Sequence[bytes]) -> Self:
        offsets = np.zeros(len(codes) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, codes), np.int64, len(codes)), out=offsets[1:])
        return cls(np.frombuffer(bytearray().join(codes), np.uint8), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Bases:
        return self.bases[self.offsets[index] : self.offsets[index + 1]]

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def lengths_of(self, indices: Array) -> Array:
        """The lengths of some, without the cost of all the others. That of the index -1 is negative."""
        return np.asarray(self.offsets[indices + 1] - self.offsets[indices])

    def count(self, flags: Array) -> Array:
        """For each sequence, how many of its bases are flagged."""
        return np.diff(np.searchsorted(np.flatnonzero(flags), self.offsets))

    def take(self, indices: Array) -> Self:
        return self.of([self[index].tobytes() for index in indices])
