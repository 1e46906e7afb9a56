"""The ends of a read that are no part of its barcode: primers, tags and adapters, or the rest of a genome.

Where references reach past an amplicon, the first three would count as divergence, and a known species would look new.
"""

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import retrace
from dnabarcode.place.reads import Hits
from dnabarcode.sequences import LETTERS, MISSING, Sequences, coded

ADAPTER = 16
ADAPTERS = tuple(
    int(np.polyval(list(coded(start)), 4)) for start in (b"AGATCGGAAGAGCACA", b"AGATCGGAAGAGCGTC", b"CTGTCTCTTATACACA")
)
"""The first bases of Illumina's adapters, as numbers: TruSeq's for each read of a pair, and Nextera's."""
DARK, DARK_RUN = LETTERS.index("G"), 10
"""Two-colour instruments read G where there is no signal."""

PRIMER, OVERRUN = 26, 6
"""A primer's usual length, and how much farther in its last mismatch may lie."""
LONGEST_TAG, LEAST_INSERT = 24, 60
FLUSH = -5, 20
"""If a reference reaches this far past an end, both were cut alike, and the probes have shown how such ends differ."""
PRIMER_MISFIT, TAG_MISFIT = 0.08, 0.75
"""How often their bases differ from a reference. A primer's comes on top of the read's own divergence."""
GAPPED_PRIMER = 0.05
"""The odds that a gap gives. Primers bind without one, while the variable ends of spacers have many."""
EVIDENCE = 3
"""The odds, over both its ends, at which a read with a near-exact middle is taken to have its primers on.

They rise with the middle's mismatches: such a read has less to gain, and its ends more chances to stand out by luck.
"""

LONG_FLANKS = 1000
"""This much besides the barcode blurs the search for it, and is all that a classifier of words would see."""
DRIFT = 50
"""How far indels may take the end of a hit from its diagonal."""

_MATCH, _MISMATCH, _GAP, _SILENT = range(4)


def adapter_ends(reads: Sequences) -> Array:
    """`[read, 2]`: the bases to cut from the start and from the end. A read may be given on either strand."""
    return _adapter_ends(reads.bases, reads.offsets)


def primer_ends(reads: Sequences, unsure: Array, hits: Hits, references: Sequences) -> Array:
    """As `adapter_ends`, for ends that differ from a read's best hit far more than its middle does."""
    rows, slots = np.arange(len(reads)), hits.score.max(axis=2).argmax(axis=1)
    best = rows, slots, hits.score[rows, slots].argmax(axis=1)
    asked = np.flatnonzero((hits.differences[best] > 0) & (reads.lengths >= LEAST_INSERT + 2 * PRIMER))
    found = hits.haplotype[best].astype(np.int64), hits.path[best]
    return _primer_ends(reads.bases, reads.offsets, unsure, asked, *found, references.bases, references.offsets)


def flanks(reads: Sequences, hits: Hits, references: Sequences) -> Array:
    """As `adapter_ends`, for what lies beyond every hit of a read that is mostly something else, such as a genome."""
    rows = np.flatnonzero((reads.lengths > LONG_FLANKS) & (hits.label[:, 0] >= 0))
    haplotypes, lengths = hits.haplotype[rows], reads.lengths[rows, None, None]
    starts = hits.path[rows, :, :, 0] - hits.path[rows, :, :, 1]
    beyond = np.stack([starts, lengths - starts - references.lengths_of(haplotypes)]) - DRIFT
    ends = np.zeros((len(reads), 2), np.int64)
    ends[rows] = beyond.min(axis=(2, 3), where=haplotypes >= 0, initial=lengths.max(initial=0)).clip(0).T
    return np.where(ends.sum(axis=1, keepdims=True) > LONG_FLANKS, ends, 0)


def cut(reads: Sequences, unsure: Array, ends: Array) -> tuple[Sequences, Array]:
    """The reads and their flags, without those ends."""
    if not ends.any():
        return reads, unsure
    lengths = reads.lengths - ends.sum(axis=1)
    kept = np.repeat(np.tile([False, True, False], len(reads)), np.insert(ends, 1, lengths, axis=1).ravel())
    return Sequences(reads.bases[kept], np.append(0, np.cumsum(lengths))), unsure[kept]


@kernel
def _adapter_ends(bases: Bases, offsets: Array) -> Array:
    ends = np.zeros((len(offsets) - 1, 2), np.int64)
    for number in range(len(ends)):
        read = bases[offsets[number] : offsets[number + 1]]
        ends[number, 1] = _read_through(read, 0)
        ends[number, 0] = _read_through(read[: len(read) - ends[number, 1]][::-1], 3)
    return ends


@kernel
def _read_through(read: Bases, flip: int) -> int:
    """The bases from the first adapter on, or else those of a last dark run. A `flip` of 3 complements each."""
    word = known = dark = 0
    for i in range(len(read)):
        base = read[i] ^ flip
        word = (word << 2 | base & 3) & 4**ADAPTER - 1
        known = known + 1 if base < MISSING else 0
        dark = dark + 1 if base == DARK else 0
        if word in ADAPTERS and known >= ADAPTER:
            return len(read) - i + ADAPTER - 1
    return dark if dark >= DARK_RUN else 0


@kernel
def _primer_ends(
    bases: Bases,
    offsets: Array,
    unsure: Array,
    asked: Array,
    haplotypes: Array,
    paths: Array,
    library: Bases,
    starts: Array,
) -> Array:
    ends = np.zeros((len(paths), 2), np.int64)
    for number in asked:
        read, flags = bases[offsets[number] : offsets[number + 1]], unsure[offsets[number] : offsets[number + 1]]
        positions, haplotype = np.empty(len(read), np.int32), haplotypes[number]
        if not retrace(paths[number], positions):
            continue
        marks, before, after = _marks(read, flags, library[starts[haplotype] : starts[haplotype + 1]], positions)
        reach = min(PRIMER + LONGEST_TAG, (len(read) - LEAST_INSERT) // 2)
        mismatches, compared = _counts(marks[reach:-reach])
        rate = (mismatches + 0.4) / (compared + 1)
        left, left_odds = _foreign(marks[:reach], rate, before)
        right, right_odds = _foreign(marks[::-1][:reach], rate, after)
        # Either end may be plain, as when a read stops before its second primer.
        if (1 + left_odds) / 2 * (1 + right_odds) / 2 > EVIDENCE * max(mismatches, 1) ** 2:
            ends[number, 0], ends[number, 1] = left * (left_odds > 1), right * (right_odds > 1)
    return ends


@kernel
def _marks(read: Bases, unsure: Array, reference: Bases, positions: Array) -> tuple[Array, int, int]:
    """How each base fares against the reference, and how far that reaches before and after the read.

    Clipped ends go on along their diagonals, and a gap counts once.
    """
    marks, first, last = np.empty(len(read), np.uint8), 0, len(read) - 1
    while positions[first] < 0:
        first += 1
    while positions[last] < 0:
        last -= 1
    shift = before = positions[first] - first
    for i in range(len(read)):
        marks[i] = _SILENT
        if positions[i] < 0 and first < i < last:
            continue
        gapped = positions[i] >= 0 and positions[i] - i != shift
        shift = positions[i] - i if gapped else shift
        if 0 <= i + shift < len(reference) and (read[i] | reference[i + shift]) < MISSING and not unsure[i]:
            marks[i] = _GAP if gapped else _MISMATCH if read[i] != reference[i + shift] else _MATCH
    return marks, before, len(reference) - len(read) - shift


@kernel
def _counts(marks: Array) -> tuple[int, int]:
    mismatches = compared = 0
    for mark in marks:
        mismatches += mark in (_MISMATCH, _GAP)
        compared += mark != _SILENT
    return mismatches, compared


@kernel
def _foreign(marks: Array, rate: float, beyond: int) -> tuple[int, float]:
    """The likeliest length of a tag and primer that begin these marks, and the odds that they do, against a plain end.

    Half of all primers are taken to have no tag, and every length of tag to be as likely as another.
    """
    if FLUSH[0] <= beyond <= FLUSH[1]:
        return 0, 1.0
    misfit = min(rate + PRIMER_MISFIT, TAG_MISFIT)
    in_tag = (1 - TAG_MISFIT) / (1 - rate), TAG_MISFIT / rate, TAG_MISFIT / rate, 1.0
    in_primer = (1 - misfit) / (1 - rate), misfit / rate, GAPPED_PRIMER, 1.0
    odds = 0.5
    for mark in marks[:PRIMER]:
        odds *= in_primer[mark]
    length, most, total = PRIMER, odds, odds
    odds /= LONGEST_TAG
    for i in range(PRIMER, len(marks)):
        odds *= in_tag[marks[i - PRIMER]] / in_primer[marks[i - PRIMER]] * in_primer[marks[i]]
        total += odds
        if odds > most:
            length, most = i + 1, odds
    for i in range(length, min(length + OVERRUN, len(marks))):
        if marks[i] == _MISMATCH:
            length = i + 1
    return length, total
