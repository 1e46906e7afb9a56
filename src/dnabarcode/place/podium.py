"""The best few of many, with their merits, for kernels."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.kernels import kernel


@kernel
def podium(places: int) -> tuple[Array, Array]:
    return np.full(places, -1, np.int64), np.zeros(places)


@kernel
def enter(winners: Array, merits: Array, entrant: int | np.int64, merit: float) -> None:
    """Insert into a list kept best first, if the entrant beats its last."""
    place = len(winners)
    while place > 0 and merit > merits[place - 1]:
        place -= 1
        if place + 1 < len(winners):
            winners[place + 1], merits[place + 1] = winners[place], merits[place]
        winners[place], merits[place] = entrant, merit
