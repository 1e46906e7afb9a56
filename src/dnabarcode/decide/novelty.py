"""The chance that a read's species, genus and so on are in the library, fitted on the library alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.decide.ceilings import capped, fit_limits
from dnabarcode.decide.evidence import fair_terms, species_terms
from dnabarcode.decide.kinship import Kinship, of_likeliest, usual_span
from dnabarcode.decide.lessons import WITNESSES, Lessons
from dnabarcode.decide.tails import fit_rank_ceilings, fit_species_ceiling, rank_ceilings, species_ceiling
from dnabarcode.decide.unnamed import beside_unnamed, best_identified
from dnabarcode.place.library import Library, Placement
from dnabarcode.place.outsiders import with_outsiders
from dnabarcode.place.probes import Probes
from dnabarcode.place.reads import Contrast, Hits
from dnabarcode.score.logit import Weights, fit_binary, logits, sigmoid, softmax
from dnabarcode.sequences import Sequences

FITTED_PRIOR = 0.2
"""The share of novel reads that the weights are fitted at."""
OUTSIDER = 25
"""How fast trust in a taxon falls, in log odds, for a read farther from the library than any probe."""


@dataclass(frozen=True)
class Novelty:
    species: Weights
    genus: Weights
    """Of the choice among the genera of the hits."""
    ranks: Sequence[Weights]
    """For each rank above the lowest."""
    length: int
    """The usual length of a reference."""
    reach: float
    """The distance within which nearly every species has its nearest neighbour."""
    limits: Sequence[float | None] = ()
    """For each rank above the lowest, the distance at which its ceiling is a half, if it has one."""
    tails: Sequence[Weights] = ()
    """Of the ceiling at each rank above the lowest, for a read of a stretch that few references cover."""
    tail_species: Weights | None = None
    """Of that ceiling at the lowest rank."""

    @classmethod
    def fit(cls, library: Library, probes: Probes) -> Self:
        taxonomy, length = library.taxonomy, library.usual_length
        known, novel = probes.weight * probes.known, probes.weight * ~probes.known
        weight = known * (1 - FITTED_PRIOR) / max(known.sum(), 1e-9) + novel * FITTED_PRIOR / max(novel.sum(), 1e-9)
        weight *= min(known.sum(), min(novel.sum(), WITNESSES * taxonomy.species) / FITTED_PRIOR)
        terms = species_terms(taxonomy, probes.hits, length, np.where(probes.known, -1, probes.species))
        species = fit_binary(fair_terms(terms, library.sizes[: taxonomy.species]), probes.known, weight)

        strangers = probes.take(np.flatnonzero(~probes.known))
        reach = float(np.quantile(strangers.hits.distance[:, 0, 0], 0.99)) if len(strangers.weight) else 0.0
        tails = fit_rank_ceilings(library, strangers), fit_species_ceiling(library, probes, weight)
        strangers = with_outsiders(library, strangers)
        genus, ranks = Lessons(library, strangers).fit()
        return cls(species, genus, ranks, length, reach, fit_limits(taxonomy, strangers), *tails)

    def on_tails(self, library: Library, placement: Placement) -> Array:
        """Whether each read is of a stretch that few references cover."""
        fitted = bool(self.tails or self.tail_species)
        return np.asarray(fitted & library.coverage.is_thin(placement.reads.sequences, placement.hits))

    def known(self, library: Library, hits: Hits, on_tails: Array, novel_prior: float) -> Array:
        """The probability that each read's species is in the library, with a reference for the read's stretch."""
        terms = species_terms(library.taxonomy, hits, self.length, np.full(len(hits.label), -1))
        known = sigmoid(logits(terms, self.species))
        unseen = np.where(on_tails, 1, novel_prior)
        kept, lost = known * (1 - novel_prior) / (1 - FITTED_PRIOR), (1 - known) * unseen / FITTED_PRIOR
        known = kept / np.maximum(kept + lost, 1e-300)
        if self.tail_species and len(rows := np.flatnonzero(on_tails)):
            known[rows] = np.minimum(known[rows], species_ceiling(library, hits.take(rows), self.tail_species))
        return np.asarray(known)

    def relatives(self, library: Library, placement: Placement, on_tails: Array) -> tuple[Array, Array]:
        """Were each read's species unknown: the label to go by, and the probability that it is right at each rank."""
        taxonomy, hits, reads = library.taxonomy, placement.hits, placement.sure
        label, related = self._kin(library, reads, hits, placement.contrast, on_tails)
        if not len(rows := np.flatnonzero(hits.label[:, 0] >= taxonomy.species)):
            return label, related
        hits = hits.take(rows)
        unnamed, distinct = best_identified(taxonomy, hits)
        terms = species_terms(taxonomy, distinct, self.length, np.full(len(rows), -1), unnamed=True)
        same = sigmoid(logits(terms, self.species))
        # A double of the read that has no genus says no more of genera than the read does, yet would outvote all.
        has_genus = taxonomy.taxa[hits.label, taxonomy.genus] >= 0
        if (blind := (same > 0.5) & ~has_genus[:, 0] & has_genus.any(axis=1)).any():
            some, others = reads.take(rows[blind]), hits.only(has_genus).take(np.flatnonzero(blind))
            found = self._kin(library, some, others, library.contrast(some, others), on_tails[rows[blind]])
            label[rows[blind]], related[rows[blind]] = found
        label[rows], related[rows] = beside_unnamed(taxonomy, unnamed, same, label[rows], related[rows])
        return label, related

    def _kin(
        self, library: Library, reads: Sequences, hits: Hits, contrast: Contrast, on_tails: Array
    ) -> tuple[Array, Array]:
        taxonomy = library.taxonomy
        kinship = Kinship(library, reads, hits, contrast, np.full(len(hits.label), -1))
        votes, offered = kinship.genus_terms()
        chances = softmax(logits(votes, self.genus), offered)
        label = of_likeliest(hits.label, chances)
        steps = np.zeros((len(label), len(taxonomy.ranks)))
        for rank, (distance, terms) in enumerate(kinship.rank_terms(chances)):
            # A library of one genus has never seen that genus be wrong, but it can tell a stranger.
            beyond = np.maximum(distance / max(self.reach, usual_span(taxonomy, rank)) - 1, 0)
            steps[:, rank] = sigmoid(logits(terms, self.ranks[rank]) - OUTSIDER * beyond)
        fitted = np.cumprod(steps * (taxonomy.taxa[label] >= 0), axis=1)
        related = capped(fitted, of_likeliest(hits.cautious_distance[:, :, 0], chances), self.limits)
        if self.tails and len(rows := np.flatnonzero(on_tails)):
            ceilings = rank_ceilings(library, hits, (rows, chances[rows].argmax(axis=1)), self.tails)
            related[rows, :-1] = np.minimum(related[rows, :-1], ceilings)
        return label, related
