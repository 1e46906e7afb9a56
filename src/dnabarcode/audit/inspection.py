"""From labelled references to an audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.audit import DEFAULT_WINDOW
from dnabarcode.audit.accuracy import RankAccuracy, accuracy_by_rank
from dnabarcode.audit.distances import Ruler
from dnabarcode.audit.findings import Finding, Kind
from dnabarcode.audit.gaps import Pair, Sharer, extreme_pairs, sharing_groups
from dnabarcode.audit.mislabels import Suspect, find_mislabels
from dnabarcode.audit.names import conflicting_lineages, interim_names
from dnabarcode.audit.survey import Survey
from dnabarcode.audit.window import Window, best_window
from dnabarcode.errors import UsageError
from dnabarcode.place.library import LEAST_PLACED, Library
from dnabarcode.read.records import Reference
from dnabarcode.run.run import Run
from dnabarcode.training import train

ALL_SUSPECT = ", all probably mislabelled"
SHORTEST_TOLD = 100
"""In a marker shorter than this, such as trnL's P6 loop, related genera often do not align: that shows no fault."""


@dataclass(frozen=True)
class Audit:
    reference: Reference
    species: int
    findings: list[Finding]
    accuracy: list[RankAccuracy]
    groups: list[list[Finding]]
    """The findings of shared barcodes, by group of species."""
    window: Window | None

    def of(self, *kinds: Kind) -> list[Finding]:
        return [each for each in self.findings if each.finding in kinds]


def audit(reference: Reference, window: int = DEFAULT_WINDOW, run: Run | None = None) -> Audit:
    """Examine a library as the default classifier sees it. `window` is the length of the mini-barcode to look for."""
    if window < 1:
        raise UsageError(f"--window is a length in bases, such as {DEFAULT_WINDOW}, not {window}")
    run = run or Run()
    placed, best, verdict = _columns(reference, window, run)
    trained = train(reference, None, run)
    library, ruler = trained.library, Ruler(trained.library)
    survey = Survey.of(trained, ruler, run)
    clerk = _Clerk(reference, library, find_mislabels(ruler, survey, run))
    accuracy = accuracy_by_rank(library, survey)
    groups = [list(clerk.sharers(*each)) for each in enumerate(sharing_groups(library, survey), 1)]
    findings = [
        *clerk.mislabels(),
        *(finding for group in groups for finding in group),
        *(clerk.gap(label, *pairs) for label, pairs in enumerate(extreme_pairs(ruler, survey, run))),
        *interim_names(reference),
        *conflicting_lineages(reference),
        *clerk.turned(),
        *clerk.off_marker(survey, placed),
        *map(_accuracy_finding, accuracy),
        Finding("mini_barcode", evidence=verdict),
    ]
    findings.sort(key=lambda each: get_args(Kind).index(each.finding))
    return Audit(reference, library.taxonomy.species, findings, accuracy, groups, best)


def _columns(reference: Reference, length: int, run: Run) -> tuple[Array | None, Window | None, str]:
    """Whether each haplotype aligns with the rest, if most do; the best window; and what to say of it."""
    library = Library.build(reference, run)
    assert library.columns
    placed, width = library.columns.placed, library.columns.width
    if (share := np.average(placed, weights=library.copies)) < LEAST_PLACED:
        return None, None, f"none: only {share:.0%} of the references align to one another"
    if length > width:
        return placed, None, f"none: a window of {length:,} is longer than the alignment's {width:,} columns"
    best = best_window(library, length, run)
    verdict = (
        f"columns {best.first:,} to {best.last:,} of {width:,}: {best.covered[best.first - 1]:.1f}% of specimens "
        f"cover them, and {best.resolved[best.first - 1]:.1f}% differ there from every other species"
    )
    return placed, best, verdict


def _accuracy_finding(each: RankAccuracy) -> Finding:
    shares = f"{each.right:.2f}% right, {each.wrong:.2f}% wrong, {each.unnamed:.2f}% unnamed"
    evidence = f"{shares}; best guess {each.best_guess:.2f}% right" if each.tested else "no taxon has a second specimen"
    return Finding("accuracy", taxon=each.rank, specimens=each.tested, evidence=evidence)


@dataclass(frozen=True)
class _Clerk:
    """Puts ids and names to what was found of haplotypes and labels."""

    reference: Reference
    library: Library
    suspects: list[Suspect]

    @cached_property
    def suspected(self) -> set[int]:
        return {suspect.haplotype for suspect in self.suspects}

    def mislabels(self) -> Iterator[Finding]:
        ids = self._ids(self.suspected)
        for each in sorted(self.suspects, key=lambda each: each.distance - (each.own_distance or 0)):
            found = self._about("mislabel", each.haplotype)._replace(
                own_distance=each.own_distance and 100 * each.own_distance,
                other_taxon=each.likelier,
                other_id=self.library.id_of(each.witness),
                other_distance=100 * each.distance,
                evidence=each.reason,
            )
            yield from (found._replace(id=id) for id in ids[each.haplotype])

    def sharers(self, number: int, group: list[Sharer]) -> Iterator[Finding]:
        for _, partners, haplotypes in group:
            evidence = f"group {number}, of {len(group)} species; shared by {self.library.copies[haplotypes].sum():,}"
            doubt = ALL_SUSPECT if self.suspected.issuperset(haplotypes.tolist()) else ""
            yield self._about("shared_barcode", haplotypes[0])._replace(
                other_taxon="; ".join(map(self.library.taxonomy.name, partners)),
                other_distance=0.0,
                evidence=f"{evidence} of its specimens{doubt}",
            )

    def gap(self, label: int, widest: Pair | None, nearest: Pair | None) -> Finding:
        library = self.library
        closed = nearest and nearest.distance <= (widest.distance if widest else 0) + 1e-6
        measured: Kind = "no_gap" if closed else "barcode_gap" if widest else "gap_unknown"
        kind = "single_sequence" if library.sizes[label] == 1 else measured
        found = self._about(kind, nearest.one if nearest else int(np.searchsorted(library.haplotype_labels, label)))
        notes = []
        if widest:
            found = found._replace(own_distance=100 * widest.distance)
            if widest.distance:
                notes.append(f"widest between {library.id_of(widest.one)} and {library.id_of(widest.other)}")
        elif library.sizes[label] > 1:
            notes.append("its sequences overlap too little, or are too unlike, to compare")
        if nearest:
            other = self._about(kind, nearest.other)
            found = found._replace(other_taxon=other.taxon, other_id=other.id, other_distance=100 * nearest.distance)
        else:
            notes.append("no other species overlaps it enough to compare")
        if any(pair and {pair.one, pair.other} & self.suspected for pair in (widest, nearest)):
            notes.append("rests on a probable mislabel")
        return found._replace(evidence="; ".join(notes))

    def turned(self) -> Iterator[Finding]:
        turned, haplotype_of = self.library.turned, self.library.haplotype_of
        assert turned is not None
        assert haplotype_of is not None
        evidence = "written on the other strand from most; barcode turns it round"
        for id, haplotype in sorted((self.reference.ids[i], haplotype_of[i]) for i in np.flatnonzero(turned)):
            yield self._about("reversed", haplotype)._replace(id=id, evidence=evidence)

    def off_marker(self, survey: Survey, placed: Array | None) -> Iterator[Finding]:
        """Where the marker does not align as a whole, only a sequence that is like no other can be told."""
        apart = (
            survey.alone if placed is None else ~placed & ~(placed[survey.others] & (survey.others >= 0)).any(axis=1)
        )
        apart = apart & (np.maximum(self.library.haplotypes.lengths, self.library.usual_length) >= SHORTEST_TOLD)
        for haplotype, ids in self._ids(np.flatnonzero(apart).tolist()).items():
            like = "no other taxon" if survey.alone[haplotype] else "a few taxa only, and not the rest of the library"
            found = self._about("off_marker", haplotype)._replace(evidence=f"aligns to {like}")
            yield from (found._replace(id=id) for id in ids)

    def _about(self, kind: Kind, haplotype: int) -> Finding:
        library = self.library
        label = library.haplotype_labels[haplotype]
        return Finding(kind, library.id_of(haplotype), library.taxonomy.name(label), int(library.sizes[label]))

    def _ids(self, haplotypes: Iterable[int]) -> dict[int, list[str]]:
        """The specimens of each of some haplotypes."""
        haplotype_of, ids = self.library.haplotype_of, defaultdict(list)
        assert haplotype_of is not None
        chosen = np.flatnonzero(np.isin(haplotype_of, list(haplotypes)))
        for haplotype, id in sorted((int(haplotype_of[i]), self.reference.ids[i]) for i in chosen):
            ids[haplotype].append(id)
        return ids
