"""What the hits of an unknown species say about its genus, its family and so on.

Trained files keep their weights by the names of these terms: add terms, but never change what a name means.
"""

from collections.abc import Iterator

import numpy as np

from dnabarcode.arrays import Array
from dnabarcode.decide.measures import bends, luck, scaled, slow_distance, species_in
from dnabarcode.place.band import MATCH, MISMATCH
from dnabarcode.place.library import Library
from dnabarcode.place.profiles import spanned
from dnabarcode.place.reads import FAR, Contrast, Hits
from dnabarcode.place.spacing import spacing
from dnabarcode.score.logit import Term, Terms
from dnabarcode.sequences import Sequences
from dnabarcode.taxonomy import Taxonomy

SPANS = (0.08, 0.15, 0.2, 0.22, 0.3)
"""The distance that a taxon one, two, ... ranks above the lowest usually spans."""
SITE_EVIDENCE = {"unseen": -1, "slow unseen": -1, "surprise": -1, "slow surprise": -1, "exclusive": 1}
"""The measures of `Contrast` that count for a genus, or against it."""


def usual_span(taxonomy: Taxonomy, rank: int) -> float:
    return SPANS[min(taxonomy.genus - rank, len(SPANS) - 1)]


def of_likeliest(values: Array, chances: Array) -> Array:
    """Of `values[read, slot]`, those of each read's likeliest slot."""
    return np.asarray(values[np.arange(len(chances)), chances.argmax(axis=1)])


class Kinship:
    """The hits of a batch of reads. `absent` is the species that each probe leaves out, or -1."""

    def __init__(self, library: Library, reads: Sequences, hits: Hits, contrast: Contrast, absent: Array) -> None:
        self.taxonomy, self.hits, self.absent = library.taxonomy, hits, absent
        self.taxa = self.taxonomy.taxa[hits.label]
        lucky = luck(hits)
        self.distance, self.slow = hits.distance[:, :, 0] + lucky, slow_distance(hits) + lucky / 3
        self.site = 1 / hits.span[:, :1, 0]
        self.spacing = spacing(library.index, hits.haplotype[:, :, 0])
        self.merits = {name: sign * np.log1p(contrast.genus[name]) for name, sign in SITE_EVIDENCE.items()}
        spans = spanned(reads, hits, library.haplotypes, self.taxonomy.genera)
        self.likeness = library.profiles.likeness(reads, spans, hits.label, absent)
        widest = hits.span[:, :, 0].max(axis=1)
        self.pull = _pull(hits, widest, lucky)
        self.short = np.log(np.maximum(library.usual_length / widest, 1))

    def genus_terms(self) -> tuple[Terms, Array]:
        """The evidence for each slot's genus, and the slots on offer: the nearest of each genus.

        A hit that is named only to a higher rank votes for each genus inside that taxon, or for itself if none is.
        """
        rank = np.clip((self.taxa >= 0).sum(axis=2) - 1, 0, self.taxonomy.genus)
        rows, slots = np.arange(len(rank))[:, None], np.arange(rank.shape[1])
        present = self.hits.label >= 0
        # `backs[read, i, j]`: whether slot i lies in the taxon that slot j votes for.
        backs = (self.taxa[rows, :, rank] == self.taxa[rows, slots, rank][:, :, None]).swapaxes(1, 2) & present[:, None]
        precedence = rank * len(slots) - slots
        offered = present & ~(backs & (precedence[:, :, None] > precedence[:, None])).any(axis=1)
        offered[:, 0] |= ~present[:, 0]
        size = species_in(self.taxonomy, self.taxonomy.genus, self.hits.label, self.absent[:, None])
        terms = {
            "vote": Term(np.log((backs * self.pull[:, None]).sum(axis=2) + 1e-9), 0.5, 0.3),
            "distance": Term(np.log(self.distance + self.site), 0, 3),
            "slow distance": Term(np.log(np.where(backs, self.slow[:, None], FAR).min(axis=2) + self.site), 0, 3),
            "species": Term(np.log(np.maximum(size, 1)), 0, 0.5),
            "one species": Term(size <= 1, 0, 0.7),
            "hits": Term(np.log(np.maximum(backs.sum(axis=2), 1)), 0, 0.7),
            "likeness": Term(self.likeness, 3, 5),
        }
        for name, merit in self.merits.items():
            terms[name] = Term(np.nan_to_num(merit - np.fmax.reduce(merit, axis=1, keepdims=True)), 0.4, 1)
        terms |= _crown(self.spacing, backs, self.distance, self.site)
        return _and_if_short(terms, self.short[:, None]), offered

    def rank_terms(self, chances: Array) -> Iterator[tuple[Array, Terms]]:
        """Down the ranks: how near the likeliest slot's taxon is, and the evidence that it holds the read.

        `chances[read, slot]` is the choice among the genera. Each rank's evidence takes the rank above as given.
        """
        taxonomy, absent, site = self.taxonomy, self.absent, self.site[:, 0]
        label, spaced = of_likeliest(self.hits.label, chances), of_likeliest(self.spacing, chances)
        soft = ((self.distance[:, :1] + self.site) / (self.distance + self.site)) ** 4
        # Beyond the last hit, nothing is known but that the rest are farther.
        horizon = np.where(self.hits.label[:, -1] < 0, FAR, self.distance[:, -1] * 1.2)
        for rank in range(len(taxonomy.ranks) - 1):
            inside = self.taxa[:, :, rank] == taxonomy.taxa[label, rank][:, None]
            outside = ~inside & (self.taxa[:, :, rank] >= 0)
            distance, rival = (np.where(slots, self.distance, FAR).min(axis=1) for slots in (inside, outside))
            deep, deep_rival = (np.where(slots, self.slow, FAR).min(axis=1) for slots in (inside, outside))
            lead = np.log((np.minimum(rival, horizon) + site) / (distance + site))
            size = species_in(taxonomy, rank, label, absent)
            terms = {
                "constant": Term(1.0, 0.5, 2),
                "distance": Term(scaled(distance) - scaled(usual_span(taxonomy, rank)), -2.5, 1.5),
                **bends(distance),
                "lead": Term(np.minimum(lead, 1), 0.5, 2),
                "small lead": Term(np.minimum(lead, 0.3), 0, 3),
                "vote by distance": Term(_odds(soft, inside, outside, 0.1), 0.3),
                "vote by score": Term(_odds(self.pull, inside, outside, 0.02), 0.1),
                "choice": Term(_odds(chances, inside, outside, 0.01), 0.1),
                "slow distance": Term(scaled(3 * deep) - scaled(distance), 0, 2),
                "slow lead": Term(np.clip(np.log((deep_rival + site) / (deep + site)), -1, 1), 0, 2),
                "species": Term(np.log(np.maximum(size, 1)), 0, 0.5),
                "one species": Term(size <= 1, 0, 0.7),
                "short": Term(100 * site, -0.3, 0.7),
                "likeness": Term(of_likeliest(self.likeness, chances), 0, 2),
                "lead by likeness": Term(_ahead(self.likeness, chances, outside), 0, 2),
                **_crown(spaced, inside, distance, site),
            }
            if rank:
                # Where the taxon above is split finely, a new species tends to found a new taxon.
                kin = species_in(taxonomy, rank - 1, label, absent)
                gone = (kin < taxonomy.richness[label, rank - 1]) & (taxonomy.richness[absent, rank] == 1)
                splitting = np.log((taxonomy.splitting[label, rank - 1] - gone + 1) / (kin + 2))
                terms |= {"splitting": Term(splitting + 1, 0, 0.7), "species above": Term(np.log1p(kin) - 3, 0, 0.3)}
            if rank == taxonomy.genus:
                for name, merit in self.merits.items():
                    terms[f"lead by {name}"] = Term(_ahead(merit, chances, outside), 0.3, 0.7)
            yield np.where(inside, self.hits.distance[:, :, 0], FAR).min(axis=1), _and_if_short(terms, self.short)


def _and_if_short(terms: Terms, short: Array) -> Terms:
    """Let each weight change with the read's length. In a short, slow stretch, even a near hit may be another order."""
    changes = {f"{name} if short": Term(term.values * short, 0, term.spread / 2) for name, term in terms.items()}
    return {**terms, **changes}


def _pull(hits: Hits, widest: Array, lucky: Array) -> Array:
    """The vote of each slot. It falls by a factor e for a mismatch and a half.

    A hit that covers less of the read than the widest does is taken to go on as it began, with some caution.
    """
    best = np.arange(len(widest))[:, None], np.arange(hits.label.shape[1]), hits.score.argmax(axis=2)
    uncovered = np.maximum(widest[:, None] - hits.span[best], 0) * (hits.label >= 0)
    distance = np.maximum(hits.cautious_distance[best], hits.distance[:, :, 0] + lucky)
    score = hits.score[best] + MATCH * uncovered + (MISMATCH - MATCH) * (uncovered * distance + hits.span[best] * lucky)
    return np.asarray(np.exp((score - score.max(axis=1, keepdims=True)) / 7.5))


def _crown(spaced: Array, inside: Array, distance: Array, site: Array) -> dict[str, Term]:
    """A hit's distances to the other hits in and out of its taxon, beside its distance to the read.

    A read that lies nearer to it than its own kin do is inside the taxon's crown. One that lies farther may be the
    sister of the whole taxon, however near that is.
    """

    def beside(extreme: Array) -> Array:
        return np.asarray(np.nan_to_num(np.log((extreme + site) / (distance + site)).clip(-1, 1)))

    kin, strangers = np.where(inside, spaced, np.nan), np.where(inside, np.nan, spaced)
    nearest = np.fmin.reduce(kin, axis=-1)
    return {
        "kin among the hits": Term(~np.isnan(nearest), 0, 1),
        "nearest kin": Term(beside(nearest), 0.3, 1),
        "farthest kin": Term(beside(np.fmax.reduce(kin, axis=-1)), 0.3, 1),
        "nearest stranger": Term(beside(np.fmin.reduce(strangers, axis=-1)), 0.3, 1),
    }


def _ahead(merit: Array, chances: Array, outside: Array) -> Array:
    """How far the likeliest slot is ahead of the best outside its taxon."""
    ahead = of_likeliest(merit, chances) - np.fmax.reduce(np.where(outside, merit, np.nan), axis=1)
    return np.asarray(np.nan_to_num(ahead).clip(-1, 1))


def _odds(votes: Array, inside: Array, outside: Array, floor: float) -> Array:
    return np.asarray(np.log(((votes * inside).sum(axis=1) + floor) / ((votes * outside).sum(axis=1) + floor)))
