"""What encoders, models and classifiers must do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from dnabarcode.arrays import Array, Arrays, Bases
from dnabarcode.place.reads import Reads
from dnabarcode.score.scores import Scores
from dnabarcode.sequences import MISSING
from dnabarcode.taxonomy import Taxonomy

if TYPE_CHECKING:
    from torch import nn

    from dnabarcode.place.probes import Probes
    from dnabarcode.run.run import Run


class Encoder(ABC):
    """Turns reads into pictures."""

    needs_columns = True

    def __init__(self, options: Any) -> None:
        self.options = options

    @abstractmethod
    def encode(self, reads: Reads, member: int = 0) -> Array:
        """float32 `[read, row, column, channel]`. Each member of an ensemble may get a picture of its own."""


class SiteEncoder(Encoder):
    """An encoder whose row `i` depends only on the `span` bases from column `i` on: networks run fast on these."""

    span: int

    @abstractmethod
    def table(self, member: int = 0) -> Array:
        """float32 `[5 ** span, width]`: the row for each word, numbered as `words` does."""

    def words(self, sites: Bases) -> Array:
        """`[read, row]`: each run of `span` sites as a number in base 5, with 4 for a gap or missing data."""
        rows = sites.shape[1] - self.span + 1
        digits = np.minimum(sites, MISSING)
        words = np.zeros((len(sites), rows), np.int32)
        for offset in range(self.span):
            words = words * 5 + digits[:, offset : offset + rows]
        return words

    def encode(self, reads: Reads, member: int = 0) -> Array:
        return np.asarray(self.table(member)[self.words(reads.sites)][..., None])


@dataclass(frozen=True)
class NetworkShape:
    """What a network is built for."""

    rows: int
    columns: int
    channels: int
    species: int
    paper: bool = False
    """True under `--recipe paper`: sizes must be the published ones."""


class Model(ABC):
    """A network topology."""

    def __init__(self, options: Any) -> None:
        self.options = options

    @abstractmethod
    def build(self, shape: NetworkShape) -> nn.Module:
        """An untrained network from `[read, channel, row, column]` to `[read, species]` logits."""


@dataclass(frozen=True)
class TrainingSet:
    """The distinct sequences of each species, in an order that does not depend on the file's."""

    reads: Reads
    species: Array
    """The label of each read, below `taxonomy.species`. Every species has at least one read."""
    copies: Array
    """The number of specimens that each read stands for."""
    taxonomy: Taxonomy
    probes: Probes | None = None
    """References placed as if they were new reads. Absent in a rehearsal."""
    rehearsal: bool = False
    """True when the fit only serves to calibrate on held-out specimens: a cheaper one, as sure of itself, will do."""


@dataclass(frozen=True)
class State:
    """All that a trained classifier keeps: arrays, and values that JSON can hold."""

    arrays: Arrays = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)


class Scorer(ABC):
    """A trained classifier, ready for reads. Several threads call it at once."""

    @abstractmethod
    def score(self, reads: Reads) -> Scores:
        """Score a batch of at least one read. No row may depend on the others."""

    def member_scores(self, reads: Reads) -> dict[str, list[Scores]]:
        """For an ensemble, the scores of each member, by model."""
        return {}


class Classifier(ABC):
    """Learns species from a training set."""

    calibrated = False
    """True if its probabilities are already fitted on held-out specimens. If not, the core holds some out."""

    def __init__(self, options: Any, run: Run) -> None:
        self.options = options
        self.run = run

    @property
    def needs_columns(self) -> bool:
        """Whether it reads `Reads.sites`."""
        return True

    @abstractmethod
    def fit(self, data: TrainingSet) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> Scorer: ...
