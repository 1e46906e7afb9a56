"""How far a read's hits lie from one another, judged by the words that their sketches share."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.kernels import kernel
from dnabarcode.place.index import WORD, Index
from dnabarcode.place.sketches import FULL, containment, shared_bits

LEAST_SHARED = 0.02
"""A smaller share of words, which is a distance of 30%, is lost in chance."""


def spacing(index: Index, haplotypes: Array) -> Array:
    """`[read, slot, slot]` distances between `haplotypes[read, slot]`.

    They are NaN on the diagonal, for an empty slot, and where a sketch is too full to tell.
    """
    distances = np.full((*haplotypes.shape, haplotypes.shape[1]), np.nan, np.float32)
    _fill(index, np.ascontiguousarray(haplotypes, np.int32), distances)
    return distances


@kernel
def _fill(index: Index, haplotypes: Array, distances: Array) -> None:
    bits = 64 * index.sketches.shape[1]
    for read in range(len(haplotypes)):
        for i, one in enumerate(haplotypes[read]):
            for j, other in enumerate(haplotypes[read, :i]):
                size, other_size = index.sketch_sizes[one], index.sketch_sizes[other]
                if min(one, other) >= 0 and max(size, other_size) <= FULL * bits:
                    share = containment(shared_bits(index.sketches[one], index.sketches[other]), size, other_size, bits)
                    distances[read, i, j] = distances[read, j, i] = 1 - max(share, LEAST_SHARED) ** (1 / WORD)
