"""Molecular diagnoses: combinations of states that are fixed in a taxon and found in no other sequence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnabarcode.api import LETTERS, MISSING, Array, Bases, Library, Lineage, Reference, Run, Taxonomy
from dnabarcode_blog.cover import shortest_cover
from dnabarcode_blog.numbering import Numbering
from dnabarcode_blog.robustness import ROBUST, Exposure, transitions
from dnabarcode_blog.states import count_states, differences
from dnabarcode_blog.taxa import find_taxa, may_belong

DIVERGENCE = 1.0
HIGHER_DIVERGENCE = 3.0
MOST_ADDED = 20
RELATIVES = 3


class Character(NamedTuple):
    site: int
    """The alignment column, from 1."""
    position: str
    state: str


@dataclass(frozen=True)
class Combination:
    characters: tuple[Character, ...]
    robustness: float
    unread: int
    """The sequences of the taxon that lack data at one of these sites."""
    relatives: dict[str, list[str]]
    """For the closest taxa, nearest first, the states that each shows at each of these sites."""


@dataclass(frozen=True)
class Diagnosis:
    taxon: str
    rank: str
    numbered_by: str
    sequences: int
    others: int
    """The sequences of other taxa that were examined."""
    set_aside: tuple[str, ...]
    """The ids of sequences that are too short, do not align, or are not identified far enough to place them."""
    shortest: Combination | None = None
    proven: bool = False
    """Whether it is proven that no combination is shorter."""
    longer: Combination | None = None
    obstacles: tuple[tuple[str, str], ...] = ()
    """The id and taxon of each other sequence that no state fixed in the taxon excludes."""

    @property
    def robust(self) -> bool:
        return self.longer is not None and self.longer.robustness >= ROBUST


@dataclass(frozen=True)
class Alignment:
    """Rows are the distinct sequences of each label."""

    taxonomy: Taxonomy
    sites: Bases
    labels: Array
    copies: Array
    ids: list[list[str]]
    short: Array
    """Whether each row has under half of the usual number of sites."""
    counts: Array
    numbering: Numbering
    divergence: float | None
    seed: int

    def named(self, rows: Array) -> Iterator[tuple[str, str]]:
        return ((name, self.taxonomy.name(self.labels[row])) for row in rows for name in self.ids[row])


def diagnose_taxa(
    reference: Reference, names: Sequence[str], number_by: str | None, divergence: float | None, seed: int, run: Run
) -> list[Diagnosis]:
    """Diagnose the named taxa, or every species. `divergence` is in percent."""
    paths = find_taxa(Taxonomy.of(reference.ranks, reference.lineages), names, reference.source)
    library = Library.build(reference, run)
    library.check_columns(reference.source, run)
    assert library.haplotype_of is not None
    sites, labels, copies = library.sites, library.haplotype_labels, library.copies
    ids: list[list[str]] = [[] for _ in labels]
    for name, row in sorted(zip(reference.ids, library.haplotype_of.tolist(), strict=True)):
        ids[row].append(name)
    lengths = (sites != MISSING).sum(axis=1)
    short, counts = 2 * lengths < np.median(np.repeat(lengths, copies)), count_states(sites, copies)
    numbering = Numbering.of(reference, library, number_by)
    alignment = Alignment(library.taxonomy, sites, labels, copies, ids, short, counts, numbering, divergence, seed)
    return list(run.monitor.track("Diagnosing", run.map(_diagnose, alignment, paths), len(paths)))


def _diagnose(alignment: Alignment, path: Lineage) -> Diagnosis:
    taxonomy, sites, copies = alignment.taxonomy, alignment.sites, alignment.copies
    member = np.array([lineage[: len(path)] == path for lineage in taxonomy.lineages])[alignment.labels]
    unsure = np.array([may_belong(lineage, path) for lineage in taxonomy.lineages])[alignment.labels]
    own = np.flatnonzero(member & (sites != MISSING).any(axis=1))
    counts = count_states(sites[own], copies[own])
    states = counts.argmax(axis=1).astype(np.uint8)

    # A fragment of another taxon is examined if it can be: only one that would forbid any diagnosis is set aside.
    others, consensus = np.flatnonzero(~member & ~unsure), np.where(counts.any(axis=1), states, np.uint8(MISSING))
    unlike = differences(sites, consensus)
    for columns in _fixed_columns(alignment, own, counts):
        excluded = np.asarray(unlike.take(columns, axis=1).any(axis=1))[others]
        if len(columns) and (excluded | alignment.short[others]).all():
            break
    others, obstacles = others[excluded | ~alignment.short[others]], others[~excluded & ~alignment.short[others]]
    aside = np.setdiff1d(np.arange(len(sites)), np.concatenate([own, others]))
    diagnosis = Diagnosis(
        path[-1],
        taxonomy.ranks[len(path) - 1],
        alignment.numbering.id,
        int(copies[own].sum()),
        int(copies[others].sum()),
        tuple(sorted(name for name, _ in alignment.named(aside))),
        obstacles=tuple(alignment.named(obstacles)),
    )
    if len(obstacles) or not len(others):
        return diagnosis

    columns = columns[np.asarray(unlike[others].any(axis=0))[columns]]
    taxa = taxonomy.taxa[alignment.labels[others], len(path) - 1]
    groups = np.where(taxa < 0, len(taxonomy.lineages) + alignment.labels[others], taxa)
    usual = DIVERGENCE if len(path) == len(taxonomy.ranks) else HIGHER_DIVERGENCE
    changes = transitions(alignment.counts, (usual if alignment.divergence is None else alignment.divergence) / 100)
    exposure = Exposure.of(
        states[columns], sites[others].take(columns, axis=1), changes[columns], groups, copies[others]
    )
    compared = ((sites != MISSING) & (consensus != MISSING)).sum(axis=1, dtype=np.int32)[others]
    relatives = _closest(alignment, unlike.sum(axis=1, dtype=np.int32)[others] / compared, others, groups, len(path))

    def combination(chosen: Array, robustness: float) -> Combination:
        at = np.sort(columns[chosen]).tolist()
        characters = (Character(each + 1, alignment.numbering.position(each), LETTERS[states[each]]) for each in at)
        unread = int(copies[own] @ (sites[own][:, at] == MISSING).any(axis=1))
        shown = {name: [_shown(sites[rows, each]) for each in at] for name, rows in relatives.items()}
        return Combination(tuple(characters), robustness, unread, shown)

    shortest, proven = shortest_cover(exposure.excludes, exposure.threat)
    return replace(
        diagnosis,
        shortest=combination(shortest, exposure.robustness(shortest, alignment.seed)),
        proven=proven,
        longer=combination(*_lengthened(exposure, shortest, alignment.seed)),
    )


def _fixed_columns(alignment: Alignment, own: Array, counts: Array) -> Iterator[Array]:
    """Columns with one state in the taxon: read in all its sequences but fragments, or failing that in most."""
    fixed, whole = (counts > 0).sum(axis=1) == 1, own[~alignment.short[own]]
    yield np.flatnonzero(fixed & (alignment.sites[whole if len(whole) else own] != MISSING).all(axis=0))
    whole_counts = count_states(alignment.sites[whole], alignment.copies[whole]) if len(whole) else counts
    yield np.flatnonzero(fixed & (2 * whole_counts.sum(axis=1) > whole_counts.sum(axis=1).max()))


def _lengthened(exposure: Exposure, sites: Array, seed: int) -> tuple[Array, float]:
    """Add the sites that help most until the combination is robust; if it never is, stop where the gains do."""
    tried = []
    for _ in range(min(MOST_ADDED, len(exposure.loss) - len(sites))):
        sites = np.append(sites, exposure.strongest_addition(sites))
        tried.append((sites, exposure.robustness(sites, seed)))
        if tried[-1][1] >= ROBUST:
            return tried[-1]
    tried = tried or [(sites, exposure.robustness(sites, seed))]
    best = max(robustness for _, robustness in tried)
    return next(each for each in tried if each[1] >= best - 2)


def _closest(alignment: Alignment, distance: Array, others: Array, groups: Array, depth: int) -> dict[str, Array]:
    """The rows of the taxa of the same rank that have the nearest sequences, by name."""
    nearest: dict[str, Array] = {}
    for row in np.argsort(distance, kind="stable"):
        name = next(filter(None, reversed(alignment.taxonomy.lineages[alignment.labels[others[row]]][:depth])), "")
        if name and name not in nearest:
            nearest[name] = others[groups == groups[row]]
        if len(nearest) == RELATIVES:
            break
    return nearest


def _shown(states: Bases) -> str:
    return "/".join(LETTERS[state] for state in np.unique(states[states != MISSING])) or LETTERS[MISSING]
