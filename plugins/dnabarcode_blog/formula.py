"""Logic formulas over sites. A site is an alignment column, counted from 1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnabarcode.api import LETTERS, MISSING, Array


class Literal(NamedTuple):
    site: int
    state: int
    negated: bool = False

    def __str__(self) -> str:
        return f"{'not ' * self.negated}(v{self.site} = {LETTERS[self.state]})"

    @property
    def accepts(self) -> Array:
        """For each state, whether the literal is true. On missing data it never is."""
        states = np.arange(len(LETTERS))
        return np.asarray(((states == self.state) != self.negated) & (states != MISSING))


type Clause = tuple[Literal, ...]
"""A conjunction."""


@dataclass(frozen=True)
class Formula:
    """A disjunction of clauses, the widest first. With none, it never holds."""

    clauses: tuple[Clause, ...] = ()

    def __str__(self) -> str:
        clauses = [" and ".join(map(str, clause)) for clause in self.clauses]
        if len(clauses) == 1:
            return clauses[0]
        return " or ".join(f"[{clause}]" for clause in clauses)

    @property
    def sites(self) -> list[int]:
        return sorted({literal.site for clause in self.clauses for literal in clause})


@dataclass(frozen=True)
class Selection:
    """The sites that a formula was free to use."""

    sites: tuple[int, ...]
    alpha: int
    """The fewest of these sites that speak for the class of any one specimen."""
    bound: int
    """No choice among the candidate sites has a larger alpha."""

    @property
    def optimal(self) -> bool:
        return self.alpha == self.bound

    @property
    def columns(self) -> Array:
        return np.array(self.sites, np.int64) - 1
