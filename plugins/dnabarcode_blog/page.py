"""The page of `barcode rules`."""

from statistics import median
from typing import TYPE_CHECKING

from dnabarcode.api import confusions, report
from dnabarcode_blog.results import Study
from dnabarcode_blog.rule_tables import TITLES
from dnabarcode_blog.text import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CELLS = 30_000
NAMED_SITES = 5


def rules_page(study: Study) -> report.Page:
    lengths = study.clause_lengths
    figures = [
        report.Figure(
            f"{sum(bool(rule.formula.clauses) for rule in study.rules):,}",
            f"of {len(study.rules):,} species have a formula",
        ),
        report.Figure(f"{median(lengths):g}" if lengths else "n/a", "literals in the median clause"),
        report.Figure(f"{len(study.usage):,}", f"of {study.width:,} sites used"),
        report.Figure(f"{study.training_error:.2f}%", TITLES["training_error"]),
    ]
    sections = [_formulas(study), *([_grid(study), _usage(study)] if lengths else [])]
    if study.trials:
        figures += [
            report.Figure(f"{study.figure(each).mean:.2f}%", TITLES[each]) for each in ("strict_error", "accuracy")
        ]
        sections.append(_tests(study))
    subject = f"{study.source}, from up to {study.options.beta} sites for each species"
    return report.Page("The sites that tell species apart", subject, figures, sections)


def _formulas(study: Study) -> report.Section:
    columns = [
        report.Column("Species", "taxon"),
        report.Column("Formula", "code"),
        report.Column("Status", colours={"separated": "blue", "partial": "orange", "inseparable": "red"}),
        report.Column("Specimens", "number"),
        report.Column("Holds for", "number"),
        report.Column("And for others", "number"),
        report.Column("Collides with", "prose"),
    ]
    rows = [
        (
            *(rule.species, rule.formula, rule.status),
            *(rule.coverage.own, rule.coverage.right, rule.coverage.wrong, listed(rule.collides_with)),
        )
        for rule in study.rules
    ]
    text = "(v25 = A) is true of a sequence with A in column 25 of the alignment. Counts are of training specimens."
    return report.Section("Formulas", [text, report.Table(columns, rows)])


def _grid(study: Study) -> report.Section:
    rules = [rule for rule in study.rules if rule.formula.clauses]
    used: set[int] = set()
    shown = 0
    while shown < len(rules) and (shown + 1) * len(wider := used.union(rules[shown].formula.sites)) <= MOST_CELLS:
        shown, used = shown + 1, wider
    places = [place for place, site in enumerate(study.sites) if site in used]
    rows = [
        (rule.species, "".join(rule.consensus[place] for place in places), rule.formula.sites) for rule in rules[:shown]
    ]
    text = "The commonest base of each species at each site that a formula uses. Its own formula uses the solid ones."
    if shown < len(rules):
        text += f" These are the first {shown:,} of the {len(rules):,} species that have a formula."
    return report.Section("Species by site", [text, report.Grid(sorted(used), rows)])


def _usage(study: Study) -> report.Section:
    def draw(axes: Axes) -> None:
        axes.vlines(list(study.usage), 0, list(study.usage.values()), color=report.COLOURS["blue"], linewidth=1.5)
        named: list[int] = []
        for site in sorted(study.usage, key=lambda site: (-study.usage[site], site))[:NAMED_SITES]:
            if all(abs(site - other) > study.width / 25 for other in named):
                named.append(site)
                axes.annotate(f"v{site}", (site, study.usage[site]), (0, 3), textcoords="offset points", ha="center")
        axes.set(xlabel="Column of the alignment", xlim=(0, study.width + 1))
        axes.set(ylabel="Formulas", ylim=(0, 1.15 * max(study.usage.values())))
        axes.locator_params("y", integer=True)

    return report.Section("Site usage", [report.plot("How many formulas use each site.", draw, (11.8, 3))])


def _tests(study: Study) -> report.Section:
    text = (
        f"On {study.outcomes.total():,} held-out specimens ({study.protocol}). "
        "Counted strictly, a specimen is right only if its species' formula, and no other, holds."
    )
    columns = [report.Column("Figure (%)"), *(report.Column(title, "number", 2) for title in ("Mean", "Deviation"))]
    parts: list[report.Part] = [
        text,
        report.Table(columns, [(title, *study.figure(name)) for name, title in TITLES.items()]),
    ]
    if confused := [(true, guess or "(no match)", count) for true, guess, count in confusions(study.outcomes)]:
        names = [report.Column(title, "taxon") for title in ("Species", "Taken for")]
        parts.append(report.Table([*names, report.Column("Specimens", "number")], confused))
    return report.Section("Tests", parts)
