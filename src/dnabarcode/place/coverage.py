"""Whether the kin of a read's nearest hit have references for the read's stretch, and so could compete for it."""

from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import COUNTS, Workspace, align, mark_seeds, workspace
from dnabarcode.place.index import WORD, Index, holds
from dnabarcode.place.reads import Hits
from dnabarcode.place.search import is_homologous
from dnabarcode.place.words import list_words
from dnabarcode.sequences import Sequences
from dnabarcode.taxonomy import Taxonomy

KIN = 4
"""A label's kin are the species of the smallest taxon that has this many besides it."""
LEAST_SHARE = 0.02
"""With this share of a read's words, beyond chance, a species surely covers it. One 20% away has about a tenth."""
COVERED, BARE, ASKED = 2, -4, 16
"""Kin are asked in turn until those that cover lead by the first, or by the second, or the third have been asked."""
RIVALS = 2
"""Fewer other hits than this say nothing of the nearest."""
PAIRS = 100
UNPLACED = 1 << 40


class _Questions(NamedTuple):
    """A row for each read."""

    label: Array
    haplotype: Array
    """Of the hit whose kin are asked."""
    stretch: Array
    """Where the read starts and stops in that haplotype."""
    kin: Array
    congeners: Array
    least_words: Array


class Coverage:
    def __init__(self, index: Index, taxonomy: Taxonomy, haplotypes: Sequences, usual: int, longest: int) -> None:
        self.index, self.taxonomy, self.haplotypes = index, taxonomy, haplotypes
        self.usual, self.longest = usual, longest
        self.groups = np.searchsorted(index.group_labels, np.arange(taxonomy.species))
        self.chance = len(index.postings) / len(index.group_labels) / len(index.bucket_starts)
        """The share of all words that a group seems to have, since words share buckets."""
        pairs, space = np.random.default_rng(0).choice(index.group_starts[:-1], (PAIRS, 2)), workspace(longest, longest)
        self.aligns = bool(np.mean([_start(haplotypes[i], haplotypes[j], space) != UNPLACED for i, j in pairs]) > 0.5)
        """If most references align, one that does not is of another stretch. In ITS it may just be far away."""

    def is_thin(self, reads: Sequences, hits: Hits) -> Array:
        """Whether two in three of the kin lack each read's stretch."""
        thin = self._kin_lack(reads, hits, 0, unaligned_lack=True)
        if len(rows := np.flatnonzero(thin)):
            reads, hits = reads.take(rows), hits.take(rows)
            thin[rows] = self._kin_lack(reads, hits, 0, unaligned_lack=False) | self._of_another_marker(reads, hits)
        return thin

    def _of_another_marker(self, reads: Sequences, hits: Hits) -> Array:
        """Whether a hit that is unlike its kin is more than an odd species: the other hits are unlike theirs too."""
        rivals, apart = (hits.label[:, 1:] >= 0).sum(axis=1), np.zeros(len(reads), np.int64)
        for slot in range(1, rivals.max() + 1):
            apart += self._kin_lack(reads, hits, slot, unaligned_lack=True)
        few = rivals < RIVALS
        return np.asarray(few | (2 * apart >= rivals) if self.aligns else ~few & (apart == rivals))

    def _kin_lack(self, reads: Sequences, hits: Hits, slot: int, *, unaligned_lack: bool) -> Array:
        """For the hit in one slot. Kin that do not align to it lack the stretch if `unaligned_lack`.

        Otherwise they have no vote, but for congeners that align to one another: distance cannot be why they fail.
        """
        label, haplotype = hits.label[:, slot], hits.haplotype[:, slot, 0]
        start = hits.path[:, slot, 0, 1] - hits.path[:, slot, 0, 0]
        stretch = np.column_stack([start, start + reads.lengths]).clip(
            0, self.haplotypes.lengths_of(haplotype)[:, None]
        )
        # Of a read that is longer than the references, kin can cover only a part.
        least = LEAST_SHARE * np.minimum(reads.lengths, self.usual) + 2 * self.chance * reads.lengths
        relatives = self.taxonomy.kin(label, KIN), self.taxonomy.members(label, self.taxonomy.genus)
        questions = _Questions(label.copy(), haplotype.copy(), stretch, *relatives, least)
        library = self.index, self.groups, self.haplotypes.bases, self.haplotypes.offsets, unaligned_lack
        return _ask_kin(reads.bases, reads.offsets, questions, *library, workspace(self.longest, self.longest))


@kernel
def _ask_kin(
    bases: Bases,
    offsets: Array,
    questions: _Questions,
    index: Index,
    groups: Array,
    library: Bases,
    starts: Array,
    unaligned_lack: bool,
    space: Workspace,
) -> Array:
    """Labels are sorted by lineage, so going outwards from a hit's own meets its congeners first."""
    listed, thin = np.empty(len(bases) + 1, np.int64), np.zeros(len(offsets) - 1, np.bool_)
    for read, label in enumerate(questions.label):
        if label < 0:
            continue
        words = listed[: list_words(bases[offsets[read] : offsets[read + 1]], WORD, listed)]
        hit = library[starts[questions.haplotype[read]] : starts[questions.haplotype[read] + 1]]
        first, end = questions.kin[read]
        congener = hit[:0]
        other, lead, votes, asked = min(max(label, first), end), 0, 0, 0
        for step in range(2 * ASKED):
            other += -step if step % 2 else step
            if first <= other < end and other != label and BARE < lead < COVERED and asked < ASKED:
                vote = 1
                if not _has_words(index, groups[other], words, questions.least_words[read]):
                    kin = _longest(library, starts, index.group_starts[groups[other] :])
                    vote = _vote(_start(kin, hit, space), len(kin), questions.stretch[read], unaligned_lack)
                    if not vote and questions.congeners[read, 0] <= other < questions.congeners[read, 1]:
                        vote, congener = -int(len(congener) > 0 and _start(kin, congener, space) != UNPLACED), kin
                lead, votes, asked = lead + vote, votes + abs(vote), asked + 1
        thin[read] = lead < -max(votes / 3, 1)
    return thin


@kernel
def _has_words(index: Index, group: int, words: Array, least: float) -> bool:
    """Neighbouring words share their fate, so every third will do."""
    held = 0
    for word in words[::3]:
        held += 3 * holds(index, group, word)
        if held > least:
            return True
    return False


@kernel
def _longest(library: Bases, starts: Array, bounds: Array) -> Bases:
    """Of the haplotypes from `bounds[0]` up to `bounds[1]`."""
    longest = library[:0]
    for haplotype in range(bounds[0], bounds[1]):
        if starts[haplotype + 1] - starts[haplotype] > len(longest):
            longest = library[starts[haplotype] : starts[haplotype + 1]]
    return longest


@kernel
def _start(sequence: Bases, reference: Bases, space: Workspace) -> int:
    """Where a sequence starts in a reference that it overlaps, or else `UNPLACED`."""
    counts = np.empty(COUNTS, np.int32)
    mark_seeds(sequence, space, True)
    diagonal = align(sequence, reference, space, counts)[0]
    mark_seeds(sequence, space, False)
    return diagonal if is_homologous(counts, len(sequence), len(reference)) else UNPLACED


@kernel
def _vote(start: int, length: int, stretch: Array, unaligned_lack: bool) -> int:
    """1 if half of the shorter of a reference and a stretch lies in the other, -1 if not, and 0 if none can tell."""
    if start == UNPLACED:
        return -int(unaligned_lack)
    shared = min(start + length, stretch[1]) - max(start, stretch[0])
    return 1 if 2 * shared >= min(length, stretch[1] - stretch[0]) else -1
