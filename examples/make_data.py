"""Write the simulated files of examples/data again: `python examples/make_data.py`."""

from pathlib import Path

import numpy as np

from dnabarcode.testing import mutated, simulate

FOLDER = Path(__file__).parent / "data"
ABSENT, TWIN, SISTER = "Fictops rubra", "Simulella nigra", "Simulella alba"
PRIMERS = b"ACGTTGCAAGGCTTACCGAT", b"TTGACCGGATCAGTCCATGA"


def write(name, records):
    FOLDER.joinpath(name).write_text("".join(f">{header}\n{sequence.decode()}\n" for header, sequence in records))


def header(specimen, lineage):
    ranks = ",".join(f"{rank}:{name.replace(' ', '_')}" for rank, name in zip("ofgs", lineage, strict=True))
    return f"{specimen};tax={ranks};"


def main():
    random = np.random.default_rng(0)
    library = simulate(families=3, genera=2, species=3, specimens=8, length=400)
    specimens = list(zip(library.ids, library.lineages, library.sequences, strict=True))
    last = {lineage[-1]: sequence for _, lineage, sequence in specimens}
    shared = next(sequence for _, lineage, sequence in specimens if lineage[-1] == SISTER)
    # One specimen of TWIN carries its sister's barcode, as after a hybrid cross.
    twin = next(i for i, (_, lineage, _) in enumerate(specimens) if lineage[-1] == TWIN)
    specimens[twin] = (*specimens[twin][:2], shared)
    labelled = [(header(name, lineage), sequence) for name, lineage, sequence in specimens if lineage[-1] != ABSENT]
    write("reference.fasta", [record for i, record in enumerate(labelled) if i % 8 < 6])
    write("test.fasta", [record for i, record in enumerate(labelled) if i % 8 >= 6])

    plain = last["Fictella alba"]
    reads = {
        "plain;size=420": plain,
        "reversed;size=180": last["Imaginella rubra"].translate(bytes.maketrans(b"ACGT", b"TGCA"))[::-1],
        "with_primers;size=150": last["Imaginops nigra"].join(PRIMERS),
        "fragment;size=95": last["Simulops alba"][100:280],
        "with_indel;size=40": last["Fictella nigra"][:200] + last["Fictella nigra"][203:],
        "shared_barcode;size=75": shared,
        "new_species;size=110": last[ABSENT],
        "contaminant;size=12": mutated(plain, 0.75, random),
    }
    write("reads.fasta", reads.items())


if __name__ == "__main__":
    main()
