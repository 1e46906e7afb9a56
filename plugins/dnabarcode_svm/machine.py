"""A trained one-against-one machine, as plain arrays."""

from typing import NamedTuple

import numpy as np

from dnabarcode.api import Array, kernel

SHARPNESS = 8.0
"""Turns margins, which are about 1 for a clear case, into logits. The core then calibrates them."""


class Machine(NamedTuple):
    """In LibSVM's layout: the support vectors of species `s` are `starts[s]` to `starts[s + 1]`."""

    starts: Array
    coefficients: Array
    """`[vector, rival]`, where the rivals are the other species in order."""
    intercepts: Array
    """For each pair of species: (0, 1), (0, 2), ... (1, 2), ..."""

    def margins(self, similarities: Array) -> Array:
        """`[read, species]`, from the kernel's value at each support vector: each species' worst margin in its duels.

        A species that wins them all, as one nearly always does, is also the winner of LibSVM's vote.
        """
        return _worst_margins(np.ascontiguousarray(similarities), *self)

    def probabilities(self, similarities: Array) -> Array:
        margins = self.margins(similarities)
        odds = np.exp(SHARPNESS * (margins - margins.max(axis=1, keepdims=True)))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@kernel
def _worst_margins(similarities: Array, starts: Array, coefficients: Array, intercepts: Array) -> Array:
    species = len(starts) - 1
    margins = np.full((len(similarities), species), 1e9)
    pulls = np.empty((species, species - 1))
    for read in range(len(similarities)):
        pulls.fill(0)
        for own in range(species):
            for vector in range(starts[own], starts[own + 1]):
                for rival in range(species - 1):
                    pulls[own, rival] += similarities[read, vector] * coefficients[vector, rival]
        pair = 0
        for first in range(species):
            for second in range(first + 1, species):
                margin = pulls[first, second - 1] + pulls[second, first] + intercepts[pair]
                margins[read, first] = min(margins[read, first], margin)
                margins[read, second] = min(margins[read, second], -margin)
                pair += 1
    return margins
