"""What probes of absent species teach: which genus to choose, and how far to trust that choice at each rank."""

import json
from collections.abc import Iterator
from importlib.resources import files

from dnabarcode.arrays import Array
from dnabarcode.decide.kinship import Kinship, of_likeliest
from dnabarcode.place.library import Library
from dnabarcode.place.probes import Probes
from dnabarcode.score.logit import Term, Terms, Weights, fit_binary, fit_choice, logits, softmax

WITNESSES = 2
"""Left out together, the specimens of a species tell much the same story: they count as this many at most."""
PRIORS = files("dnabarcode.decide") / "genus_priors.json"
"""The weights that suit several other libraries at once. benchmarks/genus_priors.py writes it."""
LEEWAY = 0.25
"""The share of a term's spread that is left once other libraries have set its prior."""


class Lessons:
    def __init__(self, library: Library, strangers: Probes) -> None:
        self.taxonomy = library.taxonomy
        self.kinship = Kinship(library, strangers.sequences, strangers.hits, strangers.contrast, strangers.species)
        self.weight = strangers.weight * min(1, WITNESSES * self.taxonomy.species / max(strangers.weight.sum(), 1))
        self.truth = self.taxonomy.taxa[strangers.species]
        self.votes, self.offered = self.kinship.genus_terms()

    def fit(self) -> tuple[Weights, list[Weights]]:
        """The weights that choose a genus, and those that judge the choice at each rank above the lowest."""
        priors = json.loads(PRIORS.read_bytes())
        genus = fit_choice(_informed(self.votes, priors["choice"]), self.offered, *self.choices())
        return genus, [
            fit_binary(_informed(terms, priors["genus"]) if rank == self.taxonomy.genus else terms, *outcomes)
            for rank, (terms, *outcomes) in enumerate(self.verdicts(genus))
        ]

    def choices(self) -> tuple[Array, Array]:
        """The slot of each probe's own genus, and the probe's weight, which is 0 if that genus is not on offer."""
        rank = self.taxonomy.genus
        own = self.offered & (self.kinship.taxa[:, :, rank] == self.truth[:, rank, None])
        return own.argmax(axis=1), self.weight * own.any(axis=1)

    def verdicts(self, genus: Weights) -> Iterator[tuple[Terms, Array, Array]]:
        """Down the ranks: the evidence for each choice, whether it is right, and its weight if right so far."""
        chances = softmax(logits(self.votes, genus), self.offered)
        taxa, weight = of_likeliest(self.kinship.taxa, chances), self.weight
        for rank, (_, terms) in enumerate(self.kinship.rank_terms(chances)):
            right = taxa[:, rank] == self.truth[:, rank]
            yield terms, right, weight * (taxa[:, rank] >= 0)
            weight = weight * right


def _informed(terms: Terms, priors: Weights) -> Terms:
    """A library of a few dozen species cannot fit so many terms by itself."""
    learned = {name: Term(terms[name].values, prior, LEEWAY * terms[name].spread) for name, prior in priors.items()}
    return {**terms, **learned}
