"""Large libraries and read sets, evolved from real ones.

    growth.py library REFERENCE FOLDER REFERENCES [SEED]
    growth.py reads SEQUENCES FILE READS DISTINCT [SEED]

The first writes reference.fasta, queries.fasta and truth.tsv, with a species for every ten references.
New genera and species descend from the real ones. Each site changes as often as it varies among the real species, to
the bases that they have there, so codon structure and base composition are kept.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dnabarcode import api

LETTERS = np.frombuffer(api.LETTERS.encode(), np.uint8)
QUERIES = 2000
NOVEL = 0.15


class Evolution:
    def __init__(self, sites: np.ndarray, random: np.random.Generator) -> None:
        self.random = random
        shares = np.stack([(sites == base).sum(axis=0) + 0.5 for base in range(4)], axis=1)
        self.shares = shares / shares.sum(axis=1, keepdims=True)
        variability = 1 - (self.shares**2).sum(axis=1)
        self.reach = np.cumsum(variability) / variability.sum()

    def descendant(self, parent: np.ndarray, distance: float) -> np.ndarray:
        child = parent.copy()
        sites = np.searchsorted(self.reach, self.random.random(self.random.poisson(distance * len(parent))) * 0.999999)
        sites = sites[child[sites] < api.MISSING]
        odds = self.shares[sites] / self.random.exponential(size=(len(sites), 4))
        odds[np.arange(len(sites)), child[sites]] = 0
        child[sites] = odds.argmax(axis=1)
        return child


def text(sites: np.ndarray) -> str:
    return LETTERS[sites].tobytes().decode().replace("-", "").strip("N")


def evolved_species(source: api.Reference, count: int, random: np.random.Generator) -> Iterator[tuple]:
    """The header's lineage, the name and a maker of specimens, for each of `count` species."""
    library = api.Library.build(source, api.Run())
    data = library.training_set()
    founders = np.unique(data.species, return_index=True)[1]
    evolution = Evolution(data.reads.sites[founders], random)
    made = 0
    while True:
        founder = random.choice(founders)
        above = zip(source.ranks[:-2], library.taxonomy.lineages[data.species[founder]], strict=False)
        path = ",".join(f"{rank[0]}:{name}" for rank, name in above if name)
        genus, kin = f"Genus{made}", [evolution.descendant(data.reads.sites[founder], random.uniform(0.04, 0.1))]
        for _ in range(random.geometric(0.2)):
            kin.append(ancestor := evolution.descendant(kin[random.integers(len(kin))], random.gamma(2, 0.015)))
            made += 1

            def specimen(ancestor: np.ndarray = ancestor) -> str:
                sites = evolution.descendant(ancestor, random.exponential(0.005))
                return text(sites[random.integers(25) :] if random.random() < 0.3 else sites)

            yield f"{path},g:{genus},s:{genus}_species{made}", f"{genus}_species{made}", specimen
            if made == count:
                return


def grow(source: Path, folder: Path, references: int, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    species, novel = references // 10, int(QUERIES * NOVEL)
    abundance = random.lognormal(0, 1.3, species)
    sizes = np.append(1 + random.multinomial(references - species, abundance / abundance.sum()), np.zeros(novel, int))
    sizes = random.permutation(sizes)
    asked = random.multinomial(QUERIES - novel, np.sqrt(sizes) / np.sqrt(sizes).sum()) + (sizes == 0)
    folder.mkdir(parents=True, exist_ok=True)
    queries, number = [], 0
    with (folder / "reference.fasta").open("w") as out:
        evolved = evolved_species(api.read_reference(source), len(sizes), random)
        for (lineage, name, specimen), size, reads in zip(evolved, sizes, asked, strict=True):
            out.writelines(f">r{number + i};tax={lineage};\n{specimen()}\n" for i in range(size))
            queries += [(specimen(), name, int(size > 0)) for _ in range(reads)]
            number += size
    queries = [queries[i] for i in random.permutation(len(queries))]
    (folder / "queries.fasta").write_text("".join(f">q{i}\n{query[0]}\n" for i, query in enumerate(queries)))
    rows = (f"q{i}\t{name}\t{known}\n" for i, (_, name, known) in enumerate(queries))
    (folder / "truth.tsv").write_text("id\tspecies\tspecies_in_library\n" + "".join(rows))


def write_reads(source: Path, path: Path, count: int, distinct: int, seed: int = 0) -> None:
    """`count` reads, `distinct` of them different, each a sequence of the source with a few sequencing errors."""
    random = np.random.default_rng(seed)
    templates = [record.sequence for record in api.read_records(source)]
    pool: dict[bytes, None] = {}
    while len(pool) < distinct:
        read = bytearray(templates[random.integers(len(templates))])
        for site, base in random.integers((len(read), 4), size=(2, 2)):
            read[site] = b"ACGT"[base]
        pool[bytes(read)] = None
    reads = list(pool)
    picks = random.permutation(np.append(np.arange(distinct), (random.pareto(0.4, count - distinct) % distinct)))
    with path.open("wb") as out:
        out.writelines(b">read%d\n%s\n" % (i, reads[pick]) for i, pick in enumerate(picks.astype(int).tolist()))


if __name__ == "__main__":
    job, source, target, *numbers = sys.argv[1:]
    {"library": grow, "reads": write_reads}[job](Path(source), Path(target), *map(int, numbers))
