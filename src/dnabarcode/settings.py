"""What to train, and how to decide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from dnabarcode.errors import UsageError

DEFAULT_CLASSIFIER = "nearest"
DEFAULT_SEED = 1

Recipe = Literal["default", "paper"]
Device = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True)
class Settings:
    """The options of `barcode train` that shape the trained file. `None` leaves the choice to the classifier."""

    classifiers: Sequence[str] = ()
    encoder: str | None = None
    models: Sequence[str] = ()
    """Each is `NAME` or `NAME:ENCODER`."""
    members: int | None = None
    epochs: int | None = None
    recipe: Recipe = "default"
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By plugin, what `--set` gives: `{"blog": {"beta": 10}}`."""
    seed: int = DEFAULT_SEED

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Self:
        """From JSON."""
        return cls(**{**values, "classifiers": tuple(values["classifiers"]), "models": tuple(values["models"])})


@dataclass(frozen=True)
class Policy:
    """The options of `barcode classify` that shape a call."""

    min_confidence: float = 0.7
    novel_prior: float = 0.2
    """The share of reads expected from species that the library lacks."""

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise UsageError(f"--min-confidence is a probability from 0 to 1, not {self.min_confidence:g}")
        if not 0 <= self.novel_prior < 1:
            raise UsageError(f"--novel-prior is a share from 0 to below 1, not {self.novel_prior:g}")
