"""Alignment columns: given to a library at training, and inherited by each read from its nearest reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import CLIPPED, COUNTS, MATCHES, SCORE, Workspace, mark_seeds, workspace
from dnabarcode.place.bridge import align_across
from dnabarcode.place.reads import Hits
from dnabarcode.place.search import is_homologous
from dnabarcode.sequences import GAP, MISSING, Sequences

NOWHERE = np.iinfo(np.int32).min
"""The column of a base that has none."""
PANEL = 48
"""How many haplotypes compete to be the backbone."""
RELAYS = (1.0, 1.0, 0.05, 0.05, 0.05, 0.05)
"""Round by round, how far a haplotype may lie from a newly placed one to follow it. Long steps without end would link
the ITS of all fungi, in columns that mean nothing."""
UNREAD = 100
"""A run of this many gaps is taken for a stretch that was never read."""
LEAST_COVER = 0.1
"""End columns covered by a smaller share of the haplotypes are dropped."""


@dataclass(frozen=True)
class Columns:
    of_bases: Array
    """The column of each base of each haplotype."""
    width: int
    placed: Array
    """Whether each haplotype has columns."""
    kept: bool = False
    """Whether these are the columns of the user's own alignment."""

    def lost(self, haplotypes: Sequences) -> Array:
        """For each haplotype that is placed, the number of its bases that have no column."""
        return np.asarray(haplotypes.count(self.of_bases == NOWHERE) * self.placed)

    def inherited(self, reads: Sequences, hits: Hits, haplotypes: Sequences) -> Bases:
        """`[read, column]`: the columns of the nearest placed hit, and past its ends those of the widest."""
        found, overlap = _placed_hits(hits, self.placed)
        rows = np.arange(len(reads))
        nearest, widest = (found >= 0).argmax(axis=1), overlap.argmax(axis=1)
        wider = overlap[rows, widest] > overlap[rows, nearest]
        guides = np.column_stack([found[rows, nearest], np.where(wider, found[rows, widest], -1)])
        return paint(reads, _follow(reads, guides, haplotypes, self.of_bases)[0], self.width)


type Search = Callable[[Array, Array], Hits]
"""The hits of the first haplotypes among the second, which they number by their places in that array."""


def build_columns(haplotypes: Sequences, given: Sequence[bytes] | None, search: Search) -> Columns:
    """Align every haplotype to a central one, or else to a neighbour that is placed.

    `given` holds each haplotype as it was written, gaps and all, if the library may be aligned already.
    """
    backbone = _backbone(haplotypes)
    everything = np.arange(len(haplotypes))
    columns = np.full(len(haplotypes.bases), NOWHERE, np.int32)
    columns[_span(haplotypes, backbone)] = np.arange(len(haplotypes[backbone]))
    placed = np.zeros(len(haplotypes), np.bool_)
    matches = _adopt(haplotypes, everything, np.full(len(haplotypes), backbone), columns, placed)

    own = _trusted(haplotypes, given, backbone, matches, placed) if given else None
    columns, placed = own or (columns, placed)
    guides = everything[placed]
    for reach in RELAYS:
        if len(waiting := everything[~placed]) and len(guides):
            hits = search(waiting, guides)
            near = (hits.label[:, 0] >= 0) & (hits.distance[:, 0, 0] <= reach)
            _adopt(haplotypes, waiting[near], guides[hits.haplotype[near, 0, 0]], columns, placed)
            guides = waiting[placed[waiting]]

    start, stop = (0, max(map(len, given))) if own and given else _covered(columns, int(placed.sum()))
    inside = (columns >= start) & (columns < stop)
    return Columns(np.where(inside, columns - start, NOWHERE).astype(np.int32), stop - start, placed, bool(own))


def _span(sequences: Sequences, number: int) -> slice:
    return slice(sequences.offsets[number], sequences.offsets[number + 1])


def _placed_hits(hits: Hits, placed: Array) -> tuple[Array, Array]:
    """`[read, hit]`: the haplotypes that have columns, or -1, and their overlaps."""
    usable = (hits.haplotype >= 0) & placed[hits.haplotype]
    shape = len(usable), usable.shape[1] * usable.shape[2]
    return np.where(usable, hits.haplotype, -1).reshape(shape), (hits.overlap * usable).reshape(shape)


def _backbone(haplotypes: Sequences) -> int:
    """Of an even sample, the haplotype that aligns best to the rest: long, and typical in its indels."""
    numbers = np.unique(np.linspace(0, len(haplotypes) - 1, PANEL).astype(np.int64))
    panel = haplotypes.take(numbers)
    columns = np.zeros(len(panel.bases), np.int32)
    scores = np.array(
        [_follow(panel, np.full((len(panel), 1), guide), panel, columns)[1][:, SCORE] for guide in range(len(panel))]
    )
    if len(panel) > 1:
        np.fill_diagonal(scores, 0)
    return int(numbers[scores.sum(axis=1).argmax()])


def _adopt(haplotypes: Sequences, numbers: Array, guides: Array, columns: Array, placed: Array) -> Array:
    """Give each numbered haplotype the columns of its guide, if most of it aligns. Returns the matches."""
    followers = haplotypes.take(numbers)
    theirs, counts = _follow(followers, guides[:, None], haplotypes, columns)
    for row in np.flatnonzero((counts[:, MATCHES] > 0) & (counts[:, MATCHES] >= 2 * counts[:, CLIPPED])).tolist():
        columns[_span(haplotypes, numbers[row])] = _extended(theirs[_span(followers, row)])
        placed[numbers[row]] = True
    return np.asarray(counts[:, MATCHES])


def _extended(columns: Array) -> Array:
    """Carry the columns on to both ends of a reference, which may reach farther than its guide."""
    if len(known := np.flatnonzero(columns != NOWHERE)):
        first, last = known[0], known[-1]
        columns[:first] = np.arange(-first, 0) + columns[first]
        columns[last:] = np.arange(len(columns) - last) + columns[last]
    return columns


def _trusted(
    haplotypes: Sequences, given: Sequence[bytes], backbone: int, matches: Array, alignable: Array
) -> tuple[Array, Array] | None:
    """The user's columns, and the haplotypes that keep them; or None if the library is not aligned after all.

    A haplotype keeps them if they match the backbone about as well as a fresh alignment does. Gaps inside
    either are the mark of an aligner, which sees more than a pair does, and so is given more slack. A row of another
    length that has no gaps may have been pasted in raw, and is given none.
    """
    rows = Sequences.of(given)
    offsets = np.repeat(rows.offsets[:-1], rows.lengths)
    columns = (np.arange(len(rows.bases)) - offsets)[rows.bases != GAP].astype(np.int32)
    sites = paint(haplotypes, columns, rows.lengths.max())
    as_given = ((sites == sites[backbone]) & (sites < MISSING)).sum(axis=1)
    gapped, flush = (sites == GAP).any(axis=1), rows.lengths == rows.lengths[backbone]
    strictly = alignable & (as_given >= np.where(flush, 0.98, 1) * matches)
    agrees = np.where(gapped | (flush & gapped[backbone]), as_given >= 0.8 * matches, strictly)
    if agrees[alignable].sum() <= 0.8 * alignable.sum():
        return None
    columns[~np.repeat(agrees, haplotypes.lengths)] = NOWHERE
    return columns, agrees


def _covered(columns: Array, haplotypes: int) -> tuple[int, int]:
    known = columns[columns != NOWHERE]
    covered = np.flatnonzero(np.bincount(known - known.min()) >= LEAST_COVER * haplotypes) + int(known.min())
    return int(covered[0]), int(covered[-1]) + 1


def _follow(reads: Sequences, guides: Array, haplotypes: Sequences, columns: Array) -> tuple[Array, Array]:
    """The column of each base of each read, from its guides in turn, and the counts of its last alignment."""
    theirs = np.full(len(reads.bases), NOWHERE, np.int32)
    counts = np.zeros((len(reads), COUNTS), np.int32)
    guides = np.ascontiguousarray(guides, np.int64)
    longest = haplotypes.lengths_of(guides).max(initial=0)
    space = workspace(reads.lengths.max(initial=0), longest)
    _follow_all(
        reads.bases, reads.offsets, guides, haplotypes.bases, haplotypes.offsets, columns, space, theirs, counts
    )
    return theirs, counts


@kernel
def _follow_all(
    bases: Bases,
    offsets: Array,
    guides: Array,
    library: Bases,
    starts: Array,
    columns: Array,
    space: Workspace,
    theirs: Array,
    counts: Array,
) -> None:
    for number in range(len(guides)):
        read = bases[offsets[number] : offsets[number + 1]]
        mark_seeds(read, space, True)
        for guide in guides[number]:
            if guide >= 0:
                align_across(read, library[starts[guide] : starts[guide + 1]], space, counts[number])
                if is_homologous(counts[number], len(read), starts[guide + 1] - starts[guide]):
                    _inherit(space.positions, columns[starts[guide] :], theirs[offsets[number] : offsets[number + 1]])
                else:
                    counts[number, MATCHES] = 0
        mark_seeds(read, space, False)


@kernel
def _inherit(positions: Array, guide: Array, columns: Array) -> None:
    """Give columns to the bases that lie beyond those that have one already."""
    first, last, low, high = len(columns), -1, -NOWHERE, NOWHERE
    for i in range(len(columns)):
        if columns[i] != NOWHERE:
            first, last, low, high = min(first, i), i, min(low, columns[i]), columns[i]
    previous = -1
    for i in range(len(columns)):
        column = guide[positions[i]] if positions[i] >= 0 else NOWHERE
        if column != NOWHERE and ((i < first and column < low) or (i > last and column > high)):
            columns[i] = column
            if previous >= 0 and not previous < first <= i:
                # Bases that the guide lacks take the columns that it leaves empty here, if there are any.
                for step in range(1, min(i - previous, column - columns[previous])):
                    columns[previous + step] = columns[previous] + step
            previous = i


def paint(sequences: Sequences, columns: Array, width: int) -> Bases:
    """`[sequence, column]`, from the column of each base: short gaps inside a sequence, and else missing data."""
    sites = np.full((len(sequences), width), MISSING, np.uint8)
    _paint(sequences.bases, sequences.offsets, columns, sites)
    return sites


@kernel
def _paint(bases: Bases, offsets: Array, columns: Array, sites: Bases) -> None:
    for number in range(len(sites)):
        previous = sites.shape[1]
        for i in range(offsets[number], offsets[number + 1]):
            if columns[i] >= 0:
                for skipped in range(previous + 1, columns[i]):
                    sites[number, skipped] = GAP if columns[i] - previous <= UNREAD else MISSING
                sites[number, columns[i]], previous = bases[i], columns[i]
