"""Encoders that give each base, or each pair of neighbours, a row."""

from functools import cache
from importlib.resources import files

import numpy as np

from dnabarcode.api import Array, SiteEncoder

_BASES = np.eye(5, 4, dtype=np.float32)  # The fifth digit, missing data, is a row of zeros.
_PAIRS = np.kron(_BASES, _BASES).astype(np.float32)


@cache
def properties() -> Array:
    """`[property, pair]`: the 90 properties of the pairs AA, AC, ... TT, each standardised over its 16 values."""
    with (files("dnabarcode_encoders") / "dinucleotides.tsv").open(encoding="utf-8") as table:
        values = np.loadtxt(table, delimiter="\t", usecols=range(1, 17))
    values -= values.mean(axis=1, keepdims=True)
    return np.asarray(values / values.std(axis=1, ddof=1, keepdims=True), np.float32)


class OneHot(SiteEncoder):
    span = 1

    def table(self, member: int = 0) -> Array:
        return _BASES.copy()


class Pairs(SiteEncoder):
    span = 2

    def table(self, member: int = 0) -> Array:
        return _PAIRS.copy()


class OneProperty(SiteEncoder):
    span = 2

    def table(self, member: int = 0) -> Array:
        return np.asarray(_PAIRS * properties()[member % len(properties())])


class AllProperties(SiteEncoder):
    span = 2

    def table(self, member: int = 0) -> Array:
        return np.asarray(_PAIRS @ properties().T)
