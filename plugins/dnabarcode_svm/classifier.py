"""The `svm` classifier. It is fitted by scikit-learn, and scores from its own arrays."""

from dataclasses import dataclass, replace

import numpy as np
import psutil

from dnabarcode.api import BarcodeError, Bases, Classifier, Encoder, Reads, Scorer, Scores, State, TrainingSet
from dnabarcode_svm.distances import BLOCK, Distances, Points
from dnabarcode_svm.imputation import completed, completed_references
from dnabarcode_svm.machine import Machine

DEFAULT_ENCODER = "2mer-p"
MOST_SEQUENCES = 20_000
MOST_SPECIES = 2_000
"""Time and memory grow as the square of each."""


class Svm(Classifier):
    @property
    def encoder_name(self) -> str:
        return self.run.settings.encoder or DEFAULT_ENCODER

    @property
    def needs_columns(self) -> bool:
        return self.run.encoder(self.encoder_name).needs_columns

    def fit(self, data: TrainingSet) -> State:
        from dnabarcode_svm.fitting import Problem, solve  # Classifying does without scikit-learn's slow import.

        encoder, count = self.run.encoder(self.encoder_name), len(data.reads)
        run = replace(self.run, threads=self._threads(data, encoder))
        references = completed_references(data.reads, data.species) if encoder.needs_columns else data.reads
        points = Points.of(encoder, references)
        measure, distances = Distances.to(points.values), np.empty((count, count))
        with run.monitor.progress("Comparing pictures", count) as advance:
            for start in range(0, count, BLOCK):
                distances[start : start + BLOCK] = measure(points.values[start : start + BLOCK])
                advance(min(BLOCK, count - start))
        unit = float(distances.mean()) or 1.0
        distances /= unit

        cost, gamma, machine, support = solve(Problem(distances, data.species, data.copies), self.options, run)
        arrays = machine._asdict() | {"cells": measure.cells, "vectors": measure.values[support]}
        columns = slice(None if encoder.needs_columns else 0)
        arrays |= {"donors": data.reads.sites[support, columns], "gifts": references.sites[support, columns]}
        return State(
            arrays, {"encoder": self.encoder_name, "cost": cost, "gamma": gamma, "unit": unit, "step": points.step}
        )

    def restore(self, state: State) -> Scorer:
        arrays, values = state.arrays, state.values
        return SvmScorer(
            self.run.encoder(values["encoder"]),
            arrays["donors"],
            arrays.get("gifts", arrays["donors"]),
            values["step"],
            Distances(arrays["cells"], arrays["vectors"]),
            values["gamma"] / values["unit"],
            Machine(*(arrays[name] for name in Machine._fields)),
        )

    def _threads(self, data: TrainingSet, encoder: Encoder) -> int:
        """As many as memory has room for. Refuses a library that is too large."""
        count, species = len(data.reads), data.taxonomy.species
        if count > MOST_SEQUENCES or species > MOST_SPECIES:
            raise BarcodeError(
                f"svm takes at most {MOST_SEQUENCES:,} distinct sequences of {MOST_SPECIES:,} species, "
                f"not {count:,} of {species:,}: choose another --classifier"
            )
        table, free = 8 * count**2, psutil.virtual_memory().available
        shared = table + 6 * count * encoder.encode(data.reads.take(np.arange(1))).size
        if shared + table > free:
            raise BarcodeError(
                f"svm would need {(shared + table) / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free: "
                "choose a smaller --encoder or another --classifier"
            )
        return int(min(self.run.threads, (free - shared) // table))


@dataclass(frozen=True)
class SvmScorer(Scorer):
    encoder: Encoder
    donors: Bases
    gifts: Bases
    step: float
    distances: Distances
    decay: float
    machine: Machine

    def score(self, reads: Reads) -> Scores:
        reads = completed(reads, self.donors, self.gifts)
        distances = self.distances(Points.of(self.encoder, reads, self.step).values)
        return Scores.from_dense(self.machine.probabilities(np.exp(-self.decay * distances)))
