"""The dense layer on distinct contexts, and its gradients.

An *entry* is one context at one site. The entries of site `s` are `starts[s]` to `starts[s + 1]`, and entry `e` has the
features `features[row_of[e]]`. Dropout is drawn from `seed` and the entry's number, so that no mask is ever stored.
"""

import numpy as np

from dnabarcode.api import MISSING, Array, Bases, float_kernel, kernel

RADIX = 6
OUTSIDE = 5
"""A context is a number in base 6, first base last: A, C, G, T, missing data, and this digit beyond the ends."""


@kernel
def find_entries(
    bases: Bases, sites: int, stride: int, before: int, width: int, shared: bool
) -> tuple[Array, Array, Array]:
    """From `[column, read]` bases: each entry's context, `starts`, and the `[site, read]` entry numbers.

    Reads with the same context at a site have the same entry if `shared`, and otherwise one each.
    """
    columns, reads = bases.shape
    contexts = np.empty(sites * reads, np.int64)
    starts = np.zeros(sites + 1, np.int64)
    entry_of = np.empty((sites, reads), np.int64)
    context = np.empty(reads, np.int64)
    slots = 4
    while slots < 4 * reads:
        slots *= 2
    seen = np.full(slots, -1, np.int64)  # A hash table, in which the entries of earlier sites count as empty slots.
    entries = 0
    for site in range(sites):
        context.fill(0)
        for column in range(site * stride - before + width - 1, site * stride - before - 1, -1):
            inside = 0 <= column < columns
            for read in range(reads):
                context[read] = context[read] * RADIX + (min(bases[column, read], MISSING) if inside else OUTSIDE)
        for read in range(reads):
            slot = (context[read] * 0x2545F4914F6CDD1D >> 32) & (slots - 1)
            while shared and seen[slot] >= starts[site] and contexts[seen[slot]] != context[read]:
                slot = (slot + 1) & (slots - 1)
            if not shared or seen[slot] < starts[site]:
                seen[slot] = entries
                contexts[entries] = context[read]
                entries += 1
            entry_of[site, read] = seen[slot]
        starts[site + 1] = entries
    return contexts[:entries], starts, entry_of


@kernel
def add_rows(target: Array, into: Array, source: Array, taken: Array) -> None:
    """`target[into[i]] += source[taken[i]]` for each `i`, in order."""
    for index in range(len(into)):
        to, of = np.uint64(into[index]), np.uint64(taken[index])  # Unsigned, an index needs no test for wrapping round.
        for column in range(target.shape[1]):
            target[to, column] += source[of, column]


@float_kernel
def drop(source: Array, target: Array, entry: int, seed: int, rate: float) -> None:
    """Copy one entry's row through its dropout mask, which is a hash of each feature's number."""
    first, threshold, scale = np.uint32(seed + entry * len(source)), np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    for feature in range(len(source)):
        noise = np.uint32(np.uint32(first + np.uint32(feature)) * np.uint32(0x9E3779B1))
        noise = np.uint32(np.uint32(noise ^ noise >> np.uint32(15)) * np.uint32(0x85EBCA77))
        noise = np.uint32(np.uint32(noise ^ noise >> np.uint32(13)) * np.uint32(0xC2B2AE3D))
        target[feature] = source[feature] * (scale if noise >= threshold else np.float32(0))


@float_kernel
def project(features: Array, row_of: Array, starts: Array, weight: Array, seed: int, rate: float) -> Array:
    """`[entry, unit]`: each entry's features times its site's weights. No entry's result depends on the others."""
    units, sites, width = weight.shape
    terms = np.empty((len(row_of), units), np.float32)
    row = np.empty(width, np.float32)
    last = units - 1
    for site in range(sites):
        for entry in range(starts[site], starts[site + 1]):
            drop(features[row_of[entry]], row, entry, seed, rate)
            for a in range(0, units, 4):  # Four sums at once hide the latency of each.
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                sum_a = sum_b = sum_c = sum_d = np.float32(0)
                for feature in range(width):
                    sum_a += row[feature] * weight[a, site, feature]
                    sum_b += row[feature] * weight[b, site, feature]
                    sum_c += row[feature] * weight[c, site, feature]
                    sum_d += row[feature] * weight[d, site, feature]
                terms[entry, d], terms[entry, c], terms[entry, b], terms[entry, a] = sum_d, sum_c, sum_b, sum_a
    return terms


@float_kernel
def _mix(target: Array, shares: Array, rows: Array) -> None:
    """`target = shares @ rows`, four rows at a time."""
    target.fill(0)
    count, zero = len(shares), np.float32(0)
    for a in range(0, count, 4):
        b, c, d = min(a + 1, count - 1), min(a + 2, count - 1), min(a + 3, count - 1)
        of_a, of_b = shares[a], shares[b] if b > a else zero
        of_c, of_d = shares[c] if c > b else zero, shares[d] if d > c else zero
        for at in range(len(target)):
            target[at] += of_a * rows[a, at] + of_b * rows[b, at] + of_c * rows[c, at] + of_d * rows[d, at]


@float_kernel
def project_back(
    features: Array, row_of: Array, starts: Array, weight: Array, seed: int, rate: float, slope: Array, of_weight: Array
) -> Array:
    """Given the gradient of `project`'s result, write that of the weights and return that of the features."""
    units, sites, width = weight.shape
    of_features = np.zeros(features.shape, np.float32)
    most = 0
    for site in range(sites):
        most = max(most, starts[site + 1] - starts[site])
    rows, slopes = np.empty((most, width), np.float32), np.empty((units, most), np.float32)
    tile, mixed, masked = np.empty((units, width), np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    for site in range(sites):
        first, count = starts[site], starts[site + 1] - starts[site]
        for unit in range(units):
            for feature in range(width):
                tile[unit, feature] = weight[unit, site, feature]
        for entry in range(first, first + count):
            _mix(mixed, slope[entry], tile)
            drop(mixed, masked, entry, seed, rate)
            total = of_features[row_of[entry]]
            for feature in range(width):
                total[feature] += masked[feature]
            drop(features[row_of[entry]], rows[entry - first], entry, seed, rate)
            for unit in range(units):
                slopes[unit, entry - first] = slope[entry, unit]
        for unit in range(units):
            _mix(of_weight[unit, site], slopes[unit, :count], rows)
    return of_features
