"""How far species lie from one another: barcode gaps, and barcodes that species share."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dnabarcode.arrays import Array
from dnabarcode.audit.distances import Ruler
from dnabarcode.audit.survey import Survey
from dnabarcode.place.library import Library
from dnabarcode.run.run import Run

SWEEPS = 12
"""The most haplotypes of a species that are compared with all its others."""
SURE = 0.05
"""Placement does not miss a neighbour this near."""
RELATIVES = 16
LEADS = 2


class Pair(NamedTuple):
    """Two haplotypes."""

    one: int
    other: int
    distance: float


class Sharer(NamedTuple):
    """A species that has a barcode of another."""

    label: int
    partners: list[int]
    haplotypes: Array
    """Those that it shares."""


def extreme_pairs(ruler: Ruler, survey: Survey, run: Run) -> Iterator[tuple[Pair | None, Pair | None]]:
    """For each species, its two haplotypes that are farthest apart, and its nearest pair with another species."""

    def measure(ruler: Ruler, label: int) -> tuple[Pair | None, Pair | None]:
        return _widest(ruler, label), _nearest(ruler, label, found[label])

    found = _nearest_hits(ruler.library, survey)
    return run.monitor.track("Measuring species", run.local.map(measure, ruler, range(len(found))), len(found))


def _widest(ruler: Ruler, label: int) -> Pair | None:
    """Sweep from the haplotype that is farthest out so far. Were distances those of a tree, two sweeps would do."""
    waiting = ruler.members(label)
    start = ruler.longest(label) - int(waiting[0])
    repeated = waiting[ruler.library.copies[waiting] > 1].tolist()
    widest = Pair(repeated[0], repeated[0], 0.0) if repeated else None
    outermost = np.zeros(len(waiting))
    for _ in range(min(SWEEPS, len(waiting) - 1)):
        one, waiting, outermost = int(waiting[start]), np.delete(waiting, start), np.delete(outermost, start)
        distances = np.nan_to_num(ruler.between(one, waiting), nan=-1)
        if distances.max() > (widest.distance if widest else -1):
            widest = Pair(one, int(waiting[distances.argmax()]), float(distances.max()))
        outermost = np.maximum(outermost, distances)
        start = int(outermost.argmax())
    return widest


def _nearest(ruler: Ruler, label: int, found: Pair | None) -> Pair | None:
    """Shared words lead surely to a near neighbour, but not to a far one: that is also sought among relatives."""
    if found and found.distance <= SURE:
        return found
    library, own = ruler.library, ruler.members(label)
    # Labels are sorted by lineage, so those on either side are the closest relatives.
    beside = range(max(label - RELATIVES, 0), min(label + RELATIVES + 1, library.taxonomy.species))
    others = np.array([ruler.longest(each) for each in beside if each != label], np.int64)
    one = found.one if found else ruler.longest(label)
    distances = ruler.between(one, others)
    leads = [Pair(one, int(others[i]), float(distances[i])) for i in np.argsort(distances)[:LEADS] if distances[i] >= 0]
    pairs = []
    for pair in filter(None, [found, *leads]):
        theirs = ruler.members(library.haplotype_labels[pair.other])
        for members in (theirs, own, theirs, own):
            pair = _closer(ruler, pair, members)
        pairs.append(pair)
    return min(pairs, key=lambda pair: pair.distance, default=None)


def _closer(ruler: Ruler, pair: Pair, members: Array) -> Pair:
    """The pair turned round, with the nearest of some haplotypes in place of its second."""
    if (
        len(members) > 1
        and (distances := ruler.between(pair.one, members))[best := np.argsort(distances)[0]] < pair.distance
    ):
        return Pair(int(members[best]), pair.one, float(distances[best]))
    return Pair(pair.other, pair.one, pair.distance)


def _nearest_hits(library: Library, survey: Survey) -> list[Pair | None]:
    """For each species, its haplotype that is nearest to another species, and that species' haplotype."""
    labels, species = library.haplotype_labels, library.taxonomy.species
    ones, slots = np.nonzero(np.isfinite(survey.distances) & (labels < species)[:, None])
    others, distances = survey.others[ones, slots], np.tile(survey.distances[ones, slots], 2)
    # A pair counts for both its species, whichever of them found the other.
    ones, others = np.append(ones, others), np.append(others, ones)
    order = np.lexsort((distances, labels[ones]))
    pairs: list[Pair | None] = [None] * species
    for row in order[np.unique(labels[ones[order]], return_index=True)[1]]:
        pairs[labels[ones[row]]] = Pair(int(ones[row]), int(others[row]), float(distances[row]))
    return pairs


def sharing_groups(library: Library, survey: Survey) -> list[list[Sharer]]:
    """Species linked by sequences that differ nowhere, the largest groups first."""
    labels, species = library.haplotype_labels, library.taxonomy.species
    ones, slots = np.nonzero((survey.distances == 0) & (labels < species)[:, None])
    ones, others = np.append(ones, survey.others[ones, slots]), np.append(survey.others[ones, slots], ones)
    links = coo_array((np.ones(len(ones)), (labels[ones], labels[others])), (species, species)).tocsr()
    _, group_of = connected_components(links)
    shared = np.unique(ones)
    sharers, starts = np.unique(labels[shared], return_index=True)
    groups = defaultdict(list)
    for label, haplotypes in zip(sharers.tolist(), np.split(shared, starts)[1:], strict=True):
        partners = links.indices[links.indptr[label] : links.indptr[label + 1]].tolist()
        groups[group_of[label]].append(Sharer(label, partners, haplotypes))
    return sorted(groups.values(), key=len, reverse=True)
