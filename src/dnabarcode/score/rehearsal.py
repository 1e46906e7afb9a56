"""Calibration on held-out specimens, for classifiers that do not calibrate themselves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnabarcode.arrays import Array, batched_rows
from dnabarcode.place.library import BATCH, Library
from dnabarcode.place.probes import fragment
from dnabarcode.place.reads import Hits
from dnabarcode.run.run import Run
from dnabarcode.score.logit import Weights
from dnabarcode.score.reliability import fit_reliability
from dnabarcode.score.scores import Scores
from dnabarcode.sequences import Sequences

SHARE = 0.2
MOST = 3000


def rehearse(names: Sequence[str], library: Library, run: Run) -> dict[str, Weights]:
    """Train each classifier again without some specimens, and see how far its word on those can be trusted."""
    random = np.random.default_rng(run.settings.seed)
    data = library.training_set()
    held = _hold_out(data.species, data.copies, random)
    left = data.copies - np.bincount(held, minlength=len(data.copies)).astype(np.int32)
    kept = np.flatnonzero(left)
    data = replace(data, reads=data.reads.take(kept), species=data.species[kept], copies=left[kept], rehearsal=True)

    whole = [library.haplotypes[number] for number in held]
    sequences = Sequences.of([each.tobytes() for each in whole + [fragment(each, random) for each in whole[::4]]])
    truth = library.haplotype_labels[np.append(held, held[::4])]
    hits = _hits_among(library, np.append(left, library.copies[len(left) :]), sequences, run)
    matched = np.flatnonzero(hits.label[:, 0] >= 0)
    hits, truth = hits.take(matched), truth[matched]
    reads = library.placed(sequences.take(matched), hits)

    run = replace(run, checkpoints=run.checkpoints.within("rehearsal"))
    reliability = {}
    for name in names:
        scores = Scores.empty(0)
        if len(truth):
            classifier = run.classifier(name)
            scorer = classifier.restore(classifier.fit(data))
            batches = batched_rows(len(truth), BATCH)
            scored = run.local.map(type(scorer).score, scorer, map(reads.take, batches))
            scores = Scores.joined(list(run.monitor.track(f"Calibrating {name}", scored, len(batches))))
        reliability[name] = fit_reliability(library.taxonomy, scores, hits, truth)
    return reliability


def _hits_among(library: Library, copies: Array, sequences: Sequences, run: Run) -> Hits:
    """As if the library had so many copies of each haplotype. One that has none must not take another's place."""
    kept = np.flatnonzero(copies).astype(np.int32)
    hits = replace(library, index=library.index._replace(copies=copies)).part(kept).neighbours(sequences, run).ranked()
    return replace(hits, haplotype=np.where(hits.haplotype < 0, -1, kept[hits.haplotype]))


def _hold_out(species: Array, copies: Array, random: np.random.Generator) -> Array:
    """The haplotype of each specimen held out. Every species keeps at least one."""
    specimens = random.permutation(np.repeat(np.arange(len(copies)), copies))
    _, keepers = np.unique(species[specimens], return_index=True)
    return np.sort(np.delete(specimens, keepers)[: min(int(SHARE * len(specimens)), MOST)])
