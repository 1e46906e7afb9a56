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
from dnabarcode.taxonomy import Taxonomy
from dnabarcode.trained import Fitted, Trained


@dataclass(frozen=True)
class _Judge:
    scorer: Scorer
    reliability: Weights | None
    needs_columns: bool
    taxonomy: Taxonomy

    @classmethod
    def of(cls, fitted: Fitted, taxonomy: Taxonomy, run: Run) -> Self:
        classifier = run.classifier(fitted.name)
        return cls(classifier.restore(fitted.state), fitted.reliability, classifier.needs_columns, taxonomy)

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
        if self.reliability is not None:
            claimed = tempered(self.taxonomy, claimed, reads.hits, self.reliability)
        return scores.put(rows, claimed)


class Panel:
    def __init__(self, trained: Trained, run: Run) -> None:
        for plugin in trained.provenance["plugins"]:
            if plugin["name"] not in run.registry.offers[plugin["kind"]]:
                raise BarcodeError(
                    f"{trained.source} needs the {plugin['kind']} '{plugin['name']}': "
                    f"install the plugin {plugin['package']} {plugin['version']}"
                )
        run = replace(run.local, settings=trained.settings, used={})
        self.judges = [_Judge.of(fitted, trained.library.taxonomy, run) for fitted in trained.classifiers]

    def score(self, placement: Placement) -> Scores:
        """Calibrated, fused, and scaled to the largest total of any classifier: one that knows nothing has no veto."""
        parts = [judge.score(placement.reads, np.flatnonzero(judge.competent(placement))) for judge in self.judges]
        fused, totals = Scores.fused(parts), np.array([part.probability.sum(axis=1, keepdims=True) for part in parts])
        return Scores(fused.species, fused.probability * (totals.max(axis=0) / totals.mean(axis=0).clip(1e-300)))

    def member_scores(self, placement: Placement) -> dict[str, list[Scores]]:
        """The scores of each member of each ensemble, by model."""
        blank = Scores.empty(len(placement.reads))
        return {
            model: [blank.put(rows, member) for member in members]
            for judge in self.judges
            if len(rows := np.flatnonzero(judge.competent(placement)))
            for model, members in judge.scorer.member_scores(placement.reads.take(rows)).items()
        }
