"""The page of `barcode evaluate`."""

from typing import TYPE_CHECKING

import numpy as np

from dnabarcode.evaluation.metrics import by_species, confusions, hardest_first
from dnabarcode.evaluation.trials import Evaluation
from dnabarcode.write.report.parts import COLOURS, Column, Figure, Page, Section, Table
from dnabarcode.write.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BINS = 10
TITLES = {"accuracy": "accuracy", "f1": "macro F1", "euc": "EUC"}


def figure_rows(evaluation: Evaluation) -> list[tuple[str, float, float]]:
    """The title, mean and deviation of each figure."""
    rows = [(title, *evaluation.figure(name)) for name, title in TITLES.items()]
    for name, title in TITLES.items():
        rows += [(f"{title} of one {model} member", *spread) for model, spread in evaluation.members(name).items()]
    return rows


def evaluation_page(evaluation: Evaluation, source: str) -> Page:
    summary = evaluation.as_json()
    figures = [
        Figure(f"{summary['accuracy']:.2f}%", "of best guesses right"),
        Figure(f"{summary['f1']:.2f}%", "macro F1"),
        Figure(f"{summary['euc']:.2f}%", "EUC, where lower is better"),
        Figure(f"{summary['assigned']:.1f}%", "named at the default cut-off"),
        Figure(f"{summary['tested']:,}", f"{evaluation.tested}, of {len(summary['species']):,} species"),
    ]
    text = "EUC is 100 less the mean area under each species' ROC curve. The deviation is over splits, or over members."
    if summary["left_out"]:
        text += f" Left out, because training lacked their species: {summary['left_out']:,} of the test specimens."
    columns = [Column("Figure (%)"), Column("Mean", "number", 2), Column("Deviation", "number", 2)]
    metrics = Section("Metrics", [text, Table(columns, figure_rows(evaluation))])
    subject = f"{' + '.join(evaluation.classifiers)} on {source}, {evaluation.protocol}"
    sections = [metrics, _reliability(evaluation), _confusions(evaluation), _species(evaluation)]
    return Page("How well it classifies", subject, figures, sections)


def _reliability(evaluation: Evaluation) -> Section:
    claimed = np.concatenate([trial.probability for trial in evaluation.trials])
    right = np.concatenate([trial.right for trial in evaluation.trials])
    _, bins, sizes = np.unique(
        np.minimum(claimed * BINS, BINS - 1).astype(int), return_inverse=True, return_counts=True
    )
    expected, observed = np.bincount(bins, claimed) / sizes, np.bincount(bins, right) / sizes
    # Wilson's 95% interval, which stays honest for a bin of a few specimens. A repeat brings no new ones.
    z2 = 1.96**2 / np.maximum(sizes / evaluation.repeats, 1)
    centre, half = (observed + z2 / 2) / (1 + z2), np.sqrt(z2 * observed * (1 - observed) + z2**2 / 4) / (1 + z2)

    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=COLOURS["grey"], linestyle="--", linewidth=1, label="perfect")
        axes.vlines(expected, centre - half, centre + half, color=COLOURS["sky"], linewidth=2, label="95% interval")
        axes.plot(expected, observed, "o", color=COLOURS["blue"], label="observed")
        for x, top, size in zip(expected, centre + half, sizes, strict=True):
            axes.annotate(f"{size:,}", (x, top), (0, 5), textcoords="offset points", ha="center", fontsize=8)
        axes.set(
            xlabel="Probability of the best guess", ylabel="Share that are right", xlim=(0, 1.04), ylim=(-0.03, 1.08)
        )

    error = 100 * np.average(abs(expected - observed), weights=sizes)
    text = (
        "Guesses made with a probability of 0.8 should be right 8 times in 10. "
        f"Here, probability and outcome differ by {error:.2f} points on average (the expected calibration error)."
    )
    caption = "Probabilities are given that the species is in the library. Numbers are the specimens in each tenth."
    return Section("Reliability", [text, plot(caption, draw, (7.3, 4))])


def _confusions(evaluation: Evaluation) -> Section:
    outcomes = evaluation.outcomes
    tested = {each.species: each.specimens for each in by_species(outcomes)}
    rows = [
        (true, guess or "(no match)", count, 100 * count / tested[true], outcomes[guess, true])
        for true, guess, count in confusions(outcomes)
    ]
    columns = [
        *(Column("Species", "taxon"), Column("Taken for", "taxon"), Column("Specimens", "number")),
        *(Column("% of the species", "share", 1), Column("The other way round", "number")),
    ]
    return Section("Confused pairs", [Table(columns, rows) if rows else "Every best guess was right."])


def _species(evaluation: Evaluation) -> Section:
    columns = [
        *(Column("Species", "taxon"), Column("Specimens", "number"), Column("Right", "number")),
        *(Column(f"{title} (%)", "share", 1) for title in ("Recall", "Precision", "F1")),
    ]
    rows = [
        (each.species, each.specimens, each.right, each.recall, each.precision if each.guessed else None, each.f1)
        for each in hardest_first(evaluation.outcomes)
    ]
    return Section("Species", ["The hardest first.", Table(columns, rows)])
