"""The accuracy to expect of a library at each rank."""

from dataclasses import dataclass

import numpy as np

from dnabarcode.audit.survey import Survey
from dnabarcode.place.library import Library


@dataclass(frozen=True)
class RankAccuracy:
    """What became of the specimens when each was left out in turn. Shares are in percent."""

    rank: str
    tested: int
    """The specimens whose taxon at this rank has another."""
    best_guess: float
    """The share whose likeliest lineage is right at this rank, whatever the cut-off."""
    right: float
    wrong: float
    lone: int
    """The specimens that are the only one of their taxon, and so stand for taxa that the library lacks."""
    lone_misnamed: float
    """The share of those that got another taxon's name at this rank."""

    @property
    def unnamed(self) -> float:
        return max(100 - self.right - self.wrong, 0) if self.tested else 0.0


def accuracy_by_rank(library: Library, survey: Survey) -> list[RankAccuracy]:
    taxonomy, labels = library.taxonomy, library.haplotype_labels
    figures = []
    for level, rank in enumerate(taxonomy.ranks):
        taxon = taxonomy.taxa[labels, level]
        specimens = library.copies * taxonomy.named[labels, level]
        lone = specimens * (np.bincount(taxon + 1, specimens)[taxon + 1] == 1)
        tested = specimens - lone
        right = taxonomy.taxa[survey.guess, level] == taxon
        named = (survey.depth > level) & taxonomy.named[survey.guess, level]
        best, *shares = (
            100 * float(weight[chosen].sum() / max(weight.sum(), 1))
            for weight, chosen in ((tested, right), (tested, named & right), (tested, named & ~right), (lone, named))
        )
        figures.append(RankAccuracy(rank, int(tested.sum()), best, shares[0], shares[1], int(lone.sum()), shares[2]))
    return figures
