"""The labels of a library, as a tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.read.names import whole_species
from dnabarcode.read.records import Lineage


@dataclass(frozen=True)
class Taxonomy:
    """The distinct lineages of a library. A label is an index into `lineages`.

    Labels below `species` are named down to the lowest rank, whatever that rank is called, and are the classes
    that classifiers score. The others belong to references known only to a higher rank.
    """

    ranks: tuple[str, ...]
    lineages: tuple[Lineage, ...]

    @classmethod
    def of(cls, ranks: tuple[str, ...], lineages: Iterable[Lineage]) -> Self:
        return cls(ranks, tuple(sorted(set(lineages), key=lambda lineage: (not lineage[-1], lineage))))

    @cached_property
    def species(self) -> int:
        return sum(bool(lineage[-1]) for lineage in self.lineages)

    @property
    def genus(self) -> int:
        """The rank above the lowest, whatever it is called; the lowest if there is no other."""
        return max(len(self.ranks) - 2, 0)

    @cached_property
    def label_of(self) -> dict[Lineage, int]:
        return {lineage: label for label, lineage in enumerate(self.lineages)}

    def name(self, label: int) -> str:
        """The deepest name of a label."""
        return next(name for name in reversed(self.lineages[label]) if name)

    @cached_property
    def taxa(self) -> Array:
        """`taxa[label, rank]` numbers the taxon that holds a label at a rank, and is -1 below its deepest name.

        A taxon is its whole path, so one genus name in two kingdoms is two taxa. A last row of -1 serves the
        label -1, which pads tables of hits and scores.
        """
        taxa = np.full((len(self.lineages) + 1, len(self.ranks)), -1, np.int32)
        for rank in range(len(self.ranks)):
            numbers: dict[Lineage, int] = {}
            taxa[:-1, rank] = [
                numbers.setdefault(lineage[: rank + 1], len(numbers)) if any(lineage[rank:]) else -1
                for lineage in self.lineages
            ]
        return taxa

    @cached_property
    def genera(self) -> Array:
        """`genera[label]` numbers the genera. A label named only to a higher rank stands for a genus of its own.

        A last -1 serves the label -1.
        """
        genera = self.taxa[:, self.genus].copy()
        unnamed = np.flatnonzero(genera[:-1] < 0)
        genera[unnamed] = np.arange(len(unnamed)) + genera.max() + 1
        return genera

    @cached_property
    def wholes(self) -> Array:
        """`wholes[label]` is the same for all subspecies of a species, and for all lineages that it is filed under.

        Only a name of several words is unique: a genus, or a code, may recur. A last -1 serves the label -1.
        """
        names = enumerate(whole_species(lineage[-1]) for lineage in self.lineages)
        firsts: dict[str, int] = {}
        return np.array([*(firsts.setdefault(name, label) if " " in name else label for label, name in names), -1])

    @cached_property
    def richness(self) -> Array:
        """`richness[label, rank]`: the number of species in `taxa[label, rank]`."""
        columns = (np.bincount(taxa[: self.species], minlength=taxa.max() + 2)[taxa] for taxa in self.taxa.T)
        return np.column_stack(list(columns))

    def members(self, labels: Array, rank: int) -> Array:
        """`[label, 2]`: the range of the species in each label's taxon, which lie side by side."""
        own = self.taxa[labels, rank]
        return np.searchsorted(self.taxa[: self.species, rank], np.column_stack([own, own + 1]))

    def kin(self, labels: Array, least: int) -> Array:
        """`[label, 2]`: the range of species in the smallest taxon that has over `least`, or else of them all."""
        kin = np.tile([0, self.species], (len(labels), 1))
        for rank in range(len(self.ranks)):
            rich = self.richness[labels, rank] > least
            kin[rich] = self.members(labels[rich], rank)
        return kin

    @cached_property
    def splitting(self) -> Array:
        """`splitting[label, rank]`: how many taxa of the next rank down there are in `taxa[label, rank]`."""
        columns = []
        for above, below in pairwise(self.taxa.T):
            one_of_each = np.unique(below[: self.species], return_index=True)[1]
            columns.append(np.bincount(above[one_of_each], minlength=above.max() + 2)[above])
        return np.column_stack(columns)

    @cached_property
    def named(self) -> Array:
        """`named[label, rank]`: whether the label has a name at the rank. The last row serves the label -1."""
        rows = [*self.lineages, ("",) * len(self.ranks)]
        return np.column_stack([[bool(lineage[rank]) for lineage in rows] for rank in range(len(self.ranks))])
