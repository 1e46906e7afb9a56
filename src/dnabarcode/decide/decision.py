"""From scores and hits to calls."""

from dataclasses import dataclass

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.decide.call import Call, Status
from dnabarcode.decide.noise import denoised
from dnabarcode.decide.novelty import Novelty
from dnabarcode.place.library import Library, Placement
from dnabarcode.place.reads import Hits
from dnabarcode.read.names import whole_species
from dnabarcode.score.scores import Scores
from dnabarcode.settings import Policy
from dnabarcode.taxonomy import Taxonomy

STRAY = 10
"""A species that has a haplotype this many times less often than another is taken for a stray label, not a tie."""
SEVERAL = 3
"""Unless it has this many copies, and they are half of its specimens or more."""
TIE_CEILING = 0.65
"""The most that one of several tied species can get, just under the default cut-off. What puts it ahead is its number
of specimens, which says more of collectors than of the read."""
CANDIDATE = 0.2
"""Another species fits about as well if it has this much of the best one's probability."""

STATUSES: tuple[Status, ...] = ("assigned", "ambiguous", "novel", "uncertain")


def decide(library: Library, novelty: Novelty, placement: Placement, scores: Scores, policy: Policy) -> list[Call]:
    """Labels of one species that reach the cut-off only together get the name of that species."""
    taxonomy, hits = library.taxonomy, placement.hits
    scores, tied = _share_ties(taxonomy, hits, scores)
    on_tails = novelty.on_tails(library, placement)
    known = novelty.known(library, hits, on_tails, policy.novel_prior)
    if len(noisy := np.flatnonzero(placement.noise * hits.differences[:, 0, 0])):
        versions = denoised(hits.take(noisy), placement.noise[noisy])
        known[noisy] = np.mean(
            [novelty.known(library, each, on_tails[noisy], policy.novel_prior) for each in versions], 0
        )
    chances = Scores(scores.species, scores.probability * known[:, None])
    best, chance = chances.species[:, 0], chances.probability[:, 0]
    whole = _chance_of_whole_species(taxonomy, chances, hits, tied)
    pooled = (chance < policy.min_confidence) & (whole >= policy.min_confidence)
    relatives = novelty.relatives(library, placement, on_tails)
    label, confidences, depth = _likeliest_lineage(taxonomy, chances, whole * pooled, *relatives, policy)

    rivals = scores.probability[:, 1:] > CANDIDATE * scores.probability[:, :1]
    # A short reference that matches exactly makes no tie, but the read does not rule its species out.
    listed = tied | ((hits.differences[:, :, 0] == 0) & (hits.label >= 0))
    rivals |= (scores.species[:, 1:, None] == np.where(listed, hits.label, -2)[:, None, :]).any(axis=2)
    fitting = (scores.probability[:, 1:] * rivals).sum(axis=1) + scores.probability[:, 0] >= 0.5
    present = (known >= 0.5) | ((hits.differences[:, 0, 0] == 0) & (hits.label[:, 0] < taxonomy.species))
    # Under the ceiling, a read's species may well be in the library, with references for another stretch.
    novel = ~present & ~(on_tails & bool(novelty.tail_species))
    status = np.select([depth == len(taxonomy.ranks), present & rivals.any(axis=1) & fitting, novel], [0, 1, 2], 3)

    columns = (
        *(status, label, confidences, depth, pooled, best, chance),
        *(hits.haplotype[:, 0, 0], 100 * hits.identity[:, 0, 0], hits.overlap[:, 0, 0], placement.reverse),
    )
    candidates: list[tuple[str, ...]] = [()] * len(status)
    for row, species in zip(np.nonzero(rivals)[0].tolist(), scores.species[:, 1:][rivals].tolist(), strict=True):
        candidates[row] += (taxonomy.lineages[species][-1],)
    rows = zip(candidates, *(column.tolist() for column in columns), strict=True)
    return [_call(library, _Row(*row)) for row in rows]


@dataclass(slots=True)
class _Row:
    candidates: tuple[str, ...]
    status: int
    label: int
    confidences: list[float]
    depth: int
    pooled: bool
    best: int
    chance: float
    haplotype: int
    identity: float
    overlap: int
    reverse: bool


def _call(library: Library, row: _Row) -> Call:
    if row.haplotype < 0:
        return Call("no_match")
    lineages = library.taxonomy.lineages
    lineage, best = lineages[row.label], lineages[row.best][-1] if row.best >= 0 else ""
    return Call(
        STATUSES[row.status],
        (*lineage[:-1], whole_species(lineage[-1])) if row.pooled else lineage,
        tuple(row.confidences),
        row.depth,
        best,
        row.chance,
        tuple(name for name in row.candidates if name != best) if row.pooled else row.candidates,
        library.id_of(row.haplotype),
        row.identity,
        row.overlap,
        "-" if row.reverse else "+",
    )


def _share_ties(taxonomy: Taxonomy, hits: Hits, scores: Scores) -> tuple[Scores, Array]:
    """Even out the best guess, down to the ceiling, with the species that fit as well. Also marks their slots."""
    guessed = (hits.label == scores.species[:, :1]) & (hits.label >= 0)
    slot = guessed.argmax(axis=1)[:, None]

    def of_guess(values: Array) -> Array:
        return np.take_along_axis(values, slot, 1)

    differences, span = hits.differences[:, :, 0], hits.span[:, :, 0]
    copies = (hits.copies * (hits.differences == hits.differences[:, :, :1])).sum(axis=2)
    earnest = (STRAY * copies > of_guess(copies)) | ((copies >= SEVERAL) & (2 * copies >= hits.specimens))
    tied = (differences == of_guess(differences)) & (span >= 0.98 * of_guess(span)) & earnest
    tied &= guessed.any(axis=1, keepdims=True) & (hits.label < taxonomy.species)
    rows = np.flatnonzero(tied.sum(axis=1) > 1)
    labels = np.where(tied, hits.label, -1)[rows]
    species = scores.species[rows]
    pooled = scores.probability[rows] * (species[:, :, None] == labels[:, None, :]).any(axis=2)
    even, top = pooled.sum(axis=1, keepdims=True) / tied[rows].sum(axis=1, keepdims=True), pooled[:, :1]
    part = np.maximum(top - TIE_CEILING, 0) / np.maximum(top - even, 1e-9)
    kept = Scores(species, scores.probability[rows] - part * pooled)
    evened = Scores.summed([kept, Scores(labels, part * even * tied[rows])])
    return scores.put(rows, evened), tied


def _chance_of_whole_species(taxonomy: Taxonomy, chances: Scores, hits: Hits, tied: Array) -> Array:
    """That of the best guess and the other labels of its species, or 0 if another species fits as well."""
    wholes = taxonomy.wholes[chances.species]
    rivalled = (tied & (taxonomy.wholes[hits.label] != wholes[:, :1])).any(axis=1)
    return np.asarray((chances.probability * (wholes == wholes[:, :1])).sum(axis=1) * ~rivalled)


def _likeliest_lineage(
    taxonomy: Taxonomy, chances: Scores, least: Array, relative: Array, related: Array, policy: Policy
) -> tuple[Array, Array, Array]:
    """The label, its confidence at each rank, and the number of ranks that reach the cut-off.

    A taxon gets the chances of its species, and a part of what is left if it holds the read's nearest relative.
    Of the best species, which gets at least `least`, and that relative, the one that can be named deeper wins.
    """
    related = related * np.maximum(1 - chances.probability.sum(axis=1, keepdims=True), 0)
    labels = np.column_stack([np.where(chances.species[:, 0] < 0, relative, chances.species[:, 0]), relative])
    taxa = taxonomy.taxa[labels]
    members = taxonomy.taxa[chances.species][:, None] == taxa[:, :, None]
    confidences = (members * chances.probability[:, None, :, None]).sum(axis=2)
    confidences += related[:, None] * (taxa == taxa[:, 1:])
    confidences[:, 0] = np.maximum(confidences[:, 0], least[:, None])
    confidences = np.minimum.accumulate(np.minimum(confidences, 1), axis=2)
    reached = (confidences >= policy.min_confidence) & taxonomy.named[labels]
    depths = (reached * np.arange(1, len(taxonomy.ranks) + 1)).max(axis=2)
    rows, winner = np.arange(len(labels)), depths.argmax(axis=1)
    return labels[rows, winner], confidences[rows, winner], depths[rows, winner]
