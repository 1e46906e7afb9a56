"""The word index of a library, in two levels.

An inverted index leads from a word to *groups*: up to `GROUP` haplotypes of one label. A bit sketch of each
haplotype's words then ranks the haplotypes inside the best groups. Lists of groups stay short however many
specimens a species has.
"""

from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.errors import BarcodeError
from dnabarcode.kernels import kernel
from dnabarcode.place.words import list_words
from dnabarcode.sequences import Sequences

WORD = 11
GROUP = 128


class Index(NamedTuple):
    group_starts: Array
    """Group `g` is the haplotypes from `group_starts[g]` up to `group_starts[g + 1]`."""
    group_labels: Array
    bucket_starts: Array
    postings: Array
    """The groups that hold a word of bucket `b` are `postings[bucket_starts[b]:bucket_starts[b + 1]]`."""
    sketches: Array
    sketch_sizes: Array
    """The number of bits set in each sketch."""
    copies: Array
    """The specimens that have each haplotype."""


def build_index(haplotypes: Sequences, labels: Array, copies: Array) -> Index:
    """Index haplotypes that are sorted by label."""
    place_in_label = np.arange(len(labels)) - np.searchsorted(labels, labels)
    group_starts = np.append(np.flatnonzero(place_in_label % GROUP == 0), len(labels))
    words = np.empty(haplotypes.lengths.max() + 1, np.int64)
    arguments = haplotypes.bases, haplotypes.offsets, words

    cursors = np.zeros(_power_of_two(len(haplotypes.bases), most=4**WORD), np.uint32)
    _post(*arguments, group_starts, cursors, np.empty(0, np.uint32))
    if cursors.sum(dtype=np.int64) > np.iinfo(np.uint32).max:
        raise BarcodeError("the library has too many species to index (4 million of COI fit): split it by taxon")
    bucket_starts = np.append(np.uint32(0), np.cumsum(cursors, dtype=np.uint32))
    postings = np.empty(bucket_starts[-1], np.uint32)
    _post(*arguments, group_starts, bucket_starts[:-1].copy(), postings)

    width = _power_of_two(3 * int(np.median(haplotypes.lengths)) // 64, most=1024)
    sketches = np.zeros((len(labels), max(width, 8)), np.uint64)
    _sketch_all(*arguments, sketches)
    sizes = np.bitwise_count(sketches).sum(axis=1, dtype=np.int32)
    return Index(group_starts, labels[group_starts[:-1]], bucket_starts, postings, sketches, sizes, copies)


def _power_of_two(least: int, most: int) -> int:
    return min(1 << least.bit_length(), most)


@kernel
def bucket(word: int, buckets: int) -> int:
    """A multiplicative hash. With `4 ** WORD` buckets, each word has one to itself."""
    return (word * 0x278DDF & (1 << 2 * WORD) - 1) * buckets >> 2 * WORD


@kernel
def holds(index: Index, group: int, word: int) -> bool:
    slot = bucket(word, len(index.bucket_starts) - 1)
    low, high = np.int64(index.bucket_starts[slot]), np.int64(index.bucket_starts[slot + 1])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if index.postings[middle] <= group else (low, middle)
    return bool(low < high and index.postings[low] == group)


@kernel
def sketch(words: Array, bits: Array) -> None:
    for word in words:
        bit = bucket(word, 64 * len(bits))
        bits[bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)


@kernel
def _sketch_all(bases: Bases, offsets: Array, words: Array, sketches: Array) -> None:
    for i in range(len(sketches)):
        sketch(words[: list_words(bases[offsets[i] : offsets[i + 1]], WORD, words)], sketches[i])


@kernel
def _post(bases: Bases, offsets: Array, words: Array, group_starts: Array, cursors: Array, postings: Array) -> None:
    """Advance each bucket's cursor once for each group with a word in it; write the group there, given postings."""
    latest = np.zeros(len(cursors), np.int32)
    for group in range(len(group_starts) - 1):
        for i in range(group_starts[group], group_starts[group + 1]):
            for word in words[: list_words(bases[offsets[i] : offsets[i + 1]], WORD, words)]:
                slot = bucket(word, len(cursors))
                if latest[slot] <= group:
                    latest[slot] = group + 1
                    if len(postings):
                        postings[cursors[slot]] = group
                    cursors[slot] += 1
