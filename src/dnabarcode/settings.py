"""What to train."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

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
