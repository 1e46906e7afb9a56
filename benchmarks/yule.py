"""Simulated sets like the paper's, for paper_tables.py. Needs msprime, which the project does not install.

    yule.py FOLDER [--replicates 100]

A Yule tree of 50 species, 20 specimens of each, 650 sites, and Ne of 1,000, 10,000 and 50,000. The paper gives no
more than that, so the tree's depth, the mutation model and the split are our choices.
"""

import argparse
import gzip
from pathlib import Path

import msprime
import numpy as np

SPECIES, SPECIMENS, TESTED, SITES = 50, 20, 4, 650
SIZES = 1_000, 10_000, 50_000
DEPTH = 1e6
"""Generations back to the first split."""
MUTATION_RATE = 3e-8
FREQUENCIES = 0.3, 0.2, 0.2, 0.3


def species_tree(size: int, random: np.random.Generator) -> msprime.Demography:
    """Looking back, a pure-birth tree of k lineages waits an exponential time of rate k, then joins any two."""
    demography = msprime.Demography()
    lineages = [demography.add_population(name=f"s{number}", initial_size=size).name for number in range(SPECIES)]
    times = np.cumsum(random.exponential(1 / np.arange(SPECIES, 1, -1)))
    for number, time in enumerate(times * DEPTH / times[-1]):
        joined = [lineages.pop(random.integers(len(lineages))) for _ in range(2)]
        lineages.append(demography.add_population(name=f"a{number}", initial_size=size).name)
        demography.add_population_split(time, derived=joined, ancestral=lineages[-1])
    return demography


def barcodes(size: int, random: np.random.Generator) -> np.ndarray:
    """`[species, specimen, site]` letters."""
    samples, seeds = {f"s{number}": SPECIMENS for number in range(SPECIES)}, random.integers(1, 2**31, 2)
    genealogy = msprime.sim_ancestry(
        samples, demography=species_tree(size, random), sequence_length=SITES, ploidy=1, random_seed=seeds[0]
    )
    model = msprime.HKY(kappa=3, equilibrium_frequencies=FREQUENCIES)
    letters = np.tile(random.choice(list("ACGT"), SITES, p=FREQUENCIES), (SPECIES * SPECIMENS, 1))
    for variant in msprime.sim_mutations(genealogy, MUTATION_RATE, model=model, random_seed=seeds[1]).variants():
        letters[:, int(variant.site.position)] = np.array(variant.alleles)[variant.genotypes]
    return letters.reshape(SPECIES, SPECIMENS, SITES)


def write(path: Path, letters: np.ndarray) -> None:
    with gzip.open(path, "wt") as file:
        for species, specimen in np.ndindex(letters.shape[:2]):
            name = "".join(chr(ord("a") + digit) for digit in divmod(species, 26))
            file.write(f">{species}.{specimen}|Simulata yule{name}\n{''.join(letters[species, specimen])}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replicates", type=int, default=100)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for size in SIZES:
        for replicate in range(1, arguments.replicates + 1):
            letters = barcodes(size, np.random.default_rng([size, replicate]))
            write(arguments.folder / f"Ne{size}-{replicate}.train.fasta.gz", letters[:, TESTED:])
            write(arguments.folder / f"Ne{size}-{replicate}.test.fasta.gz", letters[:, :TESTED])
