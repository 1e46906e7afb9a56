"""The higher taxa named for reads of absent species, where a library is narrow or the reads are short or off target.

narrow_libraries.py REFERENCE...
"""

import argparse
from collections import Counter, defaultdict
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
END, COVERING = 0.45, 20
"""The share of a barcode that each end holds, and one species in how many has the last."""


def calls(trained: api.Trained, reads: Sequence[bytes]) -> list[api.Call]:
    return [call for _, call in api.classify(trained, (api.Record("", read) for read in reads))]


def held_out(library: api.Reference) -> tuple[api.Reference, api.Reference]:
    """The library less one specimen of each species that has two, and those specimens."""
    last = {lineage: specimen for specimen, lineage in enumerate(library.lineages)}
    held = [last[lineage] for lineage, count in Counter(library.lineages).items() if count > 1 and lineage[-1]]
    return library.take(np.delete(np.arange(len(library)), held)), library.take(held)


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


def calibration(reference: api.Reference) -> Iterator[tuple[int, str]]:
    """The start of each window, and how the calls fare for that window of absent species."""
    library, novel = folds(reference)[0]
    trained = api.train(library)
    for start in range(0, trained.library.usual_length - WINDOW, WINDOW // 2):
        yield start, judged(calls(trained, [read[start : start + WINDOW] for read in novel.sequences]), novel.lineages)


def thinly_covered(reference: api.Reference, start: float) -> list[str]:
    """For the last part of barcodes, where most species have only the first, and the rest begin at `start`.

    The reads are of absent species, and one specimen held out of each species that has two.
    """
    library, novel = folds(reference)[0]
    library, known = held_out(library)
    tests = known, novel.take(range(0, len(novel), 4))
    covering = set(sorted(set(library.lineages))[::COVERING])
    pairs = zip(library.sequences, library.lineages, strict=True)
    cut = [each[int(start * len(each)) :] if of in covering else each[: int(END * len(each))] for each, of in pairs]
    reads = [read[int((1 - END) * len(read)) :] for test in tests for read in test.sequences]
    given = calls(api.train(replace(library, sequences=cut)), reads)
    return [judged(given, [*tests[0].lineages, *tests[1].lineages], species=species) for species in (True, False)]


def judged(given: Sequence[api.Call], lineages: Sequence[tuple[str, ...]], *, species: bool = False) -> str:
    """Of the calls to species, or else of those above."""
    pairs = zip(given, lineages, strict=True)
    named = [(call, truth) for call, truth in pairs if call.depth and (call.depth == len(truth)) == species]
    if not named:
        return "no calls"
    right = np.mean([call.lineage[: call.depth] == truth[: call.depth] for call, truth in named])
    return f"{len(named)} calls, confidence {np.mean([call.confidence for call, _ in named]):.0%}, right {right:.0%}"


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
        for start, figures in calibration(reference):
            print(f"  bases {start + 1} to {start + WINDOW}: {figures}")
        for kind, begins in (("tails", 0), ("a second marker", 1 - END)):
            print("  {}: species, {}; above, {}".format(kind, *thinly_covered(reference, begins)))
