"""The higher taxa named for reads of absent species, where a library is narrow or the reads are short or off target.

narrow_libraries.py REFERENCE...
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dnabarcode import api
from novel_genera import folds

LIBRARIES = 20
SPECIES = range(10, 200)
"""The sizes of the taxa that are made into libraries."""
WINDOW = 100
END, WHOLE = 0.45, 50
"""For reads on tails: the share of a barcode that each end holds, and one species in how many keeps both."""


def calls(trained: api.Trained, reads: Sequence[bytes]) -> list[api.Call]:
    return [call for _, call in api.classify(trained, (api.Record("", read) for read in reads))]


def claimed(reference: api.Reference, depth: int) -> Iterator[tuple[float, float]]:
    """For libraries of one taxon: how often it is named for its own absent species, and for those of its sisters."""
    random, members = np.random.default_rng(0), defaultdict(dict)
    for specimen, lineage in enumerate(reference.lineages):
        if all(lineage):
            members[lineage[:depth]].setdefault(lineage, []).append(specimen)
    taxa = sorted(taxon for taxon, species in members.items() if len(species) in SPECIES)
    for taxon in (taxa[i] for i in random.permutation(len(taxa))[:LIBRARIES]):
        own = [members[taxon][species] for species in sorted(members[taxon])]
        sisters = [members[other] for other in members if other != taxon and other[:-1] == taxon[:-1]]
        if sisters:
            trained = api.train(reference.take(i for number, each in enumerate(own) if number % 4 for i in each))
            outside = [each for sister in sisters for each in sister.values()]
            reads = ([reference.sequences[each[0]] for each in species] for species in (own[::4], outside))
            yield tuple(np.mean([call.depth >= depth for call in calls(trained, some)]) for some in reads)


def calibration(reference: api.Reference) -> Iterator[tuple[int, float, float]]:
    """For windows of absent species that are named above species: the start, the mean confidence, the share right."""
    library, novel = folds(reference)[0]
    trained = api.train(library)
    for start in range(0, trained.library.usual_length - WINDOW, WINDOW // 2):
        yield start, *judged(calls(trained, [read[start : start + WINDOW] for read in novel.sequences]), novel)


def on_tails(reference: api.Reference) -> tuple[float, float]:
    """As above, for the last part of absent species' barcodes, where nearly all references have only the first."""
    library, novel = folds(reference)[0]
    whole = set(sorted(set(library.lineages))[::WHOLE])
    pairs = zip(library.sequences, library.lineages, strict=True)
    cut = [each if lineage in whole else each[: int(END * len(each))] for each, lineage in pairs]
    trained = api.train(replace(library, sequences=cut))
    return judged(calls(trained, [read[-int(END * len(read)) :] for read in novel.sequences]), novel)


def judged(given: Sequence[api.Call], novel: api.Reference) -> tuple[float, float]:
    named = [(call, truth) for call, truth in zip(given, novel.lineages, strict=True) if 0 < call.depth < len(truth)]
    right = [call.lineage[: call.depth] == truth[: call.depth] for call, truth in named]
    return np.mean([call.confidence for call, _ in named]), np.mean(right)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", nargs="+", type=Path)
    for path in parser.parse_args().references:
        reference = api.read_reference(path)
        print(path)
        for depth in range(len(reference.ranks) - 1, len(reference.ranks) - 4, -1):
            if shares := list(claimed(reference, depth)):
                own, sisters = np.mean(shares, axis=0)
                print(f"  one {reference.ranks[depth - 1]}, {len(shares)} times: own {own:.0%}, sisters {sisters:.0%}")
        for start, confidence, right in calibration(reference):
            print(f"  bases {start + 1} to {start + WINDOW}: confidence {confidence:.0%}, right {right:.0%}")
        print("  on tails: confidence {:.0%}, right {:.0%}".format(*on_tails(reference)))
