"""What `barcode rules` finds, as plain data. Sites count from 1, and figures of merit are in percent."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from dnabarcode.api import Metrics, Spread
from dnabarcode_blog.formula import Formula, Selection
from dnabarcode_blog.options import Options

FIGURES = ("accuracy", "f1", "euc", "strict_accuracy", "strict_error", "training_error")


@dataclass(frozen=True)
class Coverage:
    """For how many specimens a formula holds: of its own species, and of the others."""

    right: int = 0
    own: int = 0
    wrong: int = 0
    others: int = 0

    def __add__(self, other: Coverage) -> Coverage:
        return Coverage(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def covered(self) -> int:
        return self.right + self.wrong

    @property
    def correct_share(self) -> float | None:
        """The paper's correct coverage."""
        return self.right / self.own if self.own else None

    @property
    def wrong_share(self) -> float | None:
        """The paper's wrong coverage."""
        return self.wrong / self.others if self.others else None


@dataclass(frozen=True)
class SpeciesRule:
    species: str
    formula: Formula
    selection: Selection
    ratio: float
    """The paper's lambda."""
    coverage: Coverage
    """On the training specimens."""
    collides_with: tuple[str, ...]
    colliding: tuple[str, ...]
    """The ids of its specimens that were set aside for looking like those of other species."""
    short: tuple[str, ...]
    """The ids of those set aside for covering too few sites."""
    consensus: str
    """Its commonest state at each of the study's `sites`, or N."""

    @property
    def status(self) -> Literal["separated", "partial", "inseparable"]:
        if not self.formula.clauses:
            return "inseparable"
        return "partial" if self.collides_with else "separated"


@dataclass(frozen=True)
class Prediction:
    id: str
    species: str
    predicted: str
    """The best guess, or "" for a sequence that is like no reference."""
    confidence: float
    holding: tuple[str, ...]
    """The species whose formulas hold."""

    @property
    def strictly_right(self) -> bool:
        return self.holding == (self.species,)


@dataclass(frozen=True)
class Trial:
    """One split. Test specimens of a species absent from training are left out, as the paper does."""

    metrics: Metrics
    training_error: float
    predictions: list[Prediction]
    left_out: int
    coverage: list[Coverage]
    """Of each species' formula, on the test specimens."""
    covered: dict[str, list[str]]
    """By species, the ids of the training specimens that its formula covers."""
    usage: Counter[int]
    """By site, the number of formulas that use it."""

    @property
    def figures(self) -> dict[str, float]:
        strict = 100 * sum(each.strictly_right for each in self.predictions) / len(self.predictions)
        values = self.metrics.accuracy, self.metrics.f1, self.metrics.euc, strict, 100 - strict, self.training_error
        return dict(zip(FIGURES, values, strict=True))


@dataclass(frozen=True)
class Study:
    """The rules learnt from all the data, and any tests of the method."""

    source: str
    options: Options
    width: int
    """The number of alignment columns."""
    rules: list[SpeciesRule]
    usage: Counter[int]
    """By site, the number of formulas that use it."""
    training_error: float
    protocol: str
    trials: list[Trial]

    @property
    def sites(self) -> list[int]:
        return sorted(self.usage)

    @property
    def clause_lengths(self) -> list[int]:
        return [len(clause) for rule in self.rules for clause in rule.formula.clauses]

    def figure(self, name: str) -> Spread:
        """One of `FIGURES`, over the trials."""
        return Spread.of(trial.figures[name] for trial in self.trials)

    def test_coverage(self, species: int) -> Coverage:
        return sum((trial.coverage[species] for trial in self.trials), Coverage())

    @property
    def test_usage(self) -> Counter[int]:
        return sum((trial.usage for trial in self.trials), Counter())

    @property
    def outcomes(self) -> Counter[tuple[str, str]]:
        return sum((trial.metrics.outcomes for trial in self.trials), Counter())
