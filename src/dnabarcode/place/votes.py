"""The vote of a read's rare words among the groups of a library."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.kernels import kernel
from dnabarcode.place.index import Index, bucket
from dnabarcode.place.podium import enter, podium

GROUPS = 32
FRAGMENTS, FRAGMENT = 3, 0.75
"""Places for references that have less than this share of the read's length."""
LEAST_WORDS = 20
"""Such a reference needs as many votes as the leader has for this many words."""


@kernel
def rare_lists(index: Index, words: Array, count: int, budget: int) -> Array:
    """`[strand, word]`: the start and end of each list of postings, emptied if too long for the budget."""
    starts = index.bucket_starts
    lists = np.empty((2, count, 2), np.int64)
    for strand in range(2):
        for i in range(count):
            slot = bucket(words[strand, i], len(starts) - 1)
            lists[strand, i, 0], lists[strand, i, 1] = starts[slot], starts[slot + 1]
    # Lists are classed by the square root of their length, which spares a sort.
    cost = np.zeros(256, np.int64)
    for strand in range(2):
        for i in range(count):
            length = lists[strand, i, 1] - lists[strand, i, 0]
            cost[min(int(np.sqrt(length)), 255)] += length
    spent = classes = 0
    while classes < 256 and spent < budget:
        spent += cost[classes]
        classes += 1
    for strand in range(2):
        for i in range(count):
            if classes < 256 and lists[strand, i, 1] - lists[strand, i, 0] >= classes * classes:
                lists[strand, i, 1] = lists[strand, i, 0]
    return lists


@kernel
def best_groups(
    index: Index, lengths: Array, words: int, lists: Array, hidden: Array, votes: Array, voted: Array
) -> tuple[Array, float]:
    """The groups in most lists, padded with -1, and the votes of the first. Leaves `votes` at zero.

    A mini-barcode has few votes even if it matches exactly, so the last places go to those with most for their length.
    """
    seen = np.uint64(0)
    for i in range(len(lists)):
        for group in index.postings[lists[i, 0] : lists[i, 1]]:
            voted[seen] = group
            seen += np.uint64(votes[group] == 0)
            votes[group] += 1
    groups, merits = podium(GROUPS)
    fragments, densities = podium(FRAGMENTS)
    least = 0
    for group in voted[:seen]:
        count, votes[group] = votes[group], 0
        if count > least and not hidden[0] <= index.group_labels[group] < hidden[1]:
            if count > merits[-1]:
                enter(groups, merits, np.int64(group), np.float64(count))
                least = int(min(merits[-1], merits[0] * LEAST_WORDS / words))
            if count > densities[-1] * lengths[group] and lengths[group] < FRAGMENT * words:
                enter(fragments, densities, np.int64(group), count / lengths[group])
    return _admit(fragments, groups), merits[0]


@kernel
def _admit(fragments: Array, groups: Array) -> Array:
    """The groups, in their order, with the last of them replaced by any fragments that they lack."""
    for fragment in fragments[::-1]:
        if fragment >= 0 and not _among(fragment, groups):
            place = len(groups) - 1
            while _among(groups[place], fragments):
                place -= 1
            groups[place] = fragment
    return groups


@kernel
def _among(group: int, groups: Array) -> bool:
    found = False
    for other in groups:
        found |= other == group >= 0
    return found
