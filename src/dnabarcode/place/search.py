"""The nearest references of a batch of reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import (
    CLIPPED,
    COUNTS,
    MATCHES,
    SCORE,
    Workspace,
    mark_seeds,
    workspace,
)
from dnabarcode.place.bridge import align_across
from dnabarcode.place.flaws import discount, flaws_in
from dnabarcode.place.index import Index
from dnabarcode.place.reads import DEPTH, SLOTS
from dnabarcode.place.shortlist import shortlist
from dnabarcode.place.votes import GROUPS
from dnabarcode.sequences import MISSING, Sequences

LEAST_SCORE = 50
"""Chance alignments with a library score less."""
PRIMER = 25
"""An alignment that is clipped must score up to this much more: a primer dimer shares a primer, and then nothing."""
LEAST_VARIETY = 0.3
"""Simple repeats, such as poly-A, have fewer of the 64 triplets than this share."""
NEARLY_ALL = 0.8
"""So do some P6 loops of trnL. Such a read counts if it matches this share of a reference."""
DEEP_SLOTS = 5
"""Farther labels only serve as a backdrop: one haplotype of each is enough."""
BLURRED = 0.5
"""With only this share of its words in any reference (6% away), words rank labels too roughly: more are aligned."""
SURE_SLOTS = 3
"""The named species that are aligned however far they lie behind the first."""


class Shelf(NamedTuple):
    """What a search needs of a library."""

    words: Index
    haplotypes: Sequences
    lengths: Array
    """That of each group's longest haplotype."""
    species: Array
    """That of each haplotype, one for all its subspecies, or -1 if it has none. A last -1 serves the haplotype -1."""


def search(
    shelf: Shelf, reads: Sequences, unsure: Array, hidden: Array, *, spare: bool
) -> tuple[Array, Array, Array, Array]:
    """For each read, whether it is reversed, the support of each slot, its haplotypes, and their alignments' counts.

    Reversed reads are turned round in place, with their `unsure` flags. A haplotype that does not align is -1. With
    `spare`, there are hits enough to leave out the nearest haplotype or species. A read does not see the labels
    from `hidden[read, 0]` up to `hidden[read, 1]`.
    """
    reverse = np.zeros(len(reads), np.bool_)
    support, found, counts = _search_a_strand(shelf, reads, unsure, hidden, reverse, spare)
    # The wrong strand can win the vote: its words are all rare, and a genome in the library has many of them by chance.
    if (lost := found.max(axis=(1, 2)) < 0).any():
        other = np.ones(lost.sum(), np.bool_)
        with chosen_of(reads, unsure, lost) as again:
            support[lost], found[lost], counts[lost] = _search_a_strand(shelf, *again, hidden[lost], other, spare)
        reverse ^= lost
    return reverse, support, found, counts


@contextmanager
def chosen_of(reads: Sequences, unsure: Array, chosen: Array) -> Iterator[tuple[Sequences, Array]]:
    """The marked reads with their flags, for another search. Those that it turns round are turned in `reads` too."""
    bases = np.repeat(chosen, reads.lengths)
    some, flags = reads.take(np.flatnonzero(chosen)), unsure[bases]
    yield some, flags
    reads.bases[bases], unsure[bases] = some.bases, flags


def _search_a_strand(
    shelf: Shelf, reads: Sequences, unsure: Array, hidden: Array, reverse: Array, spare: bool
) -> tuple[Array, Array, Array]:
    index, haplotypes, lengths, species = shelf
    found = np.empty((len(reads), GROUPS, DEPTH + spare), np.int32)
    measures = np.empty((*found.shape[:2], 2))
    shortlist(index, lengths, reads.bases, reads.offsets, hidden, found, measures, reverse)
    support, shared = np.moveaxis(measures, 2, 0)
    _prune(found, shared, species[found[:, :, 0]], spare)
    counts = np.zeros((len(reads), SLOTS + spare, DEPTH + spare, COUNTS), np.int32)
    space = workspace(reads.lengths.max(initial=0), lengths.max())
    library = haplotypes.bases, haplotypes.offsets
    _align_all(reads.bases, reads.offsets, unsure, reverse, *library, space, found, support, counts)
    return support[:, : SLOTS + spare], found[:, : SLOTS + spare], counts


def _prune(found: Array, shared: Array, species: Array, spare: bool) -> None:
    """Strike out the haplotypes that are not worth aligning, by the share of words that each label has.

    Only named species set the standard: beside an exact match that is named only to order, all others would be far.
    Each counts once, or a probe that leaves out a species of several subspecies would have no hits left.
    """
    counted = species >= 0
    for slot in range(1, SLOTS + spare):
        counted[:, slot] &= (species[:, :slot] != species[:, slot, None]).all(axis=1)
    before = counted.cumsum(axis=1) - counted - spare
    first = np.where(counted & (before == 0), shared, 0).max(axis=1, keepdims=True, initial=0)
    found, shared, before = found[:, spare:], shared[:, spare:], before[:, spare:]
    # Shared words fall off exponentially with distance: this is over twice as far as the first, and 2% more.
    far = shared < 0.8 * first**2 - 0.02
    far[:, SLOTS:] |= first > BLURRED
    found[:, DEEP_SLOTS:, 1:] = -1
    found[:, :, 1:][far] = -1
    far[:, :SLOTS] &= before[:, :SLOTS] >= SURE_SLOTS
    found[far] = -1


@kernel
def is_homologous(counts: Array, read: int, reference: int) -> bool:
    """Whether an alignment is more than chance, or than a primer that the two sequences share."""
    # References of a very short marker, such as trnL's P6 loop, cannot score much: most of one is enough.
    least = min(LEAST_SCORE, max(1.5 * reference, min(1.5 * read, 30)))
    return bool(counts[SCORE] >= least + min(counts[CLIPPED], PRIMER) and 4 * counts[MATCHES] >= counts[CLIPPED])


@kernel
def _align_all(
    bases: Bases,
    offsets: Array,
    unsure: Array,
    reverse: Array,
    library: Bases,
    starts: Array,
    space: Workspace,
    found: Array,
    support: Array,
    counts: Array,
) -> None:
    """Labels beyond the slots of `counts` are reserves. One that scores better takes the place of a shallow slot."""
    slots, trial = counts.shape[1], np.empty(COUNTS, np.int32)
    for number in range(len(found)):
        read, flags = bases[offsets[number] : offsets[number + 1]], unsure[offsets[number] : offsets[number + 1]]
        if reverse[number]:
            _turn(read, flags)
        doubted, unknown = flaws_in(read, flags)
        varied = _is_varied(read)
        mark_seeds(read, space, True)
        matched = False
        for slot in range(found.shape[1]):
            if slot == slots and not matched:
                break
            for i in range(found.shape[2]):
                haplotype, found[number, slot, i] = found[number, slot, i], -1
                if haplotype < 0:
                    continue
                reference = library[starts[haplotype] : starts[haplotype + 1]]
                least_matches = 0.0 if varied else NEARLY_ALL * len(reference)
                if len(read) < least_matches:
                    continue
                align_across(read, reference, space, trial)
                if trial[MATCHES] < least_matches:
                    continue
                place = slot if slot < slots else _weakest(counts[number])
                if is_homologous(trial, len(read), len(reference)) and trial[SCORE] > counts[number, place, i, SCORE]:
                    if (doubted or unknown) and not discount(read, flags, reference, space.positions, trial):
                        continue
                    matched = True
                    found[number, place, i], support[number, place] = haplotype, support[number, slot]
                    for each in range(COUNTS):
                        counts[number, place, i, each] = trial[each]
        mark_seeds(read, space, False)


@kernel
def _weakest(counts: Array) -> int:
    """Of a read's shallow slots, the one with the lowest score."""
    weakest = len(counts) - 1
    for slot in range(len(counts) - (SLOTS - DEEP_SLOTS), len(counts)):
        if counts[slot, 0, SCORE] < counts[weakest, 0, SCORE]:
            weakest = slot
    return weakest


@kernel
def _turn(read: Bases, flags: Array) -> None:
    for i in range((len(read) + 1) // 2):
        left, right = read[i], read[-1 - i]
        read[i] = 3 - right if right < MISSING else right
        read[-1 - i] = 3 - left if left < MISSING else left
        flags[i], flags[-1 - i] = flags[-1 - i], flags[i]


@kernel
def _is_varied(read: Bases) -> bool:
    seen = np.zeros(64, np.bool_)
    kinds = 0
    for i in range(len(read) - 2):
        if (read[i] | read[i + 1] | read[i + 2]) < MISSING:
            triplet = read[i] * 16 + read[i + 1] * 4 + read[i + 2]
            kinds += not seen[triplet]
            seen[triplet] = True
    return kinds >= LEAST_VARIETY * min(64, len(read))
