"""Comparing the bit sketches of two sequences' words."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from dnabarcode.arrays import Array
from dnabarcode.kernels import kernel

FULL = 0.8
"""A sketch this full, as a mitogenome's is among barcodes, says nothing."""


@kernel
def containment(shared: int, size: int, other: int, bits: int) -> float:
    """The share of the shorter sequence's words that the other has, less the bits that they share by chance."""
    chance = size * other / (bits + 1)
    return (shared - chance) / (min(size, other) - chance + 1)


@kernel
def shared_bits(a: Array, b: Array) -> int:
    total = 0
    for i in range(len(a)):
        total += np.int64(_popcount(a[i] & b[i]))  # type: ignore[assignment]
    return total


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(typing_context: Any, word: Any) -> Any:
    """The processor's own instruction, for which numba has no name."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
