"""The page of `barcode classify`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from dnabarcode.decide.call import Status
from dnabarcode.read.records import Lineage
from dnabarcode.settings import Policy
from dnabarcode.trained import Trained
from dnabarcode.write.report.parts import COLOURS, Bars, Colour, Column, Figure, Page, Section, Segment, Table, Tabs
from dnabarcode.write.report.plots import cloud, plot
from dnabarcode.write.tally import Tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STATUSES: dict[Status, tuple[Colour, str, str]] = {
    "assigned": ("blue", "o", "Named to the library's lowest rank"),
    "ambiguous": ("orange", "D", "Several taxa fit equally well"),
    "novel": ("pink", "^", "Probably a taxon that the library lacks"),
    "uncertain": ("sky", "s", "Too little evidence to go lower"),
    "no_match": ("grey", "", "Resembles nothing in the library"),
}
"""The colour, marker and meaning of each."""
_KEY: dict[str, Colour] = {status: colour for status, (colour, _, _) in STATUSES.items()}
_HUES: tuple[Colour, ...] = ("blue", "orange", "green", "pink", "sky", "red", "yellow")
RARE = 0.3
"""Neighbours in a bar that each have less than this percentage are drawn as one."""


def sample_page(tally: Tally, trained: Trained, policy: Policy, sources: Sequence[str]) -> Page:
    ranks, reads, provenance = trained.ranks, tally.reads.total(), trained.provenance
    under: Counter[Lineage] = Counter()
    for lineage, count in tally.taxa.items():
        under.update({lineage[: depth + 1]: count for depth in range(len(lineage))})
    figures = [
        Figure(
            f"{reads:,}",
            "reads" if reads == tally.sequences.total() else f"reads in {tally.sequences.total():,} sequences",
        ),
        Figure(f"{sum(len(taxon) == len(ranks) for taxon in under):,}", f"taxa found at {ranks[-1]} rank"),
        Figure(f"{_share(tally, tally.reads['assigned']):.1f}%", f"of reads named to {ranks[-1]}"),
        Figure(f"{_share(tally, tally.reads['novel']):.1f}%", "probably new to the library"),
        Figure(f"{_share(tally, tally.reads['no_match']):.1f}%", "with no match"),
    ]
    sections = [_composition(tally, under, ranks), _statuses(tally), _evidence(tally, policy), _calls(tally, ranks)]
    facts = [
        ("Library", f"{provenance['reference']}, {int(trained.library.copies.sum()):,} references"),
        ("Library's checksum", provenance["checksum"]),
        ("Classifier", " + ".join(trained.settings.classifiers)),
        ("Policy", f"--min-confidence {policy.min_confidence:g} --novel-prior {policy.novel_prior:g}"),
    ]
    files = ", ".join(sources) if len(sources) <= 3 else f"{len(sources):,} files"
    subject = f"{files}, classified against {provenance['reference']}"
    return Page("What is in the sample", subject, figures, sections, facts)


def _share(tally: Tally, reads: int) -> float:
    return 100 * reads / max(tally.reads.total(), 1)


def _composition(tally: Tally, under: Counter[Lineage], ranks: Sequence[str]) -> Section:
    """`under` counts the reads of each taxon and of all below it."""
    if not under:
        return Section("Composition", ["No read was named at any rank."])
    levels: list[list[Lineage]] = [[] for _ in ranks]
    for taxon in sorted(under, key=lambda taxon: (-under[taxon], taxon)):
        levels[len(taxon) - 1].append(taxon)
    tables = {}
    for rank, level in zip(ranks, levels, strict=True):
        name = Column(rank.capitalize(), "taxon" if rank in ("genus", "species") else "text")
        columns = [name, Column("Reads", "number"), Column("% of reads", "share", 2), Column("Lineage", "prose")]
        rows = [
            (
                taxon[-1],
                under[taxon],
                _share(tally, under[taxon]),
                " / ".join([each for each in taxon[:-1] if each][-3:]),
            )
            for taxon in level
            if taxon[-1]
        ]
        if rows:
            tables[rank] = Table(columns, rows)
    text = (
        "Each taxon lies under its parent, as wide as its share of the reads. Hatched reads have no name at that rank."
    )
    bars = _icicle(levels, {taxon: _share(tally, count) for taxon, count in under.items()})
    return Section("Composition", [text, Bars(dict(zip(ranks, bars, strict=True))), Tabs(tables)])


def _icicle(levels: list[list[Lineage]], shares: dict[Lineage, float]) -> list[list[Segment]]:
    """A bar for each rank, from its taxa in order of abundance."""
    colour_of = _colouring(levels, shares)
    free: dict[Lineage, float] = defaultdict(float)
    bars = []
    for level in levels:
        segments = []
        for taxon in level:
            start = free[taxon] = free[taxon[:-1]]
            free[taxon[:-1]] += shares[taxon]
            if taxon[-1]:
                segments.append(Segment(taxon[-1], start, shares[taxon], colour_of(taxon)))
        bar: list[Segment] = []
        segments.sort(key=lambda each: each.start)
        for (rare, _), run in groupby(segments, lambda each: (each.share < RARE, each.colour)):
            first, *rest = run
            merged = first._replace(
                label=f"{len(rest) + 1:,} rare taxa", share=first.share + sum(each.share for each in rest)
            )
            bar += [merged] if rare and rest else [first, *rest]
        bars.append(bar)
    return bars


def _colouring(levels: list[list[Lineage]], shares: dict[Lineage, float]) -> Callable[[Lineage], Colour]:
    """Colours go to the largest taxa of the first rank at which the sample divides, and pass to all below them."""
    filled = [level for level in levels if level]
    key = next((level for level in filled if shares[level[0]] < 0.7 * sum(map(shares.__getitem__, level))), filled[-1])
    hues, depth = dict(zip(key, _HUES, strict=False)), len(key[0])
    return lambda taxon: hues.get(taxon[:depth], "pale" if len(taxon) < depth else "grey")


def _statuses(tally: Tally) -> Section:
    shares = [_share(tally, tally.reads[status]) for status in STATUSES]
    columns = [
        Column("Status", colours=_KEY),
        Column("Meaning", "prose"),
        Column("Sequences", "number"),
        Column("Reads", "number"),
        Column("% of reads", "number", 2),
    ]
    rows = [
        (status, meaning, tally.sequences[status], tally.reads[status], share)
        for (status, (_, _, meaning)), share in zip(STATUSES.items(), shares, strict=True)
    ]
    return Section("Statuses", [Bars.stacked({"reads": shares}, _KEY), Table(columns, rows)])


def _evidence(tally: Tally, policy: Policy) -> Section:
    def draw(axes: Axes) -> None:
        most = max(*tally.evidence.values(), 1)
        for status, (colour, marker, _) in STATUSES.items():
            if points := [(*key[1:], reads) for key, reads in tally.evidence.most_common() if key[0] == status]:
                identity, probability, reads = np.array(points, float).T
                cloud(axes, identity, probability, 10 + 150 * np.sqrt(reads / most), colour, marker, status)
        lowest = min(99.0, *(key[1] for key in tally.evidence))
        axes.set_xlim(lowest - (margin := (100 - lowest) / 20), 100 + margin)
        axes.axhline(policy.min_confidence, color=COLOURS["grey"], linestyle="--", linewidth=1, label="cut-off")
        axes.set(
            xlabel="Identity to the nearest reference (%)", ylabel="Confidence in the best species", ylim=(-0.06, 1.06)
        )

    caption = "Larger marks stand for more reads. High identity with low confidence usually means a shared barcode."
    return Section(
        "Identity and confidence", [plot(caption, draw) if tally.evidence else "No read matched the library."]
    )


def _calls(tally: Tally, ranks: Sequence[str]) -> Section:
    columns = [
        *(Column("Id"), Column("Reads", "number"), Column("Status", colours=_KEY), Column("Taxon"), Column("Rank")),
        *(Column("Confidence", "number", 2), Column("Nearest"), Column("Identity (%)", "number", 2)),
        *(Column("Overlap", "number"), Column("Strand"), Column("Likeliest species")),
    ]
    rows = []
    for id, size, call in tally.commonest:
        answer = call.status, call.taxon, ranks[call.depth - 1] if call.depth else "", call.confidence
        evidence = (call.nearest_id, call.identity, call.overlap, call.strand) if call.nearest_id else [None] * 4
        guess = f"{call.best_species} ({call.best_species_probability:.2f})"
        guesses = [guess] if call.best_species and call.best_species != call.taxon else []
        rows.append((id, size, *answer, *evidence, "; ".join([*guesses, *call.candidates])))
    text = "Each sequence with the evidence for its call, the most abundant first."
    if (total := tally.sequences.total()) > len(rows):
        text = (
            f"The {len(rows):,} most abundant of {total:,} sequences. "
            "The rest of this page counts them all, as does the result table."
        )
    return Section("Calls", [text, Table(columns, rows)])
