import numpy as np
import pytest

BACKBONE = "".join(np.random.default_rng(7).choice(list("ACGT"), 200))
_OTHER = {"A": "G", "C": "T", "G": "A", "T": "C"}


@pytest.fixture(scope="session")
def variant():
    """One 200-base sequence with a transition at each given site, counted from 1, and anything else `at` others."""

    def make(*sites, at=()):
        changes = {site: _OTHER[BACKBONE[site - 1]] for site in sites} | dict(at)
        return "".join(changes.get(site, base) for site, base in enumerate(BACKBONE, 1))

    return make


@pytest.fixture
def fasta(tmp_path):
    """Writes `{label: sequences}`. The ids are the label's last word and a number: bus1, bus2."""

    def write(labelled, name="data.fasta"):
        records = (
            f">{label.split()[-1]}{number}|{label}\n{sequence}\n"
            for label, sequences in labelled.items()
            for number, sequence in enumerate(sequences, 1)
        )
        (tmp_path / name).write_text("".join(records))
        return tmp_path / name

    return write
