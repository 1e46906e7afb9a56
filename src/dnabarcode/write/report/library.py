"""The page of `barcode audit`."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from dnabarcode.audit.findings import Finding
from dnabarcode.audit.inspection import ALL_SUSPECT, Audit
from dnabarcode.write.report.parts import COLOURS, Bars, Code, Colour, Column, Figure, Page, Part, Section, Table
from dnabarcode.write.report.plots import cloud, plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ID, _TAXON, _SPECIMENS = Column("Id"), Column("Taxon", "taxon"), Column("Specimens", "number")
_EVIDENCE = Column("Evidence", "prose")


def audit_page(audit: Audit) -> Page:
    reference, lowest = audit.reference, audit.accuracy[-1]
    counts = Counter(each.finding for each in audit.findings)
    figures = [
        Figure(f"{len(reference):,}", f"references of {audit.species:,} taxa"),
        Figure(f"{lowest.right:.1f}%" if lowest.tested else "n/a", f"named rightly to {lowest.rank} when left out"),
        Figure(f"{counts['mislabel']:,}", "probable mislabels"),
        Figure(f"{counts['shared_barcode']:,}", "species that share a barcode"),
        Figure(f"{counts['no_gap']:,}", "species with no barcode gap"),
        Figure(f"{counts['single_sequence']:,}", "species with one sequence"),
    ]
    sections = [_accuracy(audit), _gaps(audit), _mislabels(audit), _groups(audit), *_lists(audit), _window(audit)]
    facts = [
        ("Labels", reference.convention),
        *(("Set aside", f"{count:,}: {reason}") for reason, count in reference.set_aside.items()),
        *(("Note", note) for note in reference.notes),
    ]
    return Page("Audit of a reference library", reference.source, figures, sections, facts)


def _listed(title: str, text: str, findings: Sequence[Finding], **columns: Column) -> Section:
    """`columns` are keyed by the fields that they show."""
    table = Table(list(columns.values()), list(map(attrgetter(*columns), findings)))
    return Section(title, [text, table] if findings else ["None found."])


def _accuracy(audit: Audit) -> Section:
    text = (
        "Each specimen was left out in turn and classified with the defaults. It is tested at a rank if its taxon has "
        "another specimen; a lone one stands for a taxon that the library lacks, and should get no name there."
    )
    bars = {each.rank: (each.right, each.unnamed, each.wrong) for each in audit.accuracy[-4:] if each.tested}
    columns = [
        *(Column("Rank"), Column("Tested", "number")),
        *(Column(f"{title} (%)", "number", 2) for title in ("Right", "Unnamed", "Wrong", "Best guess right")),
        *(Column("Lone specimens", "number"), Column("Of those, misnamed (%)", "number", 1)),
    ]
    rows = [
        (
            *(each.rank, each.tested),
            *((each.right, each.unnamed, each.wrong, each.best_guess) if each.tested else [None] * 4),
            *(each.lone, each.lone_misnamed if each.lone else None),
        )
        for each in audit.accuracy
    ]
    legend: dict[str, Colour] = {"right": "blue", "unnamed": "pale", "wrong": "red"}
    return Section("Accuracy", [text, Bars.stacked(bars, legend), Table(columns, rows)])


def _gaps(audit: Audit) -> Section:
    species = audit.of("no_gap", "barcode_gap", "gap_unknown")
    measured = [each for each in species if each.own_distance is not None and each.other_distance is not None]

    def draw(axes: Axes) -> None:
        within, between = np.array([(each.own_distance, each.other_distance) for each in measured]).T
        gap = np.array([each.finding == "barcode_gap" for each in measured])
        size = float(np.clip(900 / np.sqrt(len(gap)), 9, 40))
        cloud(axes, within[gap], between[gap], size, "blue", "o", f"{gap.sum():,} with a gap")
        cloud(axes, within[~gap], between[~gap], size, "red", "^", f"{(~gap).sum():,} with none")
        right, top = (1.08 * max(each.max(), 1) for each in (within, between))
        line = np.linspace(0, 1, 50) ** 2 * right
        axes.fill_between(line, line, color=COLOURS["red"], alpha=0.06, linewidth=0)
        axes.plot(line, line, color=COLOURS["grey"], linestyle="--", linewidth=1)
        # Most species lie within a few percent, and a square-root scale gives them room while keeping zero.
        for set_scale in (axes.set_xscale, axes.set_yscale):
            set_scale("function", functions=(lambda x: np.sign(x) * np.sqrt(abs(x)), lambda x: x * abs(x)))
        ticks = [0, 0.5, 1, 2, 3, 5, 10, 15, 20, 30, 40, 50]
        axes.set_xticks(ticks, map(str, ticks))
        axes.set_yticks(ticks, map(str, ticks))
        axes.set(xlim=(0, right), xlabel="Largest distance within the species (%)")
        axes.set(ylim=(0, top), ylabel="Smallest distance to another species (%)")

    if not species:
        return Section("Barcode gaps", ["No species has a second specimen."])
    columns = [
        *(Column("Species", "taxon"), _SPECIMENS, Column("Largest within (%)", "number", 2)),
        *(Column("Smallest to another (%)", "number", 2), Column("Nearest species", "taxon"), _EVIDENCE),
    ]
    species.sort(key=lambda each: (each.finding != "no_gap", (each.other_distance or 0) - (each.own_distance or 0)))
    fields = attrgetter("taxon", "specimens", "own_distance", "other_distance", "other_taxon", "evidence")
    parts: list[Part] = ["A species has a gap if its specimens all lie nearer to one another than any does to another."]
    if measured:
        parts.append(
            plot("Each mark is a species; those above the line have a gap. Scales are square roots.", draw, (11.8, 4.6))
        )
    return Section("Barcode gaps", [*parts, Table(columns, list(map(fields, species)))])


def _mislabels(audit: Audit) -> Section:
    return _listed(
        "Mislabels",
        "These lie among another taxon and away from their own, the clearest first. Contamination, a synonym or "
        "introgression looks the same as a wrong identification: check the voucher before you rename one.",
        audit.of("mislabel"),
        id=_ID,
        taxon=Column("Labelled", "taxon"),
        own_distance=Column("Distance to it (%)", "number", 2),
        other_taxon=Column("Likelier", "taxon"),
        other_distance=Column("Distance (%)", "number", 2),
        other_id=Column("Nearest"),
        evidence=_EVIDENCE,
    )


def _groups(audit: Audit) -> Section:
    def named(sharer: Finding) -> str:
        return f"{sharer.taxon} (probably mislabelled)" if sharer.evidence.endswith(ALL_SUSPECT) else sharer.taxon

    columns = [Column("Group", "number"), Column("Size", "number"), Column("Species", "prose")]
    rows = [(number, len(group), "; ".join(map(named, group))) for number, group in enumerate(audit.groups, 1)]
    text = "Each species here has a sequence that differs nowhere from one of another species in its group."
    return Section("Shared barcodes", [text, Table(columns, rows)] if rows else ["None found."])


def _lists(audit: Audit) -> list[Section]:
    return [
        _listed(
            "One sequence",
            "Nothing shows how these species vary, or that their names are right. The nearest to another come first.",
            sorted(audit.of("single_sequence"), key=lambda each: (each.other_distance is None, each.other_distance)),
            taxon=Column("Species", "taxon"),
            id=_ID,
            other_taxon=Column("Nearest species", "taxon"),
            other_distance=Column("Distance (%)", "number", 2),
        ),
        _listed(
            "Interim names",
            "Open names count at the rank above, unless --keep-interim makes them species.",
            audit.of("interim_name"),
            taxon=Column("Name"),
            specimens=_SPECIMENS,
            id=_ID,
            evidence=Column("Treatment", "prose"),
        ),
        _listed(
            "Conflicting lineages",
            "A name under two parents is put under the commoner if both have a member in common, and is else two taxa.",
            audit.of("conflicting_lineage"),
            taxon=Column("Name"),
            specimens=_SPECIMENS,
            id=Column("For example"),
            evidence=_EVIDENCE,
        ),
        _listed(
            "Reversed and off-marker",
            "Reversed sequences are turned round and do no harm. One that does not align with the rest is of another "
            "marker, or of a very distant lineage.",
            audit.of("off_marker", "reversed"),
            finding=Column("Finding"),
            id=_ID,
            taxon=_TAXON,
            evidence=_EVIDENCE,
        ),
    ]


def _window(audit: Audit) -> Section:
    [finding], window = audit.of("mini_barcode"), audit.window
    text = f"{finding.evidence[0].upper()}{finding.evidence[1:]}."
    if not window:
        return Section("Mini-barcode", [text])

    def draw(axes: Axes) -> None:
        starts = np.arange(len(window.resolved)) + 1
        axes.fill_between(starts, window.covered, color=COLOURS["pale"], linewidth=0, label="cover the window")
        axes.plot(starts, window.resolved, color=COLOURS["blue"], label="differ there from every other species")
        axes.plot(window.first, window.resolved[window.first - 1], "o", color=COLOURS["red"], label="best")
        axes.set(xlabel=f"First column of a window of {len(window.consensus):,}", ylabel="Specimens (%)", ylim=(0, 104))
        axes.margins(x=0.01)

    curve = plot("Every species counts the same, however many specimens it has.", draw, (11.8, 3))
    return Section("Mini-barcode", [text, curve, "The consensus of the best window:", Code(window.consensus)])
