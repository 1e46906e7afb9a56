from dataclasses import dataclass

import numpy as np

from dnabarcode.api import Array, Classifier, Encoder, Reads, Scorer, Scores, State, TrainingSet


class Centroid(Classifier):
    """Each species is the mean picture of its references."""

    @property
    def encoder(self) -> Encoder:
        return self.run.encoder(self.run.settings.encoder or "chemistry")

    @property
    def needs_columns(self) -> bool:
        return self.encoder.needs_columns

    def fit(self, data: TrainingSet) -> State:
        pictures = self.encoder.encode(data.reads).reshape(len(data.reads), -1)
        means = [pictures[data.species == species].mean(axis=0) for species in range(data.taxonomy.species)]
        return State({"centroids": np.stack(means)})

    def restore(self, state: State) -> Scorer:
        return CentroidScorer(self.encoder, state.arrays["centroids"], self.options.sharpness)


@dataclass(frozen=True)
class CentroidScorer(Scorer):
    encoder: Encoder
    centroids: Array
    sharpness: float

    def score(self, reads: Reads) -> Scores:
        pictures = self.encoder.encode(reads).reshape(len(reads), -1)
        distances = np.stack([np.square(self.centroids - picture).sum(axis=1) for picture in pictures]) + 1e-9
        odds = (distances.min(axis=1, keepdims=True) / distances) ** self.sharpness
        return Scores.from_dense(odds / odds.sum(axis=1, keepdims=True))
