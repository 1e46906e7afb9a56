"""Names for the kinds of array that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bases = NDArray[np.uint8]
type Arrays = dict[str, Array]


def batched_rows(count: int, size: int) -> list[Array]:
    """The numbers below `count`, `size` at a time. There is always a batch, even if it is empty."""
    return np.split(np.arange(count), range(size, count, size))


def thinned(rows: Array, most: int) -> Array:
    """Evenly spaced rows, no more than `most`."""
    return rows[:: 1 + len(rows) // most]


def nest(prefix: str, arrays: Arrays) -> Arrays:
    """Put `arrays` under `prefix`, so that several sets can share one flat dictionary."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that `nest` put under `prefix`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
