"""Names for reads whose qualities mark their errors, and from libraries whose repeats were removed or cut short.

imperfect.py REFERENCE...
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from dnabarcode import api
from dnabarcode.read.qualities import judged
from narrow_libraries import held_out
from novel_genera import folds

FOLDS = 3
FLAWLESS = "Q22, but flawless"
QUALITIES = {
    "clean": lambda place, random: np.full(len(place), 60),
    "last third at Q10": lambda place, random: np.where(place < 2 / 3, 40, 10),
    "last sixth random": lambda place, random: np.where(place < 5 / 6, 40, 1),
    "Q25 on average": lambda place, random: random.normal(25, 5, len(place)).clip(3, 50).astype(int),
    "Q18 on average": lambda place, random: random.normal(18, 8, len(place)).clip(3, 50).astype(int),
    FLAWLESS: lambda place, random: random.normal(22, 2, len(place)).astype(int),
}
COLUMNS = ("reads", "best guess", "right", "wrong", "known called novel", "wrong genus", "wrong family")


def sequenced(sequence: bytes, case: str, random: np.random.Generator) -> api.Record:
    """With substitutions as often as its qualities say, unless it is flawless."""
    qualities = QUALITIES[case](np.linspace(0, 1, len(sequence)), random)
    bases = np.frombuffer(api.coded(sequence), np.uint8)
    wrong = (random.random(len(bases)) < 10 ** (-qualities / 10)) & (bases < api.MISSING) & (case != FLAWLESS)
    bases = np.where(wrong, bases ^ random.integers(1, 4, len(bases)), bases)
    letters = bytes(b"ACGTN"[base] for base in bases)
    doubts, noise = judged("".join(map(chr, qualities + 33)), len(letters))
    return api.Record("", letters, doubts, noise=noise)


def libraries(library: api.Reference, random: np.random.Generator) -> dict[str, api.Reference]:
    distinct = {pair: i for i, pair in enumerate(zip(library.sequences, library.lineages, strict=True))}
    starts = [random.integers(len(each) * 2 // 3 + 1) if random.random() < 0.1 else -1 for each in library.sequences]
    pairs = zip(library.sequences, starts, strict=True)
    cut = [each if start < 0 else each[start : start + len(each) // 3] for each, start in pairs]
    return {"no repeats": library.take(distinct.values()), "a tenth cut to a third": replace(library, sequences=cut)}


def tallies(library: api.Reference, novel: api.Reference) -> Iterator[tuple[str, Counter[str]]]:
    """A specimen of each species that has two is read, and a quarter as many of absent species."""
    random = np.random.default_rng(0)
    library, known = held_out(library.take(random.permutation(len(library))))
    novel = novel.take(random.permutation(len(novel))[: len(known) // 4])
    sequences, truths = [*known.sequences, *novel.sequences], [*known.lineages, *novel.lineages]

    def tally(trained: api.Trained, case: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        calls = api.classify(trained, [sequenced(each, case, random) for each in sequences])
        for number, ((_, call), truth) in enumerate(zip(calls, truths, strict=True)):
            wrong = [call.depth > rank and call.lineage[rank] != truth[rank] for rank in range(len(truth))]
            right = call.depth == len(truth) and not wrong[-1]
            doubted = call.status == "novel" and number < len(known)
            found = True, call.best_species == truth[-1], right, wrong[-1], doubted, wrong[-2], wrong[-3]
            counts.update(dict(zip(COLUMNS, map(int, found), strict=True)))
        return counts

    whole = api.train(library)
    yield from ((case, tally(whole, case)) for case in QUALITIES)
    yield from ((case, tally(api.train(each), "clean")) for case, each in libraries(library, random).items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", nargs="+", type=Path)
    print("reference", "case", *COLUMNS, sep="\t")
    for path in parser.parse_args().references:
        results = [dict(tallies(*pair)) for pair in folds(api.read_reference(path))[:FOLDS]]
        for case in results[0]:
            print(path.parent.name, case, *(sum(each[case][name] for each in results) for name in COLUMNS), sep="\t")
