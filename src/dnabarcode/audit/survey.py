"""Each haplotype of a library, classified with one of its specimens left out."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from dnabarcode.arrays import Array, batched_rows
from dnabarcode.audit.distances import Ruler
from dnabarcode.decide.call import Call
from dnabarcode.decide.decision import decide
from dnabarcode.place.library import BATCH, Library, Placement
from dnabarcode.place.reads import Hits
from dnabarcode.read.names import whole_species
from dnabarcode.run.monitor import Monitor
from dnabarcode.run.run import Run
from dnabarcode.score.panel import Panel
from dnabarcode.sequences import Sequences
from dnabarcode.settings import Policy
from dnabarcode.taxonomy import Taxonomy
from dnabarcode.trained import Trained

KIN = 3
"""The nearest labels that are asked how much of a haplotype's lineage they share."""


@dataclass(frozen=True)
class Survey:
    """A row for each haplotype: the little that the audit needs of its hits. A distance is NaN if there is none."""

    guess: Array
    """The label of the likeliest lineage, or -1."""
    depth: Array
    """The ranks of that lineage that reach the default cut-off."""
    own: Array
    """`[haplotype, 3]`: the distances of the three nearest other specimens of its label."""
    others: Array
    """`[haplotype, slot]`: the nearest haplotype of each of the nearest other species, or -1."""
    distances: Array
    """`[haplotype, slot]`: the distances of those."""
    witness: Array
    """The nearest haplotype of the species that it would be taken for, were its own absent."""
    distance: Array
    """To the witness, even if they overlap too little for `distances`."""
    kinship: Array
    """The most ranks that it shares with any of the nearest labels, its own included."""
    alone: Array
    """Whether it aligns to no sequence of another label."""

    @classmethod
    def of(cls, trained: Trained, ruler: Ruler, run: Run) -> Self:
        surveyor = _Surveyor(trained, ruler, Panel(trained, run), replace(run.local, threads=1, monitor=Monitor()))
        count, parts = len(trained.library.haplotypes), []
        batches = batched_rows(count, BATCH)
        with run.monitor.progress("Leaving each reference out", count) as advance:
            for part in run.local.map(_Surveyor.survey, surveyor, batches):
                parts.append(part)
                advance(len(part.guess))
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class _Surveyor:
    trained: Trained
    ruler: Ruler
    panel: Panel
    silent: Run

    def survey(self, haplotypes: Array) -> Survey:
        library = self.trained.library
        taxonomy, labels = library.taxonomy, library.haplotype_labels[haplotypes]
        sequences = library.haplotypes.take(haplotypes)
        hits = library.neighbours(sequences, self.silent)
        foreign = hits.label != labels[:, None]

        left_out = _placement(library, sequences, hits.without(haplotypes, labels))
        calls = decide(library, self.trained.novelty, left_out, self.panel.score(left_out), Policy())
        taxa = taxonomy.taxa[labels][:, None]
        shared = ((taxonomy.taxa[left_out.hits.label[:, :KIN]] == taxa) & (taxa >= 0)).sum(axis=2)

        others = hits.only(foreign & (hits.label < taxonomy.species))
        rival = self.panel.score(_placement(library, sequences, others)).species[:, :1]
        own = hits.only(~foreign).without(haplotypes, labels)
        witness = np.arange(len(rival)), (others.label == rival).argmax(axis=1), 0
        return Survey(
            guess=np.array([_label(taxonomy, *pair) for pair in zip(calls, labels.tolist(), strict=True)]),
            depth=np.array([call.depth for call in calls]),
            own=self._nearest_specimens(own),
            others=others.haplotype[:, :, 0].copy(),
            distances=self.ruler.of_hits(others)[:, :, 0].astype(np.float32),
            witness=others.haplotype[witness],
            distance=self.ruler.lenient.of_hits(others)[witness].astype(np.float32),
            kinship=shared.max(axis=1),
            alone=~(foreign & (hits.label >= 0)).any(axis=1),
        )

    def _nearest_specimens(self, hits: Hits) -> Array:
        enough = hits.copies[:, 0].sum(axis=1, keepdims=True) > np.arange(3)
        return np.where(enough, hits.nearest_specimens()[:, 0], np.nan).astype(np.float32)


def _label(taxonomy: Taxonomy, call: Call, own: int) -> int:
    """That of a call's lineage, or -1. A subspecies that is given the name of its species is named rightly."""
    if call.status == "assigned" and call.taxon == whole_species(taxonomy.lineages[own][-1]) != taxonomy.name(own):
        return own
    return taxonomy.label_of.get(call.lineage, taxonomy.label_of.get((*call.lineage[:-1], call.best_species), -1))


def _placement(library: Library, sequences: Sequences, hits: Hits) -> Placement:
    return Placement(
        library.placed(sequences, hits), np.zeros(len(sequences), np.bool_), sequences, np.zeros(len(sequences))
    )
