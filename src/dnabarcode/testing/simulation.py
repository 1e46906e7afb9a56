"""A small, seeded library of made-up species."""

from itertools import product

import numpy as np

from dnabarcode.read.records import Reference

RANKS = ("order", "family", "genus", "species")
_DNA = np.frombuffer(b"ACGT", np.uint8)
_STEMS = ("Fict", "Imagin", "Simul", "Exempl", "Putat", "Somni", "Umbr", "Fabul")
_ENDINGS = ("ella", "ops", "omyia", "odes", "ia", "aster")
_EPITHETS = ("alba", "nigra", "rubra", "viridis", "minor", "major", "montana", "borealis")


def mutated(sequence: bytes, rate: float, random: np.random.Generator) -> bytes:
    """The sequence with another base at about this share of its sites."""
    bases = np.frombuffer(sequence, np.uint8).copy()
    sites = np.flatnonzero(random.random(len(bases)) < rate)
    bases[sites] = _DNA[(np.searchsorted(_DNA, bases[sites]) + random.integers(1, 4, len(sites))) % 4]
    return bases.tobytes()


def simulate(
    families: int = 2, genera: int = 2, species: int = 3, specimens: int = 6, length: int = 300, seed: int = 0
) -> Reference:
    """Up to 8 families of up to 6 genera of up to 8 species, which differ about as COI's do."""
    random = np.random.default_rng(seed)
    sequences: dict[tuple[int, ...], bytes] = {(): random.choice(_DNA, length).tobytes()}
    barcodes, lineages = [], []
    for path in product(range(families), range(genera), range(species), range(specimens)):
        for depth, rate in enumerate((0.05, 0.04, 0.025, 0.003), 1):
            if path[:depth] not in sequences:
                sequences[path[:depth]] = mutated(sequences[path[: depth - 1]], rate, random)
        genus = _STEMS[path[0]] + _ENDINGS[path[1]]
        barcodes.append(sequences[path])
        lineages.append(("Simulata", f"{_STEMS[path[0]]}idae", genus, f"{genus} {_EPITHETS[path[2]]}"))
    ids = [f"SIM{number:04}" for number in range(1, len(barcodes) + 1)]
    return Reference("simulated", RANKS, ids, barcodes, list(lineages), "simulated")
