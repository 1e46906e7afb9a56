"""Which specimens to train on, and which to test on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.errors import BarcodeError, UsageError
from dnabarcode.read.names import usual_spelling
from dnabarcode.read.records import Lineage, Reference

DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Protocol:
    """A given test set, stratified folds (five by default), or stratified splits that hold out a share."""

    test: Reference | None = None
    folds: int | None = None
    split: float | None = None
    repeats: int = 1

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in (self.test, self.folds, self.split)) > 1:
            raise UsageError("choose one of --test, --folds and --split")
        if self.split is not None and not 0 < self.split < 1:
            raise UsageError(f"--split is the share to test on, between 0 and 1, such as 0.2; not {self.split:g}")
        if (self.folds is not None and self.folds < 2) or self.repeats < 1:
            raise UsageError("--folds is at least 2, and --repeats at least 1")

    @property
    def parts(self) -> int:
        """The number of splits in one repeat."""
        return 1 if self.test is not None or self.split else self.folds or DEFAULT_FOLDS

    def __str__(self) -> str:
        if self.test is not None:
            name = f"test set {self.test.source}"
        else:
            name = f"stratified {self.split:.0%} split" if self.split else f"stratified {self.parts}-fold"
        return name + (f", {self.repeats} repeats" if self.repeats > 1 else "")

    def splits(self, reference: Reference, seed: int) -> Iterator[tuple[Reference, Reference]]:
        """Training and test sets. Every species stays in training, so one with a single specimen is never tested."""
        for repeat in range(self.repeats):
            if self.test is not None:
                yield reference, _relabelled(self.test, reference)
                continue
            part = self._parts(reference, np.random.default_rng([seed, repeat]))
            for number in range(self.parts):
                if not (part == number).any():
                    raise BarcodeError(f"{reference.source}: too few species have two specimens for a {self}")
                yield reference.take(np.flatnonzero(part != number)), reference.take(np.flatnonzero(part == number))

    def _parts(self, reference: Reference, random: np.random.Generator) -> Array:
        """The split that tests each specimen, or -1."""
        by_species: dict[Lineage, list[int]] = defaultdict(list)
        for i in sorted(range(len(reference)), key=lambda i: (reference.ids[i], reference.sequences[i])):
            by_species[reference.lineages[i]].append(i)
        part, dealt, owed = np.full(len(reference), -1), 0, random.random()
        for lineage, specimens in sorted(by_species.items()):
            if not lineage[-1] or len(specimens) < 2:
                continue
            shuffled = random.permutation(specimens)
            if self.split:
                count, owed = divmod(owed + self.split * len(specimens), 1)
                part[shuffled[: min(int(count), len(specimens) - 1)]] = 0
            else:
                part[shuffled] = (dealt + np.arange(len(specimens))) % self.parts
                dealt += len(specimens)
        return part


def _relabelled(test: Reference, reference: Reference) -> Reference:
    """The test set in the reference's own lineages, matched by name: its file may spell out fewer ranks."""
    lineages = set(reference.lineages)
    named = sorted(lineage for lineage in lineages if lineage[-1])
    by_name = {usual_spelling(each[-1]): each for each in named} | {each[-1]: each for each in named}
    if reference.ranks[-1] not in test.ranks:
        raise BarcodeError(f"{test.source} names no {reference.ranks[-1]}, so it cannot test {reference.source}")
    rank, above = test.ranks.index(reference.ranks[-1]), ("",) * (len(reference.ranks) - 1)

    def own(name: str) -> Lineage:
        return by_name.get(name) or by_name.get(usual_spelling(name), (*above, name))

    theirs = [each if each in lineages else own(each[rank]) for each in test.lineages]
    return replace(test, ranks=reference.ranks, lineages=theirs)
