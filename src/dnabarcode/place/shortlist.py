"""From the words of a read to its strand and the haplotypes worth aligning."""

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.index import WORD, Index, holds, sketch
from dnabarcode.place.podium import enter, podium
from dnabarcode.place.sketches import FULL, containment, shared_bits
from dnabarcode.place.votes import FRAGMENT, GROUPS_OF_A_LABEL, LEAST_WORDS, among, best_groups, count_votes, rare_lists
from dnabarcode.place.words import list_words, reverse_word

BUDGET = 16_000
"""Postings visited for each sketchful of a read. Rare words say most and go first: time hardly grows with a library."""
NEAR = 0.75
"""A haplotype that has this share of a read's words lies within about 2.5% of it."""
SAMPLED_WORDS = 200
FADING = 14
"""A haplotype's support falls by a factor e for this many words lost, which is nearly two differences."""
_FADED = np.exp(-np.arange(6 * FADING) / FADING)


@kernel
def shortlist(
    index: Index,
    lengths: Array,
    bases: Bases,
    offsets: Array,
    hidden: Array,
    haplotypes: Array,
    measures: Array,
    reverse: Array,
) -> None:
    """Fill in, for each read, the likeliest haplotypes of the likeliest labels, and the strand.

    `lengths` has that of each group's longest haplotype. The labels from `hidden[read, 0]` up to `hidden[read, 1]` are
    passed over. A read that is marked in `reverse` is taken on that strand whatever its votes.
    `measures[read, slot]` gets the support of each label, and the share of words that its best haplotype has.
    """
    words = np.empty((2, len(bases) + 1), np.int64)
    votes, voted = np.zeros(len(lengths), np.int32), np.empty((2, len(lengths) + 1), np.uint32)
    room = 64 * index.sketches.shape[1]
    for read in range(len(reverse)):
        count = list_words(bases[offsets[read] : offsets[read + 1]], WORD, words[0])
        for i in range(count):
            words[1, i] = reverse_word(words[0, i], WORD)
        lists = rare_lists(index, words, count, BUDGET * (1 + count // room))
        polls = [count_votes(index, lists[strand], hidden[read], votes, voted[strand]) for strand in range(2)]
        strand = int(reverse[read] or polls[1][2] > polls[0][2])
        reverse[read] = strand
        groups = best_groups(index.group_labels, lengths, count, *polls[strand])
        own, bits = words[strand, :count], np.zeros(index.sketches.shape[1], np.uint64)
        sketch(_words_of_barcode(index, lengths, groups, own, room) if count > room else own, bits)
        _best_haplotypes(index, lengths, groups, own, bits, haplotypes[read], measures[read])


@kernel
def _words_of_barcode(index: Index, lengths: Array, groups: Array, words: Array, room: int) -> Array:
    """The part of a read that would fill a sketch: the words that its first short group has, or else its leader."""
    for group in groups:
        if group >= 0 and lengths[group] <= room:
            kept = _words_of_group(index, group, words)
            if len(kept) >= 2 * LEAST_WORDS:
                return kept
            break
    return _words_of_group(index, groups[0], words)


@kernel
def _words_of_group(index: Index, group: int, words: Array) -> Array:
    kept, count = np.empty_like(words), 0
    for word in words:
        kept[count] = word
        count += holds(index, group, word)
    return kept[:count]


@kernel
def _share_held(index: Index, group: int, words: Array) -> float:
    """The share of the words that a group has, common ones too, from an even sample."""
    sample, held = words[:: 1 + len(words) // SAMPLED_WORDS], 0
    for word in sample:
        held += holds(index, group, word)
    return held / max(len(sample), 1)


@kernel
def _best_haplotypes(
    index: Index, lengths: Array, groups: Array, words: Array, bits: Array, chosen: Array, measures: Array
) -> None:
    """Rank the haplotypes of the groups by sketch, and keep the best few of the best labels."""
    size = shared_bits(bits, bits)
    slots, depth = chosen.shape
    leaders, leader_merits = podium(slots)
    members = np.empty((len(groups), depth), np.int64)
    supports, own = np.zeros(len(groups)), np.empty_like(groups)
    for first in range(len(groups)):
        if groups[first] < 0:
            continue
        best, merits = podium(depth)
        voted = own[: _take_label(index.group_labels, groups[first:], own)]
        for group in voted:
            supports[first] += _rank_group(index, group, lengths[group], words, bits, size, best, merits)
        # The commonest haplotypes of a large species have no rare word, and so no more votes than its others.
        if len(voted) >= GROUPS_OF_A_LABEL and merits[0] > 1 + NEAR:
            low, high = _fellows(index.group_labels, voted[0])
            for group in range(low, high):
                if not among(group, voted):
                    supports[first] += _rank_group(index, group, lengths[group], words, bits, size, best, merits)
        for i in range(depth):
            members[first, i] = best[i]
        enter(leaders, leader_merits, first, merits[0])
    for slot in range(slots):
        measures[slot, 0], measures[slot, 1] = supports[leaders[slot]], leader_merits[slot] - 1
        for i in range(depth):
            chosen[slot, i] = members[leaders[slot], i] if leaders[slot] >= 0 else -1


@kernel
def _take_label(labels: Array, groups: Array, own: Array) -> int:
    """Move the groups that have the label of the first to `own`, and count them."""
    label, count = labels[groups[0]], 0
    for place in range(len(groups)):
        if groups[place] >= 0 and labels[groups[place]] == label:
            own[count], groups[place] = groups[place], -1
            count += 1
    return count


@kernel
def _fellows(labels: Array, group: int) -> tuple[int, int]:
    """The range of the groups that have this one's label."""
    low = high = group
    while low > 0 and labels[low - 1] == labels[group]:
        low -= 1
    while high < len(labels) and labels[high] == labels[group]:
        high += 1
    return low, high


@kernel
def _rank_group(
    index: Index, group: int, length: int, words: Array, bits: Array, size: int, best: Array, merits: Array
) -> float:
    """Enter each haplotype of a group, and return the support that they add up to."""
    support, held = 0.0, -1.0
    for haplotype in range(index.group_starts[group], index.group_starts[group + 1]):
        other = index.sketch_sizes[haplotype]
        small, large = min(size, other), max(size, other)
        shared = shared_bits(bits, index.sketches[haplotype])
        contained = containment(shared, small, large, 64 * len(bits))
        merit = 1 + contained * (0.9 + 0.1 * small / (size + 1))  # With a slight taste for a long overlap.
        if other < FRAGMENT * size and length >= FRAGMENT * len(words):
            merit -= _luck(contained, other, size)
        if large > FULL * 64 * len(bits):  # Its group's postings stand in for it.
            held = min(_share_held(index, group, words) * max(len(words) / length, 1), 1) if held < 0 else held
            merit, contained = 1 + held, 0.0
        if merit > merits[-1]:
            enter(best, merits, haplotype, merit)
        if small - shared < len(_FADED) and contained > 0.5:
            support += index.copies[haplotype] * _FADED[small - shared]
    return support


@kernel
def _luck(contained: float, words: int, size: int) -> float:
    """How much of a fragment's share of words may be chance: two standard errors, of words that are lost in runs.

    Else a conserved stretch would stand in for the whole references of its group, in every slot of a distant read.
    """
    variance = max(contained * (1 - contained), 0) * WORD / max(words, 1) * (1 - words / (FRAGMENT * size))
    return min(2 * variance**0.5, 0.9 * contained)
