"""Columns for the insertions that most references have, or without which two species would look the same.

Other insertions get none: most are errors of sequencing, and each would shift the numbers of all later sites.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array, Bases
from dnabarcode.place.columns import NOWHERE, UNREAD, Columns, paint
from dnabarcode.place.reads import Hits
from dnabarcode.sequences import MISSING, Sequences


class _Runs(NamedTuple):
    """Stretches of bases that have no column, between two of the same haplotype that have."""

    haplotype: Array
    start: Array
    """Among the bases of all haplotypes."""
    length: Array
    after: Array
    """The column of the base before."""


def with_insertions(
    columns: Columns, haplotypes: Sequences, labels: Array, specimens: Array, neighbours: Callable[[Array], Hits]
) -> Columns:
    """`specimens` counts those of each named species. `neighbours` gives the hits of the numbered haplotypes."""
    if columns.kept:
        return columns
    runs = _runs(columns.of_bases, haplotypes.offsets)
    if not len(runs.start):
        return columns
    sites = paint(haplotypes, columns.of_bases, columns.width)
    witnesses = np.append(specimens, 0).take(labels[runs.haplotype], mode="clip")
    # One base in one specimen is the commonest of errors.
    telling = _are_fixed(runs, labels, sites) & (witnesses * runs.length > 1) & (runs.length < UNREAD)
    carriers = np.unique(runs.haplotype[telling])
    hits = neighbours(carriers)
    rivals = hits.only((hits.label != labels[carriers, None]) & (hits.label < len(specimens)))
    telling &= np.isin(runs.haplotype, carriers[_have_doubles(carriers, rivals, sites)])
    common = 2 * np.bincount(runs.after, minlength=columns.width) > (sites != MISSING).sum(axis=0)
    telling |= common[runs.after] & (runs.length < UNREAD)
    added = np.zeros(columns.width, np.int32)
    np.maximum.at(added, runs.after[telling], runs.length[telling])
    return _widened(columns, runs, added) if added.any() else columns


def _runs(columns: Array, offsets: Array) -> _Runs:
    start, stop = np.flatnonzero(np.diff(columns == NOWHERE, prepend=False, append=False)).reshape(-1, 2).T
    haplotype = np.searchsorted(offsets, start, "right") - 1
    inner = (start > offsets[haplotype]) & (stop < offsets[haplotype + 1])
    return _Runs(haplotype[inner], start[inner], (stop - start)[inner], columns[start[inner] - 1])


def _are_fixed(runs: _Runs, labels: Array, sites: Bases) -> Array:
    """Whether every haplotype of each run's label has an insertion in that place, if it was read there."""
    pairs = np.column_stack([labels[runs.haplotype], runs.after])
    places, which, having = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    starts = np.searchsorted(labels, np.arange(labels[-1] + 2))
    read = [np.count_nonzero(sites[starts[label] : starts[label + 1], after] != MISSING) for label, after in places]
    return np.asarray((having >= read)[which])


def _have_doubles(carriers: Array, hits: Hits, sites: Bases) -> Array:
    """Whether one of its hits differs from each, though in no column."""
    suspects = (hits.mismatches + hits.indels)[:, :, 0] > 0
    rows = np.nonzero(suspects)[0]
    ours, theirs = sites[carriers[rows]], sites[hits.haplotype[suspects, 0]]
    same = ((ours == theirs) | (ours == MISSING) | (theirs == MISSING)).all(axis=1) & (theirs != MISSING).any(axis=1)
    return np.isin(np.arange(len(carriers)), rows[same])


def _widened(columns: Columns, runs: _Runs, added: Array) -> Columns:
    """With so many new columns `added` after each old one. Any insertion there fills them from the left."""
    moved = np.arange(columns.width, dtype=np.int32) + added.cumsum(dtype=np.int32) - added
    of_bases = np.where(columns.of_bases == NOWHERE, NOWHERE, moved[np.maximum(columns.of_bases, 0)])
    for step in range(added.max()):
        filling = step < np.minimum(runs.length, added[runs.after])
        of_bases[runs.start[filling] + step] = moved[runs.after[filling]] + step + 1
    return replace(columns, of_bases=of_bases, width=columns.width + int(added.sum()))
