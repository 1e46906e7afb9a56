"""The answer for one read."""

from typing import Literal, NamedTuple

from dnabarcode.read.records import Lineage

Status = Literal["assigned", "ambiguous", "novel", "uncertain", "no_match"]


class Call(NamedTuple):
    """One row of the result table, less the read's id."""

    status: Status
    lineage: Lineage = ()
    """The likeliest lineage, one name for each rank of the library; empty for `no_match`."""
    confidences: tuple[float, ...] = ()
    """For each rank, the probability that `lineage` is right down to it. It never rises down the ranks."""
    depth: int = 0
    """How many ranks reach the cut-off: `lineage[:depth]` is the answer, and its last name is never empty."""
    best_species: str = ""
    best_species_probability: float = 0.0
    candidates: tuple[str, ...] = ()
    nearest_id: str = ""
    identity: float = 0.0
    """In percent."""
    overlap: int = 0
    strand: Literal["+", "-", ""] = ""

    @property
    def taxon(self) -> str:
        return self.lineage[self.depth - 1] if self.depth else ""

    @property
    def confidence(self) -> float | None:
        return self.confidences[self.depth - 1] if self.depth else None
