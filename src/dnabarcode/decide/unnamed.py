"""A read may be of the very species of its nearest hit, an "Aus sp.", which no probe ever is."""

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.place.reads import Hits
from dnabarcode.taxonomy import Taxonomy

ALIKE = 0.01
"""Unnamed hits that lie within this distance of the nearest may all be one species, identified more or less far."""


def best_identified(taxonomy: Taxonomy, hits: Hits) -> tuple[Array, Hits]:
    """Of the hits that are like the nearest, the label that goes deepest; and the hits without the others."""
    taxa, distance = taxonomy.taxa[hits.label], hits.distance[:, :, 0]
    alike = (hits.label >= taxonomy.species) & (distance <= distance[:, :1] + ALIKE)
    alike &= ((taxa == taxa[:, :1]) | (taxa < 0) | (taxa[:, :1] < 0)).all(axis=2)
    slot = ((taxa >= 0).sum(axis=2) * alike).argmax(axis=1)
    return hits.label[np.arange(len(slot)), slot], hits.only(~alike | (np.arange(alike.shape[1]) == slot[:, None]))


def beside_unnamed(
    taxonomy: Taxonomy, unnamed: Array, same: Array, label: Array, related: Array
) -> tuple[Array, Array]:
    """Mix in the lineage of each read's unnamed hit, by the chance that the two are of the `same` species."""
    theirs, kin, same = taxonomy.taxa[unnamed], taxonomy.taxa[label], same[:, None]
    conflict = ((theirs >= 0) & (theirs != kin)).any(axis=1, keepdims=True)
    label = np.where((conflict & (same > 0.5))[:, 0], unnamed, label)
    taxa = taxonomy.taxa[label]
    if_same = np.where(theirs >= 0, taxa == theirs, related * ~conflict)
    return label, same * if_same + (1 - same) * related * (taxa == kin)
