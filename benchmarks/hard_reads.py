"""The default classifier on the papers' six sets: whole reads, fragments and noisy reads, beside vsearch's top hit.

hard_reads.py DATA_FOLDER
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from dnabarcode import api
from peers import top_hits

SETS = ("cypraeidae", "drosophila", "inga", "bats", "fishes", "birds")
COPIES = 3


def fragment(read: bytes, random: np.random.Generator) -> bytes:
    start = random.integers(max(len(read) - 200, 0) + 1)
    return read[start : start + 200]


def noisy(read: bytes, random: np.random.Generator) -> bytes:
    """2% of the bases changed: half substituted, a quarter deleted, and a quarter followed by an insertion."""
    bases = [bytes([base]) for base in read]
    for site in np.flatnonzero(random.random(len(read)) < 0.02):
        other = bytes([random.choice([base for base in b"ACGT" if base != read[site]])])
        bases[site] = (other, other, b"", bases[site] + other)[random.integers(4)]
    return b"".join(bases)


def measure(folder: Path, name: str) -> dict[str, float]:
    training, test = (api.read_reference(folder / f"{name}.{part}.fasta.gz") for part in ("train", "test"))
    trained, random = api.train(training), np.random.default_rng(0)
    species = [lineage[-1] for lineage in training.lineages]
    references = [sequence.replace(b"-", b"") for sequence in training.sequences]
    pairs = zip(test.sequences, test.lineages, strict=True)
    whole, truth = zip(
        *((s.replace(b"-", b""), each[-1]) for s, each in pairs if each[-1] and each[-1] in species), strict=True
    )
    kinds = {"whole": list(whole)} | {
        f.__name__: [f(read, random) for read in whole * COPIES] for f in (fragment, noisy)
    }

    def calls(reads: list[bytes]) -> list[api.Call]:
        return [call for _, call in api.classify(trained, (api.Record("", read) for read in reads))]

    figures = {}
    for kind, reads in kinds.items():
        ours, theirs = calls(reads), {i: tied[0] for i, (_, tied) in top_hits(references, reads).items()}
        expected = list(enumerate(truth * (len(reads) // len(truth))))
        figures[kind] = 100 * np.mean([ours[i].best_species == true for i, true in expected])
        figures[f"{kind}_vsearch"] = 100 * np.mean([i in theirs and species[theirs[i]] == true for i, true in expected])
    owners = defaultdict(set)
    for sequence, owner in zip(references, species, strict=True):
        owners[sequence].add(owner)
    identical = [sequence for sequence, names in owners.items() if len(names) == 1 and all(names)]
    return figures | {"identical_assigned": 100 * np.mean([call.status == "assigned" for call in calls(identical)])}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "papers"
    rows = {name: measure(folder, name) for name in SETS}
    rows["mean"] = {key: np.mean([row[key] for row in rows.values()]) for key in rows[SETS[0]]}
    print("set", *rows["mean"], sep="\t")
    for name, row in rows.items():
        print(name, *(f"{value:.2f}" for value in row.values()), sep="\t")
