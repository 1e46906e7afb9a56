"""The genus named for species that a library lacks, beside SINTAX and vsearch. Each species is left out once.

novel_genera.py REFERENCE...
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from dnabarcode import api
from peers import sintax_labels, top_hits

FOLDS = 10
CUT_OFFS = range(80, 100)
"""Of vsearch's identity. The customary one is reported, and the best with hindsight."""
SPECIMENS = 8
"""The most that are classified of one species."""


def folds(reference: api.Reference) -> list[tuple[api.Reference, api.Reference]]:
    """Libraries that each lack a tenth of the species, with specimens of those."""
    random, members = np.random.default_rng(0), defaultdict(list)
    for specimen in random.permutation(len(reference)).tolist():
        if reference.lineages[specimen][-1]:
            members[reference.lineages[specimen]].append(specimen)
    species, pairs = sorted(members), []
    for fold in np.array_split(random.permutation(len(species)), FOLDS):
        gone = [members[species[number]] for number in fold]
        kept = np.setdiff1d(np.arange(len(reference)), np.concatenate(gone))
        pairs.append((reference.take(kept), reference.take(i for each in gone for i in each[:SPECIMENS])))
    return pairs


def tallies(library: api.Reference, novel: api.Reference) -> dict[str, tuple[int, int, int]]:
    """For each tool: the right genus names, the names given, and the reads whose genus is in the library."""
    numbers = {genus: i for i, genus in enumerate({lineage[-2] for lineage in library.lineages})}
    genera = [numbers[lineage[-2]] for lineage in library.lineages]
    truth = [numbers.get(lineage[-2]) for lineage in novel.lineages]
    calls = api.classify(api.train(library), (api.Record("", read) for read in novel.sequences))
    ours = {i: call.lineage[: call.depth][len(library.ranks) - 2 :] for i, (_, call) in enumerate(calls)}
    hits = top_hits(library.sequences, novel.sequences)
    agreed = [(i, identity, tied[0]) for i, (identity, tied) in hits.items() if len({genera[j] for j in tied}) == 1]
    named = {
        "barcode": {i: numbers[names[0]] for i, names in ours.items() if names},
        "SINTAX": sintax_labels(library.sequences, genera, novel.sequences),
    }
    for least in CUT_OFFS:
        named[f"vsearch {least}"] = {i: genera[hit] for i, identity, hit in agreed if identity >= least}
    named = {tool: {i: said[i] for i in said if said[i] != numbers.get("")} for tool, said in named.items()}
    possible = sum(genus not in (None, numbers.get("")) for genus in truth)
    return {tool: (sum(said[i] == truth[i] for i in said), len(said), possible) for tool, said in named.items()}


def f1(counts: np.ndarray) -> np.ndarray:
    return 200 * counts[..., 0] / (counts[..., 1] + counts[..., 2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", nargs="+", type=Path)
    print("reference", "tool", "F1", "worst fold", "best fold", "wrong", "folds that barcode wins", sep="\t")
    for path in parser.parse_args().references:
        results = [tallies(*pair) for pair in folds(api.read_reference(path))]
        counts = {tool: np.array([result[tool] for result in results]) for tool in results[0]}
        best = max((f"vsearch {least}" for least in CUT_OFFS), key=lambda tool: f1(counts[tool].sum(axis=0)))
        for tool in ("barcode", "SINTAX", "vsearch 95", best):
            each, total = counts[tool], counts[tool].sum(axis=0)
            figures = f1(total), f1(each).min(), f1(each).max(), 100 - 100 * total[0] / total[1]
            wins = (f1(counts["barcode"]) > f1(each)).sum()
            print(path, tool, *(f"{figure:.1f}" for figure in figures), wins, sep="\t", flush=True)
