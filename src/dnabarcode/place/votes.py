"""The vote of a read's rare words among the groups of a library."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.kernels import kernel
from dnabarcode.place.index import Index, bucket
from dnabarcode.place.podium import enter, podium

GROUPS = 32
GROUPS_OF_A_LABEL = 4
"""The most places that one label can take, so that a species of thousands of haplotypes leaves room for others."""
GOLDEN = 0.6180339887498949
"""The fractions of its multiples are spread evenly along any run of numbers."""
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
def count_votes(index: Index, lists: Array, hidden: Array, votes: Array, voted: Array) -> tuple[Array, Array, int]:
    """The groups in the lists, which are kept in `voted`, the votes of each, and the most. Leaves `votes` at zero."""
    seen = np.uint64(0)
    for i in range(len(lists)):
        for group in index.postings[lists[i, 0] : lists[i, 1]]:
            voted[seen] = group
            seen += np.uint64(votes[group] == 0)
            votes[group] += 1
    counts, most = np.empty(seen, np.int32), 0
    for i in range(seen):
        group = voted[i]
        shown = hidden[0] == hidden[1] or not hidden[0] <= index.group_labels[group] < hidden[1]
        counts[i], votes[group] = votes[group] * shown, 0
        most = max(most, counts[i])
    return voted[:seen], counts, most


@kernel
def best_groups(labels: Array, lengths: Array, words: int, voted: Array, counts: Array, most: int) -> Array:
    """The groups with most votes, padded with -1.

    A mini-barcode has few votes even if it matches exactly, so the last places go to those with most for their length.
    Of more equals than there are places, an even sample is taken: the first ones would all be of one genus.
    """
    groups, merits = podium(GROUPS)
    fragments, densities = podium(FRAGMENTS)
    for_a_group, for_a_fragment = _threshold(labels, voted, counts, most), most * LEAST_WORDS // max(words, 1)
    least = min(for_a_group, for_a_fragment + 1)
    for i in range(len(voted)):
        group, count = np.int64(voted[i]), counts[i]
        if count >= least:
            merit = count + group * GOLDEN - int(group * GOLDEN)
            if count >= for_a_group and merit > merits[-1]:
                places = _places_open_to(group, groups, labels)
                enter(groups[:places], merits[:places], group, merit)
            if count > densities[-1] * lengths[group] and lengths[group] < FRAGMENT * words:
                enter(fragments, densities, group, count / lengths[group])
    return _admit(fragments, groups)


@kernel
def _threshold(labels: Array, voted: Array, counts: Array, most: int) -> int:
    """The votes that enough groups have to fill every place. Only a label's first few are sure to be let in."""
    having = np.zeros(most + 1, np.int32)
    for i in range(len(voted)):
        group = voted[i]
        having[counts[i]] += group < GROUPS_OF_A_LABEL or labels[group - GROUPS_OF_A_LABEL] != labels[group]
    places = GROUPS
    for count in range(most, 1, -1):
        places -= having[count]
        if places <= 0:
            return count
    return 1


@kernel
def _places_open_to(group: int | np.int64, groups: Array, labels: Array) -> int:
    """All of them; or if its label has as many as it may, those down to the label's last, which must make way."""
    label, taken = labels[group], 0
    if labels[group - 1] == label or labels[min(group + 1, len(labels) - 1)] == label:
        for place in range(len(groups)):
            taken += groups[place] >= 0 and labels[groups[place]] == label
            if taken == GROUPS_OF_A_LABEL:
                return place + 1
    return len(groups)


@kernel
def _admit(fragments: Array, groups: Array) -> Array:
    """The groups, in their order, with the last of them replaced by any fragments that they lack."""
    for fragment in fragments[::-1]:
        if fragment >= 0 and not among(fragment, groups):
            place = len(groups) - 1
            while among(groups[place], fragments):
                place -= 1
            groups[place] = fragment
    return groups


@kernel
def among(group: int, groups: Array) -> bool:
    found = False
    for other in groups:
        found |= other == group >= 0
    return found
