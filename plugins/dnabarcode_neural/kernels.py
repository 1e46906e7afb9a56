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


@kernel
def draw_mask(mask: Array, entry: int, seed: int, rate: float) -> None:
    """One entry's dropout mask, from a hash of each feature's number."""
    first, threshold, scale = np.uint32(seed + entry * len(mask)), np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    # numba widens integers to 64 bits. Going through memory keeps the vector instructions at 32, and twice as fast.
    noise = mask.view(np.uint32)
    for at in range(len(mask)):
        noise[at] = (first + np.uint32(at)) * np.uint32(0x9E3779B1)
    for at in range(len(mask)):
        noise[at] = (noise[at] ^ noise[at] >> np.uint32(15)) * np.uint32(0x85EBCA77)
    for at in range(len(mask)):
        mixed = np.uint32((noise[at] ^ noise[at] >> np.uint32(13)) * np.uint32(0xC2B2AE3D))
        mask[at] = scale if mixed >= threshold else np.float32(0)


@float_kernel
def project(features: Array, row_of: Array, starts: Array, weight: Array, seed: int, rate: float) -> Array:
    """`[entry, unit]`: each entry's features times its site's weights. No entry's result depends on the others."""
    units, sites, width = weight.shape
    terms = np.empty((len(row_of), units + 7), np.float32)
    mask, tile = np.ones(width, np.float32), np.zeros((units + 7, width), np.float32)
    for site in range(sites):
        if starts[site] < starts[site + 1]:
            _copy_site(tile, weight, site)
        for entry in range(starts[site], starts[site + 1]):
            if rate:
                draw_mask(mask, entry, seed, rate)
            row = features[row_of[entry]]
            for unit in range(0, units, 8):  # Eight sums at once share each load, and hide each other's latency.
                w = tile[unit:]
                a = b = c = d = e = f = g = h = np.float32(0)
                for at in range(width):
                    x = row[at] * mask[at]
                    a, b, c, d = a + x * w[0, at], b + x * w[1, at], c + x * w[2, at], d + x * w[3, at]
                    e, f, g, h = e + x * w[4, at], f + x * w[5, at], g + x * w[6, at], h + x * w[7, at]
                for offset, term in enumerate((a, b, c, d, e, f, g, h)):
                    terms[entry, unit + offset] = term
    return terms[:, :units].copy()


@kernel
def _copy_site(tile: Array, weight: Array, site: int) -> None:
    for unit in range(len(weight)):
        for at in range(weight.shape[2]):
            tile[unit, at] = weight[unit, site, at]


@float_kernel
def _multiply(target: Array, left: Array, right: Array, rows: int, inner: int) -> None:
    """`target[:rows] = left[:rows, :inner] @ right[:inner]`, in blocks of two by four. Past those, all is 0."""
    for row in range(0, rows, 2):
        upper, lower = target[row], target[row + 1]
        for at in range(len(upper)):
            upper[at] = lower[at] = 0
        for k in range(0, inner, 4):
            a, b, c, d = left[row, k], left[row, k + 1], left[row, k + 2], left[row, k + 3]
            e, f, g, h = left[row + 1, k], left[row + 1, k + 1], left[row + 1, k + 2], left[row + 1, k + 3]
            block = right[k:]
            for at in range(len(upper)):
                w, x, y, z = block[0, at], block[1, at], block[2, at], block[3, at]
                upper[at] += a * w + b * x + c * y + d * z
                lower[at] += e * w + f * x + g * y + h * z


@float_kernel
def project_back(
    features: Array, row_of: Array, starts: Array, weight: Array, seed: int, rate: float, slope: Array, of_weight: Array
) -> Array:
    """Given the gradient of `project`'s result, write that of the weights and return that of the features."""
    units, sites, width = weight.shape
    of_features, mask = np.zeros(features.shape, np.float32), np.ones(width, np.float32)
    most = 0
    for site in range(sites):
        most = max(most, starts[site + 1] - starts[site])
    rows, tile = np.zeros((most + 3, width), np.float32), np.zeros((units + 3, width), np.float32)
    of_rows, of_tile = np.empty_like(rows), np.empty_like(tile)
    slopes = np.empty((most + 3, units + 3), np.float32)
    for site in range(sites):
        first, count = starts[site], starts[site + 1] - starts[site]
        _copy_site(tile, weight, site)
        for index in range(count + 3):
            for unit in range(units + 3):
                slopes[index, unit] = slope[first + index, unit] if index < count and unit < units else 0
        _multiply(of_rows, slopes, tile, count, units)
        for index in range(count):
            if rate:
                draw_mask(mask, first + index, seed, rate)
            row, total = features[row_of[first + index]], of_features[row_of[first + index]]
            for at in range(width):
                rows[index, at] = row[at] * mask[at]
                total[at] += of_rows[index, at] * mask[at]
        _multiply(of_tile, slopes.T, rows, units, count)
        for unit in range(units):
            for at in range(width):
                of_weight[unit, site, at] = of_tile[unit, at]
    return of_features
