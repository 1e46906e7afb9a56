"""Alignment columns in the numbering of one sequence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.api import MISSING, Array, BarcodeError, Library, Reference, UsageError


@dataclass(frozen=True)
class Numbering:
    id: str
    columns: Array
    positions: Array
    """For each of those columns, the place of the sequence's base there, from 1. Gaps do not count; an N does."""

    @classmethod
    def of(cls, reference: Reference, library: Library, name: str | None) -> Self:
        """By the named sequence, or else by the one with most bases in the alignment."""
        assert library.columns
        assert library.haplotype_of is not None
        assert library.turned is not None
        bases = (library.sites < MISSING).sum(axis=1)[library.haplotype_of]
        named = [i for i, each in enumerate(reference.ids) if name in (None, each)]
        if not named:
            raise UsageError(f"--number-by: no labelled sequence of {reference.source} has the id '{name}'")
        if name and len({reference.sequences[i] for i in named}) > 1:
            raise BarcodeError(f"{reference.source}: different sequences have the id '{name}'; number by another")
        turned = library.turned
        chosen = min(named, key=lambda i: (turned[i], -bases[i], reference.ids[i], reference.sequences[i]))
        if turned[chosen] or not bases[chosen]:
            fault = "is on the other strand from" if bases[chosen] else "does not align to"
            raise BarcodeError(f"{reference.source}: '{reference.ids[chosen]}' {fault} the rest; number by another")
        haplotype, offsets = library.haplotype_of[chosen], library.haplotypes.offsets
        columns = library.columns.of_bases[offsets[haplotype] : offsets[haplotype + 1]]
        return cls(reference.ids[chosen], columns[columns >= 0], np.flatnonzero(columns >= 0) + 1)

    def position(self, column: int) -> str:
        """`52`; where the sequence has no base, `52+3` for the third column after base 52, or `1-3` before base 1."""
        base = max(int(np.searchsorted(self.columns, column, "right")) - 1, 0)
        beyond = column - self.columns[base]
        return f"{self.positions[base]}{beyond:+}" if beyond else str(self.positions[base])
