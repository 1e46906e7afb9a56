"""The classifiers of a trained library, scoring together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.errors import BarcodeError
from dnabarcode.place.library import Placement
from dnabarcode.place.reads import Reads
from dnabarcode.plugin.contracts import Scorer
from dnabarcode.run.run import Run
from dnabarcode.score.logit import Weights
from dnabarcode.score.reliability import tempered
from dnabarcode.score.scores import Scores
from dnabarcode.sequences import MISSING
from dnabarcode.trained import Fitted, Trained


@dataclass(frozen=True)
class _Judge:
    scorer: Scorer
    reliability: Weights | None
    needs_columns: bool

    @classmethod
    def of(cls, fitted: Fitted, run: Run) -> Self:
        classifier = run.classifier(fitted.name)
        return cls(classifier.restore(fitted.state), fitted.reliability, classifier.needs_columns)

    def competent(self, placement: Placement) -> Array:
        """Not for a read that matches nothing, nor by sites for one that has none, as one of another marker has not."""
        return (placement.reads.sites != MISSING).any(axis=1) if self.needs_columns else placement.matched

    def score(self, all_reads: Reads, rows: Array) -> Scores:
        scores = Scores.empty(len(all_reads))
        if not len(rows):
            return scores
        reads = all_reads if len(rows) == len(all_reads) else all_reads.take(rows)
        assert reads.hits
        claimed = self.scorer.score(reads)
        return scores.put(
            rows, claimed if self.reliability is None else tempered(claimed, reads.hits, self.reliability)
        )


class Panel:
    def __init__(self, trained: Trained, run: Run) -> None:
        for plugin in trained.provenance["plugins"]:
            if plugin["name"] not in run.registry.offers[plugin["kind"]]:
                raise BarcodeError(
                    f"{trained.source} needs the {plugin['kind']} '{plugin['name']}': "
                    f"install the plugin {plugin['package']} {plugin['version']}"
                )
        run = replace(run.local, settings=trained.settings, used={})
        self.judges = [_Judge.of(fitted, run) for fitted in trained.classifiers]

    def score(self, placement: Placement) -> Scores:
        """Calibrated, and fused among the classifiers that can judge each read."""
        competent = [judge.competent(placement) for judge in self.judges]
        parts = [
            judge.score(placement.reads, np.flatnonzero(able))
            for judge, able in zip(self.judges, competent, strict=True)
        ]
        fused = Scores.fused(parts)
        return Scores(fused.species, fused.probability * (len(parts) / np.sum(competent, axis=0).clip(1))[:, None])

    def member_scores(self, placement: Placement) -> dict[str, list[Scores]]:
        """The scores of each member of each ensemble, by model."""
        blank = Scores.empty(len(placement.reads))
        return {
            model: [blank.put(rows, member) for member in members]
            for judge in self.judges
            if len(rows := np.flatnonzero(judge.competent(placement)))
            for model, members in judge.scorer.member_scores(placement.reads.take(rows)).items()
        }
