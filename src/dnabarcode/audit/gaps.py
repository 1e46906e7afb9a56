"""How far species lie from one another: barcode gaps, and barcodes that species share."""

from collections import defaultdict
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


def widest_pairs(ruler: Ruler, run: Run) -> list[Pair | None]:
    """For each species, its two haplotypes that are farthest apart."""
    species, pairs = range(ruler.library.taxonomy.species), []
    with run.monitor.progress("Measuring species", len(species)) as advance:
        for pair in run.local.map(_widest, ruler, species):
            pairs.append(pair)
            advance(1)
    return pairs


def _widest(ruler: Ruler, label: int) -> Pair | None:
    """Sweep from the haplotype that is farthest out so far. Were distances those of a tree, two sweeps would do."""
    waiting = ruler.members(label)
    start = int(ruler.lengths[waiting].argmax())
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


def nearest_pairs(library: Library, survey: Survey) -> list[Pair | None]:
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
