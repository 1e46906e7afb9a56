"""Setting a read against the taxa of its hits site by site, where they disagree."""

from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.kernels import float_kernel, kernel
from dnabarcode.place.alignment import COUNTS, Workspace, mark_seeds, retrace, workspace
from dnabarcode.place.bridge import align_across
from dnabarcode.place.reads import MEASURES, Contrast, Hits
from dnabarcode.sequences import MISSING, Sequences
from dnabarcode.taxonomy import Taxonomy

CONTENDING = 10
"""A species this many differences behind the nearest is out of the running."""
CLOSE = 0.01
"""Within this distance of a reference, a read's genus needs no second look."""

_SAME, _TRANSITION, _UNCOVERED = 0, 2, 4
"""The marks of a read's base in a hit. Any other is a transversion."""


class _Members(NamedTuple):
    """The hits to compare, end to end: those of read `i` lie from `bounds[i]` up to `bounds[i + 1]`."""

    bounds: Array
    haplotype: Array
    path: Array
    taxon: Array
    """Numbered from 0 for each read."""
    weight: Array


def contrast(
    reads: Sequences, unsure: Array, hits: Hits, references: Sequences, longest: int, taxonomy: Taxonomy
) -> Contrast:
    present = hits.haplotype >= 0
    one_for_each_species = present / np.maximum(present.sum(axis=2, keepdims=True), 1)
    space = workspace(reads.lengths.max(initial=0), longest)
    return Contrast(
        _compare(reads, unsure, references, hits, _contending_species(hits, taxonomy), present, space),
        _compare(reads, unsure, references, hits, _contending_genera(hits, taxonomy), one_for_each_species, space),
    )


def _contending_species(hits: Hits, taxonomy: Taxonomy) -> Array:
    """Each slot's label, or -1. A short hit can put another behind it only by the sites that it covers."""
    named = (hits.label >= 0) & (hits.label < taxonomy.species)
    distance, span = hits.distance[:, :, 0], hits.span[:, :, 0]
    nearest = np.arange(len(named))[:, None], np.where(named, distance, np.inf).argmin(axis=1, keepdims=True)
    behind = (distance - distance[nearest]) * np.minimum(span, span[nearest])
    return np.where(named & (behind < CONTENDING), hits.label, -1)


def _contending_genera(hits: Hits, taxonomy: Taxonomy) -> Array:
    """Each slot's genus, or -1."""
    return np.where(hits.distance[:, :1, 0] > CLOSE, taxonomy.genera[hits.label], -1)


def _compare(
    reads: Sequences, unsure: Array, references: Sequences, hits: Hits, taxa: Array, weights: Array, space: Workspace
) -> Array:
    """The measures of `taxa[read, slot]`: NaN where that is -1, or has no rival. A haplotype counts by its weight."""
    compared = (taxa >= 0) & ((taxa >= 0) & (taxa != taxa.max(axis=1, keepdims=True))).any(axis=1, keepdims=True)
    first = (taxa[:, :, None] == taxa[:, None]).argmax(axis=2)
    rows = np.arange(len(taxa))[:, None]
    numbers = np.cumsum(compared & (first == np.arange(taxa.shape[1])), axis=1)[rows, first] - 1

    chosen = np.nonzero(compared[:, :, None] & (hits.haplotype >= 0))
    members = _Members(
        np.searchsorted(chosen[0], np.arange(len(taxa) + 1)),
        hits.haplotype[chosen].astype(np.int64),
        hits.path[chosen],
        numbers[chosen[:2]],
        weights[chosen].astype(np.float32),
    )
    sums = np.zeros((*taxa.shape, len(MEASURES.descr)))
    _compare_all(reads.bases, reads.offsets, unsure, references.bases, references.offsets, members, space, sums)
    return np.where(compared[:, :, None], sums[rows, numbers], np.nan).view(MEASURES)[:, :, 0]


@kernel
def _compare_all(
    bases: Bases,
    offsets: Array,
    unsure: Array,
    library: Bases,
    starts: Array,
    members: _Members,
    space: Workspace,
    sums: Array,
) -> None:
    counts = np.zeros(COUNTS, np.int32)
    for number in range(len(sums)):
        start, stop = members.bounds[number], members.bounds[number + 1]
        if start == stop:
            continue
        read, flags = bases[offsets[number] : offsets[number + 1]], unsure[offsets[number] : offsets[number + 1]]
        marks = np.empty((stop - start, len(read)), np.uint8)
        mark_seeds(read, space, True)
        for i in range(start, stop):
            reference = library[starts[members.haplotype[i]] : starts[members.haplotype[i] + 1]]
            if not retrace(members.path[i], space.positions[: len(read)]):
                align_across(read, reference, space, counts)
            _mark(read, reference, space.positions, marks[i - start])
        mark_seeds(read, space, False)
        taxa, weights = members.taxon[start:stop], members.weight[start:stop]
        sure, doubtful = _disputed(marks, flags)
        matched, slow, covered = _tally(marks, sure, taxa, weights)
        _weigh(matched, covered, sums[number, :, :3])
        _weigh(slow, covered, sums[number, :, 3:6])
        if len(doubtful):
            matched, _, covered = _tally(marks, doubtful, taxa, weights)
            _weigh(matched, covered, sums[number, :, 6:])


@kernel
def _mark(read: Bases, reference: Bases, positions: Array, marks: Array) -> None:
    for i in range(len(read)):
        base = reference[np.uint64(positions[i])] if positions[i] >= 0 else MISSING
        marks[i] = read[i] ^ base if (read[i] | base) < MISSING else _UNCOVERED


@kernel
def _disputed(marks: Array, unsure: Array) -> tuple[Array, Array]:
    """The bases of the read that some hit differs from: the sure ones, and the others."""
    differs = np.zeros(marks.shape[1], np.uint8)
    for hit in range(len(marks)):
        for i in range(len(differs)):
            differs[i] |= marks[hit, i]
    sites, sure, doubtful = np.empty((2, len(differs) + 1), np.uint32), 0, 0
    for i in range(len(differs)):
        sites[0, sure] = sites[1, doubtful] = i
        disputed = differs[i] % _UNCOVERED != _SAME
        sure += disputed & (unsure[i] == 0)
        doubtful += disputed & (unsure[i] != 0)
    return sites[0, :sure], sites[1, :doubtful]


@kernel
def _tally(marks: Array, sites: Array, taxa: Array, weights: Array) -> tuple[Array, Array, Array]:
    """`[taxon, site]`: the weight of the hits that match, that match but for a transition, and that have a base."""
    tally = np.zeros((3, max(taxa) + 1, len(sites)), np.float32)
    row = np.empty(len(sites), np.uint8)
    for hit in range(len(marks)):
        for i in range(len(sites)):
            row[i] = marks[hit, sites[i]]
        matched, slow, covered = tally[0, taxa[hit]], tally[1, taxa[hit]], tally[2, taxa[hit]]
        weight, nothing = weights[hit], np.float32(0)
        for i in range(len(sites)):
            matched[i] += weight if row[i] == _SAME else nothing
            slow[i] += weight if row[i] | _TRANSITION == _TRANSITION else nothing
            covered[i] += weight if row[i] != _UNCOVERED else nothing
    return tally[0], tally[1], tally[2]


@float_kernel
def _weigh(matched: Array, covered: Array, sums: Array) -> None:
    """Fill `sums[taxon]` with unseen, surprise and exclusive. Where a taxon has no base, it is like the others."""
    sites = matched.shape[1]
    covering, matching, disputed = np.zeros(sites), np.zeros(sites), np.zeros(sites, np.uint8)
    shares = np.empty(matched.shape)
    for taxon in range(len(matched)):
        for i in range(sites):
            has, of = matched[taxon, i], covered[taxon, i]
            shares[taxon, i] = has / of if of else 0.0
            covering[i] += of > 0
            matching[i] += shares[taxon, i]
            disputed[i] |= (has > 0) | (has < of) << 1
    usual, per_rival = np.empty(sites), np.empty(sites)
    for i in range(sites):
        usual[i] = (matching[i] + 0.1) / (covering[i] + 0.2)
        per_rival[i] = 1 / (covering[i] - 1) if covering[i] > 1 else 0.0
    for taxon in range(len(matched)):
        # A logarithm for each block of sites costs far less than one for each site.
        for start in range(0, sites, 64):
            unseen, likelihood, exclusive = 0.0, 1.0, 0.0
            for i in range(np.uint64(start), np.uint64(min(start + 64, sites))):
                has, of, share, counts = matched[taxon, i], covered[taxon, i], shares[taxon, i], disputed[i] == 3
                unseen += counts * (1.0 * (has == 0) if of else 1 - usual[i])
                likelihood *= (has + usual[i]) / (of + 1) if counts else 1.0
                exclusive += (counts & (per_rival[i] > 0)) * share * (1 - (matching[i] - share) * per_rival[i]) ** 3
            sums[taxon, 0] += unseen
            sums[taxon, 1] -= np.log(likelihood)
            sums[taxon, 2] += exclusive
