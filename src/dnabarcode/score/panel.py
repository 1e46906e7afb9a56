"""The classifiers of a trained library, scoring together."""

from dataclasses import replace

import numpy as np

from dnabarcode.errors import BarcodeError
from dnabarcode.place.library import Placement
from dnabarcode.run.run import Run
from dnabarcode.score.reliability import tempered
from dnabarcode.score.scores import Scores
from dnabarcode.trained import Trained


class Panel:
    def __init__(self, trained: Trained, run: Run) -> None:
        for plugin in trained.provenance["plugins"]:
            if plugin["name"] not in run.registry.offers[plugin["kind"]]:
                raise BarcodeError(
                    f"{trained.source} needs the {plugin['kind']} '{plugin['name']}': "
                    f"install the plugin {plugin['package']} {plugin['version']}"
                )
        run = replace(run.local, settings=trained.settings, used={})
        self.scorers = [
            (run.classifier(fitted.name).restore(fitted.state), fitted.reliability) for fitted in trained.classifiers
        ]

    def score(self, placement: Placement) -> Scores:
        """Calibrated and fused. A read that matches nothing is never shown to a classifier."""
        scores = Scores.empty(len(placement.reads))
        if not len(rows := np.flatnonzero(placement.matched)):
            return scores
        reads = placement.reads if len(rows) == len(placement.reads) else placement.reads.take(rows)
        assert reads.hits
        parts = [
            scorer.score(reads) if reliability is None else tempered(scorer.score(reads), reads.hits, reliability)
            for scorer, reliability in self.scorers
        ]
        return scores.put(rows, Scores.fused(parts))

    def member_scores(self, placement: Placement) -> dict[str, list[Scores]]:
        """The scores of each member of each ensemble, by model."""
        if not len(rows := np.flatnonzero(placement.matched)):
            return {}
        reads, blank = placement.reads.take(rows), Scores.empty(len(placement.reads))
        return {
            model: [blank.put(rows, member) for member in members]
            for scorer, _ in self.scorers
            for model, members in scorer.member_scores(reads).items()
        }
