"""The tables of Nanni et al. (2024), from a folder of NAME.train.fasta.gz and NAME.test.fasta.gz files.

    paper_tables.py FOLDER [--tables models encoders svm] [--seeds 3] [--keep FOLDER]

Each figure is the mean over the seeds. Sets named NAME-1, NAME-2, ... are replicates, and share a row.
"""

import argparse
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from dnabarcode import api
from dnabarcode.score.panel import Panel
from hard_reads import COPIES, fragment

ENCODERS = "1-hot", "2mer", "2mer-p", "2mer-p-all"
CNN1, CNN2, ATT, FCGR = "cnn1:2mer-p", "cnn2:2mer-p", "att:2mer-p", "cnn1:fcgr"
NEAREST, CALIBRATED_FUSION = "nearest", "nearest and networks"
SVM_FUSIONS = {"nearest+CNN1+SVM": [CNN1], "nearest+CNN1+ATT+SVM": [CNN1, ATT]}
TABLES = {
    "models": {
        "CNN1": [CNN1],
        "CNN2": [CNN2],
        "ATT": [ATT],
        "FCGR": [FCGR],
        "CNN1+CNN2": [CNN1, CNN2],
        "CNN1+ATT": [CNN1, ATT],
        "CNN1+ATT+FCGR": [CNN1, ATT, FCGR],
        "nearest": [NEAREST],
        "nearest+CNN1+ATT+FCGR": [CALIBRATED_FUSION],
        **{name: [name] for name in SVM_FUSIONS},
    },
    "encoders": {f"{model}:{each}": [f"{model}:{each}"] for model in ("cnn1", "cnn2") for each in ENCODERS},
    "svm": {f"svm:{each}": [f"svm:{each}"] for each in ENCODERS[:3]},
}
FIGURES = {
    "accuracy": "Accuracy (%)",
    "f1": "Macro F1 (%)",
    "euc": "EUC",
    "fragments": "Accuracy on 200-base fragments (%)",
    "members": "Accuracy of single members (%)",
    "deviation": "Deviation of the members' accuracy",
}


class Trial:
    """One set and one seed. Each classifier is trained once, and fusions add up its scores."""

    def __init__(self, path: Path, settings: api.Settings, run: api.Run, keep: Path | None) -> None:
        self.name, self.settings, self.run, self.keep = path.name.split(".")[0], settings, run, keep
        self.training = api.read_reference(path)
        self.library = api.Library.build(self.training, run)
        test, taxonomy = (
            api.read_reference(path.with_name(path.name.replace(".train.", ".test."))),
            self.library.taxonomy,
        )
        labels = np.array([taxonomy.label_of.get(lineage, taxonomy.species) for lineage in test.lineages])
        rows, random = np.flatnonzero(labels < taxonomy.species), np.random.default_rng(0)
        whole = [test.sequences[row].replace(b"-", b"") for row in rows]
        self.truth = labels[rows]
        self.placement = self.library.place(whole + [fragment(read, random) for read in whole * COPIES])
        self.known: dict[str, api.Arrays] = {}

    def figures(self, parts: list[str]) -> dict[str, float]:
        results = [self._result(part) for part in parts]
        scores = api.Scores.fused([api.Scores(each["species"], each["probability"]) for each in results])
        count = len(self.truth)
        metrics = api.measure(
            self.truth, api.Scores(scores.species[:count], scores.probability[:count]), self.library.taxonomy
        )
        figures = {name: getattr(metrics, name) for name in ("accuracy", "f1", "euc")}
        figures["fragments"] = 100 * np.mean(scores.species[count:, 0] == np.tile(self.truth, COPIES))
        if len(parts) == 1 and len(members := results[0]["members"]) > 1:
            figures["members"], figures["deviation"] = members.mean(), members.std(ddof=1)
        return figures

    def _result(self, part: str) -> api.Arrays:
        label = f"{self.name} {self.settings.recipe} {self.settings.seed} {part.replace(':', ' ')}.npz"
        if part not in self.known:
            if self.keep and (self.keep / label).exists():
                return dict(np.load(self.keep / label))
            scores, members = self._scores(part)
            right = [100 * np.mean(each.species[: len(self.truth), 0] == self.truth) for each in members]
            self.known[part] = vars(scores) | {"members": np.array(right)}
            if self.keep:
                np.savez(self.keep / label, **self.known[part])
        return self.known[part]

    @cached_property
    def _fusion(self) -> api.Trained:
        """Serves for each of its parts too: a member is the same whatever other models train beside it."""
        settings = replace(self.settings, classifiers=[NEAREST], models=[CNN1, ATT, FCGR])
        return api.train(self.training, settings, self.run)

    def _scores(self, part: str) -> tuple[api.Scores, list[api.Scores]]:
        """The scores of the reads that matched the library, and those of each member."""
        if part == CALIBRATED_FUSION:
            return Panel(self._fusion, self.run).score(self.placement), []
        if part in SVM_FUSIONS:
            settings = replace(self.settings, classifiers=[NEAREST, "svm"], models=SVM_FUSIONS[part])
            return Panel(api.train(self.training, settings, self.run), self.run).score(self.placement), []
        if part in (NEAREST, CNN1, ATT, FCGR):
            fitted = self._fusion.classifiers[part != NEAREST]
            state = fitted.state if part == NEAREST else replace(fitted.state, values={part: fitted.state.values[part]})
            scorer = replace(self.run, settings=self._fusion.settings).classifier(fitted.name).restore(state)
        else:  # Calibration would change no best guess, so these do without.
            model, _, encoder = part.partition(":")
            settings = replace(self.settings, encoder=encoder, models=[] if model == "svm" else [model])
            classifier = replace(self.run, settings=settings).classifier("svm" if model == "svm" else "ensemble")
            scorer = classifier.restore(classifier.fit(self.library.training_set()))
        rows, blank = np.flatnonzero(self.placement.matched), api.Scores.empty(len(self.placement.reads))
        whole = rows[rows < len(self.truth)]
        members = scorer.member_scores(self.placement.reads.take(whole)).values()
        scores = blank.put(rows, scorer.score(self.placement.reads.take(rows)))
        return scores, [blank.put(whole, member) for model in members for member in model]


def show(title: str, cells: dict[tuple[str, str, int], list[float]], digits: int) -> None:
    """A Markdown table from figures by column, set and seed."""
    columns, sets, seeds = (list(dict.fromkeys(key[axis] for key in cells)) for axis in range(3))
    print(f"\n{title}\n\n| | {' | '.join(sets)} | Mean | Seeds |\n|{'---|' * (len(sets) + 3)}")
    for column in columns:
        table = np.array([[np.mean(cells.get((column, name, seed), np.nan)) for seed in seeds] for name in sets])
        means = [f"{value:.{digits}f}" for value in (*table.mean(axis=1), table.mean())]
        by_seed = ", ".join(f"{value:.{digits}f}" for value in table.mean(axis=0))
        print(f"| {column} | {' | '.join(means)} | {by_seed} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--only", nargs="+", metavar="ROW", help="just these rows of the tables, such as CNN1")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--recipe", choices=["default", "paper"], default="default")
    parser.add_argument("--threads", type=int, default=api.Run().threads)
    parser.add_argument("--keep", type=Path, help="a folder that keeps scores, for a later run to go on from")
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.folder.glob("*.train.fasta.gz"))):
        parser.error(f"{arguments.folder} holds no NAME.train.fasta.gz")
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)

    run, cells = api.Run(threads=arguments.threads), defaultdict(lambda: defaultdict(list))
    for seed in range(1, arguments.seeds + 1):
        for path in paths:
            trial = Trial(path, api.Settings(seed=seed, recipe=arguments.recipe), run, arguments.keep)
            for table in arguments.tables:
                for row in filter(lambda row: row in (arguments.only or [row]), TABLES[table]):
                    for figure, value in trial.figures(TABLES[table][row]).items():
                        cells[table, figure][row, re.sub(r"-\d+$", "", trial.name), seed].append(value)
    for (table, figure), values in cells.items():
        show(f"{FIGURES[figure]}: {table}", values, 3 if figure == "euc" else 2)


if __name__ == "__main__":
    main()
