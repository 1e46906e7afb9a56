"""References placed as if they were new reads: what every probability is fitted on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.arrays import Array, Bases, batched_rows, thinned
from dnabarcode.place.library import BATCH, Library
from dnabarcode.place.reads import Contrast, Hits
from dnabarcode.run.run import Run
from dnabarcode.sequences import MISSING, Sequences

SAMPLE = 8000
FRAGMENT_WEIGHT = 0.6
"""Every fourth probe is cut to a fragment too, and counts this much."""
SHORTEST_FRAGMENT = 60
MOST_OBSERVATIONS = 15
"""For each species that has several specimens, so that one large species cannot speak for a library of singletons."""
MOST_ASTRAY = 0.03
"""Mislabels keep up to this share of probes from finding their species. The rest are records of another marker."""
IMAGINED = 30
"""Imagined specimens count as this many real ones, so they matter only where few species have a second."""
IMAGINED_DIVERGENCE = 0.01
EXACT = 2 / 3
"""About so many specimens match another of their species exactly: 42 to 81% in twelve libraries of four markers."""
FEWEST_REPEATS = 0.1
"""If fewer of a species' further specimens repeat a sequence, repeats were removed, as they are from most downloads."""


@dataclass(frozen=True)
class Probes:
    """Each row is a specimen of the library, searched for with itself or its whole species left out."""

    hits: Hits
    contrast: Contrast
    species: Array
    known: Array
    """Whether the row's species is still in the library."""
    weight: Array
    """About one for each independent observation."""
    sequences: Sequences

    def take(self, rows: Array) -> Self:
        found = self.hits.take(rows), self.contrast.take(rows)
        return type(self)(*found, self.species[rows], self.known[rows], self.weight[rows], self.sequences.take(rows))


def make_probes(library: Library, run: Run) -> Probes:
    random = np.random.default_rng(run.settings.seed)
    own, weight = _sample(library, random)
    cut = np.arange(0, len(own), 4)
    sequences = [library.haplotypes[number] for number in own]
    sequences += [fragment(sequences[row], random) for row in cut]
    imagined = thinned(np.arange(len(sequences)), 1000)
    variants = [_variant(sequences[row], random) for row in imagined]
    own, weight = np.append(own, own[cut]), np.append(weight, FRAGMENT_WEIGHT * weight[cut])
    species = library.haplotype_labels[own]

    reads = Sequences.of([sequence.tobytes() for sequence in sequences + variants])
    hits = library.neighbours(reads, run)
    hits, variant_hits = hits.take(np.arange(len(own))), hits.take(np.arange(len(own), len(hits.label))).ranked()
    uncut = np.arange(len(own) - len(cut))
    twins = _twins(hits.take(uncut), own[uncut], species[uncut], weight[uncut])
    twins, wholes = np.append(twins, twins[cut]), library.taxonomy.wholes
    left_out = hits.without(np.column_stack([own, twins]), species)
    novel = hits.only(wholes[hits.label] != wholes[species, None])

    real = _real_weights(left_out, species, weight * (library.sizes[species] > 1 + (twins >= 0)))
    lacking = _lacking_matches(library, left_out, species, real)
    known = np.append(real, _imagined_weights(weight[imagined], variant_hits, lacking))
    hits, weight = Hits.joined([left_out, variant_hits, novel]), np.append(known, weight / weight.mean())
    rows = np.flatnonzero((weight > 0) & (hits.label[:, 0] >= 0))
    hits, species = hits.take(rows), np.concatenate([species, species[imagined], species])[rows]
    # The novel probes are the first reads over again.
    reads = reads.take(rows % len(reads))
    return Probes(hits, _contrast(library, reads, hits, run), species, rows < len(known), weight[rows], reads)


def _twins(hits: Hits, own: Array, species: Array, weight: Array) -> Array:
    """If the library seems to hold each specimen twice, the haplotype of each probe's other record; or else -1.

    BOLD joined to GenBank does, perhaps trimmed otherwise, and a twin would stand in for any probe. In nature, far
    more sequences are seen once than twice.
    """
    others = ((hits.copies - (hits.haplotype == own[:, None, None])) * _alike(hits, species)).reshape(len(own), -1)
    seen = others.sum(axis=1) + 1
    if weight[seen == 2].sum() / 2 <= weight[seen == 1].sum():
        return np.full(len(own), -1)
    return np.asarray(np.where(others > 0, hits.haplotype.reshape(others.shape), -1).max(axis=1))


def _real_weights(hits: Hits, species: Array, weight: Array) -> Array:
    """The weights of the probes whose species has another specimen, scaled to add up to their observations."""
    found = (weight > 0) & (hits.label == species[:, None]).any(axis=1)
    astray = min(MOST_ASTRAY * weight[found].sum() / max(weight[~found].sum(), 1e-9), 1)
    weight = np.where(found, weight, astray * weight)
    observations = min(int(found.sum()), MOST_OBSERVATIONS * len(np.unique(species[found])))
    return np.asarray(weight * observations / max(weight.sum(), 1e-9))


def _contrast(library: Library, reads: Sequences, hits: Hits, run: Run) -> Contrast:
    def of_batch(library: Library, rows: Array) -> Contrast:
        return library.contrast(reads.take(rows), hits.take(rows))

    batches = batched_rows(len(reads), BATCH)
    return Contrast.joined(list(run.local.map(of_batch, library, batches)))


def fragment(sequence: Bases, random: np.random.Generator) -> Bases:
    """From a twelfth to seven tenths of the sequence, evenly by the logarithm: the shortest are the hardest."""
    share = np.exp(random.uniform(np.log(0.08), np.log(0.7)))
    length = min(len(sequence), max(SHORTEST_FRAGMENT, int(len(sequence) * share)))
    start = random.integers(len(sequence) - length + 1)
    return sequence[start : start + length]


def _variant(sequence: Bases, random: np.random.Generator) -> Bases:
    """Another specimen of the same species, as barcodes usually vary."""
    rate = random.exponential(IMAGINED_DIVERGENCE) if random.random() < 0.7 else 0
    changed = (random.random(len(sequence)) < rate) & (sequence < MISSING)
    return np.where(changed, sequence ^ 2, sequence)


def _sample(library: Library, random: np.random.Generator) -> tuple[Array, Array]:
    """Haplotypes and their weights. A species counts by the root of its specimens: reads favour the common, mildly."""
    data = library.training_set()
    weight = data.copies / np.sqrt(library.sizes[data.species])
    if len(weight) <= SAMPLE:
        return np.arange(len(weight)), weight
    reach = np.cumsum(weight)
    return np.unique(
        np.searchsorted(reach, (np.arange(SAMPLE) + random.random()) * reach[-1] / SAMPLE), return_counts=True
    )


def _lacking_matches(library: Library, hits: Hits, species: Array, weight: Array) -> float:
    """The weight of exact matches to add, if repeats were removed, or were all taken for twins.

    Without them, a probe's only exact matches would be of other species.
    """
    specimens = library.copies[: library.named].sum()
    repeats = (specimens - library.named) / max(specimens - library.taxonomy.species, 1)
    exact = weight @ _alike(hits, species).any(axis=(1, 2)) / max(weight.sum(), 1e-9)
    return float(weight.sum() * max(EXACT - exact, 0) / (1 - EXACT)) if min(repeats, exact) < FEWEST_REPEATS else 0


def _alike(hits: Hits, species: Array) -> Array:
    """Marks the haplotypes of each probe's own species that do not differ from it."""
    return np.asarray((hits.label == species[:, None])[:, :, None] & (hits.differences == 0) & (hits.copies > 0))


def _imagined_weights(weight: Array, hits: Hits, lacking: float) -> Array:
    exact = weight * (hits.differences[:, 0, 0] == 0)
    return np.asarray(IMAGINED * weight / weight.sum() + lacking * exact / max(exact.sum(), 1e-9))
