"""The distinct sequences of each label, all on one strand, in an order that does not depend on the file's."""

from typing import NamedTuple

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.strands import reversed_references
from dnabarcode.read.records import Reference
from dnabarcode.sequences import Sequences, coded, reverse_complement


class Haplotypes(NamedTuple):
    sequences: Sequences
    first: Array
    """The specimen that stands for each haplotype."""
    of_specimens: Array
    turned: Array
    """Whether each specimen was given on the other strand."""


def find_haplotypes(reference: Reference, labels: Array) -> Haplotypes:
    found = _distinct(reference, labels, np.zeros(len(labels), np.bool_))
    turned = reversed_references(found.sequences)[found.of_specimens]
    if not turned.any():
        return found
    del found  # At a million references, room for one copy matters.
    return _distinct(reference, labels, turned)


def _distinct(reference: Reference, labels: Array, turned: Array) -> Haplotypes:
    bases, offsets, first = bytearray(), [0], []
    haplotype_of = np.empty(len(labels), np.int64)
    order = np.argsort(labels, kind="stable")
    for specimens in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        rows = []
        for i in specimens.tolist():
            codes = coded(written := reference.sequences[i])
            rows.append((reverse_complement(codes) if turned[i] else codes, reference.ids[i], written, i))
        previous = None
        for codes, _, _, i in sorted(rows):
            if codes != previous:
                bases += (previous := codes)
                offsets.append(len(bases))
                first.append(i)
            haplotype_of[i] = len(first) - 1
    sequences = Sequences(np.frombuffer(bases, np.uint8), np.array(offsets))
    return Haplotypes(sequences, np.array(first), haplotype_of, turned)
