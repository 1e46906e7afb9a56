"""The stretch of an alignment that tells most species apart: the best mini-barcode."""

from dataclasses import dataclass

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.library import Library
from dnabarcode.run.run import Run
from dnabarcode.sequences import LETTERS, MISSING


@dataclass(frozen=True)
class Window:
    """Columns count from 1. Shares are of specimens, in percent, with every species counting the same."""

    first: int
    last: int
    consensus: str
    resolved: Array
    """For the window at each column: the share that cover it, with a sequence that no other species has."""
    covered: Array
    """For the window at each column: the share that have no missing data in it."""


def best_window(library: Library, length: int, run: Run) -> Window:
    """For a library with at least `length` columns. Of equally good windows, the most variable wins."""
    data = library.training_set()
    columns = np.ascontiguousarray(data.reads.sites.T)
    weight = 100 * data.copies / library.sizes[data.species] / library.taxonomy.species
    # A window's fingerprint is the sum of a random number for each site's base, so it slides in one step.
    tokens = np.random.default_rng(0).integers(2**64, size=(len(columns), len(LETTERS)), dtype=np.uint64)
    fingerprints, missing = np.zeros(len(weight), np.uint64), np.zeros(len(weight), np.int64)
    resolved, covered = [], []
    with run.monitor.progress("Sliding the mini-barcode", len(columns)) as advance:
        for end, column in enumerate(columns):
            fingerprints += tokens[end, column]
            missing += column == MISSING
            if (start := end - length + 1) >= 0:
                whole = missing == 0
                resolved.append(weight[whole][_exclusive(fingerprints[whole], data.species[whole])].sum())
                covered.append(weight[whole].sum())
                fingerprints -= tokens[start, columns[start]]
                missing -= columns[start] == MISSING
            advance(1)

    shares = np.array([np.bincount(column, weight, len(LETTERS)) for column in columns])
    shares[:, MISSING] = 0
    variety = np.convolve(shares.sum(axis=1) ** 2 - (shares**2).sum(axis=1), np.ones(length), "valid")
    best = int(np.lexsort((-variety, -np.round(resolved, 6)))[0])
    consensus = "".join(LETTERS[row.argmax() if row.any() else MISSING] for row in shares[best : best + length])
    return Window(best + 1, best + length, consensus, np.array(resolved), np.array(covered))


def _exclusive(fingerprints: Array, species: Array) -> Array:
    """Whether each fingerprint is found in one species only."""
    distinct, kind = np.unique(fingerprints, return_inverse=True)
    owner = np.empty(len(distinct), species.dtype)
    owner[kind] = species
    return np.asarray(np.bincount(kind, owner[kind] != species)[kind] == 0)
