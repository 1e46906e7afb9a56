"""Train and test, once for each split."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.decide.decision import decide
from dnabarcode.errors import BarcodeError
from dnabarcode.evaluation.metrics import Metrics, by_species, confusions, measure
from dnabarcode.evaluation.protocol import Protocol
from dnabarcode.place.library import BATCH
from dnabarcode.read.records import Reference
from dnabarcode.run.run import Run
from dnabarcode.score.panel import Panel
from dnabarcode.score.scores import Scores
from dnabarcode.settings import Policy, Settings
from dnabarcode.trained import Trained
from dnabarcode.training import train

FIGURES = ("accuracy", "f1", "euc")


class Spread(NamedTuple):
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Spread:
        sample = list(values)
        return cls(float(np.mean(sample)), float(np.std(sample, ddof=1)) if len(sample) > 1 else 0.0)


@dataclass(frozen=True)
class Trial:
    """One split. Test specimens of a species absent from training are left out, as the papers do."""

    metrics: Metrics
    members: dict[str, list[Metrics]]
    left_out: int
    right: Array
    """For each specimen tested, whether its best guess is right."""
    probability: Array
    """For each, the probability of its best guess, given that its species is in the library."""
    assigned: Array
    """For each, whether the default cut-off gives it a species."""


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    classifiers: tuple[str, ...]
    trials: list[Trial]
    repeats: int = 1

    @property
    def tested(self) -> str:
        """What the outcomes count."""
        return "specimens tested" if self.repeats == 1 else f"tests in {self.repeats} repeats"

    def figure(self, name: str) -> Spread:
        """`accuracy`, `f1` or `euc`, over the splits."""
        return Spread.of(getattr(trial.metrics, name) for trial in self.trials)

    def members(self, name: str) -> dict[str, Spread]:
        """The same figure for single members, by model."""
        return {
            model: Spread.of(getattr(member, name) for trial in self.trials for member in trial.members[model])
            for model in self.trials[0].members
        }

    @property
    def outcomes(self) -> Counter[tuple[str, str]]:
        return sum((trial.metrics.outcomes for trial in self.trials), Counter())

    def as_json(self) -> dict[str, Any]:
        members: dict[str, dict[str, Any]] = defaultdict(dict)
        for name in FIGURES:
            for model, spread in self.members(name).items():
                members[model][name] = spread._asdict()
        return {
            **{name: self.figure(name).mean for name in FIGURES},
            "deviation": {name: self.figure(name).deviation for name in FIGURES},
            "protocol": self.protocol,
            "classifiers": self.classifiers,
            "tested": self.outcomes.total(),
            "left_out": sum(trial.left_out for trial in self.trials),
            "assigned": 100 * float(np.concatenate([trial.assigned for trial in self.trials]).mean()),
            "splits": [{name: getattr(trial.metrics, name) for name in FIGURES} for trial in self.trials],
            "members": dict(members),
            "species": [
                vars(each) | {"recall": each.recall, "precision": each.precision, "f1": each.f1}
                for each in by_species(self.outcomes)
            ],
            "confusions": [
                {"species": true, "guess": best, "specimens": count} for true, best, count in confusions(self.outcomes)
            ],
        }


def evaluate(
    reference: Reference, settings: Settings | None = None, protocol: Protocol | None = None, run: Run | None = None
) -> Evaluation:
    """Train and test on each split. Each repeat trains from a seed of its own."""
    settings, protocol, run = settings or Settings(), protocol or Protocol(), run or Run()
    trials = []
    splits = run.monitor.track("Splits", protocol.splits(reference, settings.seed), protocol.parts * protocol.repeats)
    for number, (training, test) in enumerate(splits):
        trained = train(training, replace(settings, seed=settings.seed + number // protocol.parts), run)
        trials.append(trial(trained, test, run))
    return Evaluation(str(protocol), tuple(trained.settings.classifiers), trials, protocol.repeats)


def trial(trained: Trained, test: Reference, run: Run) -> Trial:
    library, panel = trained.library, Panel(trained, run)
    taxonomy = library.taxonomy
    labels = np.array([taxonomy.label_of.get(lineage, taxonomy.species) for lineage in test.lineages])
    if not len(rows := np.flatnonzero(labels < taxonomy.species)):
        raise BarcodeError(f"{test.source}: no test specimen is of a species in the training set")

    def judge(_: None, batch: Array) -> tuple[Scores, dict[str, list[Scores]], list[bool]]:
        placement = library.place([test.sequences[row] for row in batch])
        scores = panel.score(placement)
        calls = decide(library, trained.novelty, placement, scores, Policy())
        return scores, panel.member_scores(placement), [call.status == "assigned" for call in calls]

    batches = np.split(rows, range(BATCH, len(rows), BATCH))
    judged = run.monitor.track("Testing", run.local.map(judge, None, batches), len(batches))
    fused, members, assigned = zip(*judged, strict=True)
    scores, truth = Scores.joined(fused), labels[rows]

    def member(model: str, number: int) -> Metrics:
        parts = (each[model][number] if each else blank for each, blank in zip(members, fused, strict=True))
        return measure(truth, Scores.joined(list(parts)), taxonomy)

    models = max(members, key=len)
    return Trial(
        measure(truth, scores, taxonomy),
        {model: [member(model, number) for number in range(len(each))] for model, each in models.items()},
        len(test) - len(rows),
        scores.species[:, 0] == truth,
        scores.probability[:, 0],
        np.concatenate(assigned),
    )
