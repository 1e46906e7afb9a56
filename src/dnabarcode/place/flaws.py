"""Differences that the sequencer may have made. If they counted, a poor run would pass for new species."""

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import kernel
from dnabarcode.place.alignment import CLIPPED, GAPS, INDELS, MATCHES, MISMATCHES, TRANSITIONS
from dnabarcode.sequences import MISSING

LEAST_SURE = 60
"""A hit needs this many sure sites, or a third of all its sites. On fewer, any relative may match exactly."""


@kernel
def flaws_in(read: Bases, unsure: Array) -> tuple[bool, bool]:
    """Whether any base is unsure, and whether any is unknown."""
    doubted = unknown = False
    for i in range(len(read)):
        doubted |= unsure[i] != 0
        unknown |= read[i] >= MISSING
    return doubted, unknown


@kernel
def discount(read: Bases, unsure: Array, reference: Bases, positions: Array, counts: Array) -> bool:
    """Take out of an alignment's counts the unsure and unknown bases, clipped ones too, and the gaps beside them.

    A gap beside N is mostly the unread middle of a pair, joined by a spacer of some other length.
    Returns whether enough sites are left to judge by.
    """
    least = min(LEAST_SURE, (counts[MATCHES] + counts[MISMATCHES]) // 3)
    first = last = -1
    for i, j in enumerate(positions[: len(read)]):
        if j < 0:
            continue
        first = i if first < 0 else first
        if unsure[i] and (read[i] | reference[j]) < MISSING:
            change = read[i] ^ reference[j]
            counts[MISMATCHES if change else MATCHES] -= 1
            counts[TRANSITIONS] -= change == 2
        if last >= 0 and counts[INDELS] and (i - last > 1 or j - positions[last] > 1):
            inserted, deleted = i - last - 1, j - positions[last] - 1
            stop = i + 1 + (_play(read, i, inserted) if inserted else _play(reference, j, deleted))
            doubted, unknown = flaws_in(read[last:stop], unsure[last:stop])
            bridged = inserted + deleted > counts[GAPS]  # Such a gap was never counted.
            if not bridged and (doubted or unknown):
                counts[INDELS] -= (inserted > 0) + (deleted > 0)
                counts[GAPS] -= inserted + deleted
        last = i
    if counts[CLIPPED] and last >= 0:
        start = first - min(first, positions[first])
        stop = last + min(len(read) - last, len(reference) - positions[last])
        flawed = _flawed(read, unsure, start, first) + _flawed(read, unsure, last + 1, stop)
        counts[CLIPPED] = max(counts[CLIPPED] - flawed, 0)
    return bool(counts[MATCHES] + counts[MISMATCHES] >= least)


@kernel
def _flawed(read: Bases, unsure: Array, start: int, stop: int) -> int:
    count = 0
    for i in range(start, stop):
        count += unsure[i] != 0 or read[i] >= MISSING
    return count


@kernel
def _play(sequence: Bases, after: int, length: int) -> int:
    """How far to the right a gap could lie as well, as one in a run of one base can."""
    play = 0
    while after + play < len(sequence) and sequence[after + play] == sequence[after + play - length]:
        play += 1
    return play
