"""Probes with a whole genus, family or order left out: what a read from beyond the library looks like."""

import numpy as np

from dnabarcode.arrays import Array, thinned
from dnabarcode.place.library import Library
from dnabarcode.place.probes import Probes
from dnabarcode.place.reads import Contrast, Hits
from dnabarcode.taxonomy import Taxonomy

MOST = 300
"""Outsiders for each rank."""


def with_outsiders(library: Library, strangers: Probes) -> Probes:
    """Add outsiders to the probes of absent species.

    In a library of five rich families, no species left out ever lacks its family, though many a real read does.
    """
    taxonomy = library.taxonomy
    found, chosen, weights = [strangers.hits], [np.arange(len(strangers.weight))], [strangers.weight]
    contrasts = [strangers.contrast]
    for rank in range(len(taxonomy.ranks) - 1):
        rows, weight = _lacking(taxonomy, strangers, rank)
        if not len(rows):
            continue
        taxa, reads = taxonomy.taxa[:, rank], strangers.sequences.take(rows)
        species = strangers.species[rows]
        hits = library.search(reads, np.zeros_like(reads.bases), taxonomy.members(species, rank))[1]
        hits = hits.only(taxa[hits.label] != taxa[species, None])  # The taxon's labels that name no species go too.
        found.append(hits)
        contrasts.append(library.contrast(reads, hits))
        chosen.append(rows)
        weights.append(weight)
    rows, hits = np.concatenate(chosen), Hits.joined(found)
    labels = strangers.species[rows], strangers.known[rows]
    joined = Probes(hits, Contrast.joined(contrasts), *labels, np.concatenate(weights), strangers.sequences.take(rows))
    return joined.take(np.flatnonzero(hits.label[:, 0] >= 0))


def _lacking(taxonomy: Taxonomy, strangers: Probes, rank: int) -> tuple[Array, Array]:
    """The rows to make outsiders of at a rank, and their weights.

    With the probes that are alone in their taxon, they make up one part in the number of taxa plus two: Laplace's rule.
    """
    own = taxonomy.richness[strangers.species, rank]
    above = taxonomy.richness[strangers.species, rank - 1] if rank else taxonomy.species
    taxa = taxonomy.taxa[: taxonomy.species, rank].max() + 1
    lacking = strangers.weight.sum() / (taxa + 2) - strangers.weight[(own == 1) & (own < above)].sum()
    rows = np.flatnonzero((own > 1) & (own < above) & (lacking > 0))
    rows = thinned(rows, MOST)
    return rows, strangers.weight[rows] * lacking / max(strangers.weight[rows].sum(), 1e-9)
