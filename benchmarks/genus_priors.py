"""Fit the priors of the genus models on several libraries at once, and print them as decide/genus_priors.json.

    genus_priors.py REFERENCE...

Each file counts equally, through itself and many smaller libraries cut from it. Give none that accuracy is measured on.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dnabarcode import api
from dnabarcode.arrays import thinned
from dnabarcode.decide.lessons import Lessons
from dnabarcode.place.outsiders import with_outsiders
from dnabarcode.place.probes import make_probes
from dnabarcode.score.logit import Term, fit_binary, fit_choice

CUTS = {20: 30, 70: 16, 250: 6}
"""The species in a smaller library, and how many such libraries are cut."""
SPARSENESS = 1, 3, 8
"""A smaller library has one in this many of a run of related species, as a regional one does."""
ROWS, FULL_WEIGHT = 250, 100
"""The most probes that are kept of a library, and the species beyond which it gains no weight."""
OBSERVATIONS = 3000
"""What all the probes count as, against the terms' rules of thumb."""

type Sample = tuple[dict[str, Term], *tuple[np.ndarray, ...]]
"""The arguments of a fit. The last is the weight of each row."""


def libraries(reference: api.Reference) -> Iterator[api.Reference]:
    random, members = np.random.default_rng(0), defaultdict(list)
    for specimen, lineage in enumerate(reference.lineages):
        if all(lineage[-2:]):
            members[lineage].append(specimen)
    species = sorted(members)
    yield reference
    for size, count in CUTS.items():
        for number in range(count if len(species) > 1.5 * size else 0):
            run = min(len(species), size * SPARSENESS[number % len(SPARSENESS)])
            chosen = random.integers(len(species) - run + 1) + random.permutation(run)[:size]
            yield reference.take(specimen for each in chosen for specimen in members[species[each]])


def samples(reference: api.Reference) -> dict[str, Sample]:
    run = api.Run()
    library = api.Library.build(reference, run, columns=False)
    probes = make_probes(library, run)
    lessons = Lessons(library, with_outsiders(library, probes.take(np.flatnonzero(~probes.known))))
    choice = lessons.votes, lessons.offered, *lessons.choices()
    *_, genus = lessons.verdicts(fit_choice(*choice))
    rows = thinned(np.arange(len(lessons.weight)), ROWS)
    worth = min(library.taxonomy.species, FULL_WEIGHT) / lessons.weight[rows].sum()

    def cut(terms: dict[str, Term], *columns: np.ndarray) -> Sample:
        values = {name: np.broadcast_to(term.values, columns[0].shape)[rows] for name, term in terms.items()}
        terms = {name: term._replace(values=values[name]) for name, term in terms.items()}
        return terms, *(column[rows] for column in columns[:-1]), worth * columns[-1][rows]

    return {"choice": cut(*choice), "genus": cut(*genus)}


def joined(parts: Sequence[Sample], total: float) -> Sample:
    """With the terms that all the parts have, and weights that add up to `total`."""
    each, *columns = zip(*parts, strict=True)
    terms = {
        name: term._replace(values=np.concatenate([other[name].values for other in each]))
        for name, term in each[0].items()
        if all(name in other for other in each)
    }
    *columns, weight = map(np.concatenate, columns)
    return terms, *columns, weight * total / weight.sum()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", nargs="+", type=Path)
    files = [list(map(samples, libraries(api.read_reference(path)))) for path in parser.parse_args().references]
    priors = {}
    for model, fit in (("choice", fit_choice), ("genus", fit_binary)):
        pooled = joined([joined([library[model] for library in file], 1) for file in files], OBSERVATIONS)
        priors[model] = {name: round(weight, 2) for name, weight in fit(*pooled).items()}
    print(json.dumps(priors, indent=2))
