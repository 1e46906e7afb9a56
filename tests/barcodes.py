"""Made-up sequences and files for tests."""

import sys
from pathlib import Path

import numpy as np

from dnabarcode.testing import mutated

COMMAND = [str(Path(sys.executable).with_name("barcode"))]


def random_dna(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def turned(sequence):
    return sequence.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def changed(sequence, sites):
    """With a transversion at each site."""
    return "".join({"A": "C", "C": "A", "G": "T", "T": "G"}[b] if i in sites else b for i, b in enumerate(sequence))


def write_fasta(path, records):
    path.write_text("".join(f">{header}\n{sequence}\n" for header, sequence in records), encoding="utf-8")
    return path


def read_fasta(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [(header[1:], sequence) for header, sequence in zip(lines[::2], lines[1::2], strict=True)]


def stranger(example, seed):
    """A barcode of the example's marker, far from any of its references."""
    barcode = read_fasta(example / "reference.fasta")[0][1]
    return mutated(barcode.encode(), 0.2, np.random.default_rng(seed)).decode()
