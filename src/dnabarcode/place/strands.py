"""Which references lie on the other strand from the rest."""

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.words import list_words, reverse_word
from dnabarcode.sequences import Sequences

WORD = 10
MARGIN = 0.06
"""A reference is turned only if its words lean the other way by this share: one like no other stays as given."""


def reversed_references(references: Sequences) -> Array:
    """True for each reference that is reversed.

    References join one by one, each on the strand that agrees with those before it, so that a library of mixed
    strands cannot settle into two camps. The most typical go first.
    """
    arguments = references.bases, references.offsets, np.empty(references.lengths.max() + 1, np.int64)
    turned = _join(*arguments, np.argsort(-_typicality(*arguments), kind="stable"))
    return ~turned if turned.mean() > 0.5 else turned


@kernel
def _lean(words: Array, counts: Array) -> float:
    """From -1 to 1: how much commoner the words are than their reverse complements."""
    total = 0.0
    for word in words:
        forward, backward = counts[word, 0], counts[word, 1]
        total += (forward - backward) / (forward + backward + 1.0)
    return total / (len(words) + 50)


@kernel
def _count(words: Array, counts: Array, strand: int) -> None:
    for word in words:
        counts[word, strand] += 1
        counts[reverse_word(word, WORD), 1 - strand] += 1


@kernel
def _typicality(bases: Bases, offsets: Array, words: Array) -> Array:
    counts = np.zeros((4**WORD, 2), np.int32)
    leans = np.zeros(len(offsets) - 1)
    for i in range(len(leans)):
        _count(words[: list_words(bases[offsets[i] : offsets[i + 1]], WORD, words)], counts, 0)
    for i in range(len(leans)):
        leans[i] = _lean(words[: list_words(bases[offsets[i] : offsets[i + 1]], WORD, words)], counts)
    return leans


@kernel
def _join(bases: Bases, offsets: Array, words: Array, order: Array) -> Array:
    counts = np.zeros((4**WORD, 2), np.int32)
    turned = np.zeros(len(order), np.bool_)
    for i in order:
        own = words[: list_words(bases[offsets[i] : offsets[i + 1]], WORD, words)]
        turned[i] = _lean(own, counts) < -MARGIN
        _count(own, counts, 1 if turned[i] else 0)
    return turned
