"""What a sequencer's qualities say of a read: which bases to leave out, and how often the others are wrong."""

from functools import cache

PHRED = 33
LEAST_QUALITY = 20
LEAST_TRUSTED = 80
"""The best so many bases of a read count however poor they are, or the better half of a shorter one."""
LEAST_CREDIBLE = 7
"""If even those are poorer than this, the qualities are dummies."""
_UNITS = 2500
"""A chance of error is a byte of these parts, and so a tenth at most."""


def judged(qualities: str, length: int) -> tuple[bytes, float]:
    """The `doubts` and `noise` of a `Record`. Qualities that are all alike are dummies, and say nothing."""
    scores, trusted = qualities.strip().encode("ascii", "replace"), min(LEAST_TRUSTED, (length + 1) // 2)
    if len(scores) != length or not scores.strip(scores[:1]):
        return b"", 0
    flags, risks = _tables(PHRED + LEAST_QUALITY)
    if (doubts := scores.translate(flags)).count(0) < trusted:
        if (bar := sorted(scores)[-trusted]) < PHRED + LEAST_CREDIBLE:
            return b"", 0
        flags, risks = _tables(bar)
        doubts = scores.translate(flags)
    # Rounded, so that the repeats of a good run stay equal, and are classified once.
    return doubts if 1 in doubts else b"", round(sum(scores.translate(risks)) / _UNITS / doubts.count(0), 3)


@cache
def _tables(bar: int) -> tuple[bytes, bytes]:
    """For each letter: whether it lies under the bar, and if not, its chance of error."""
    risks = (0 if byte < bar else min(round(_UNITS * 10 ** ((PHRED - byte) / 10)), 255) for byte in range(256))
    return bytes(byte < bar for byte in range(256)), bytes(risks)
