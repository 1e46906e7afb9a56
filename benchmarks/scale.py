"""Time, memory and accuracy as the library grows to a million references, beside `vsearch --sintax`.

    scale.py REFERENCE SCRATCH_FOLDER [--sizes 100000 1000000]

The libraries are grown from REFERENCE (see growth.py), and kept in the folder for the next run.
"""

import argparse
import csv
import re
from pathlib import Path

from timing import BARCODE, Cost, make_library, sintax, timed


def top1(guesses: dict[str, str], folder: Path) -> float:
    with (folder / "truth.tsv").open() as file:
        known = [row for row in csv.DictReader(file, delimiter="\t") if row["species_in_library"] == "1"]
    return 100 * sum(guesses.get(row["id"], "").replace(" ", "_") == row["species"] for row in known) / len(known)


def classify(reads: Path, db: Path, out: Path) -> Cost:
    """The quickest of seven runs: the time for each read is a small difference between two noisy figures."""
    runs = (timed(BARCODE, "classify", reads, "--db", db, "-o", out) for _ in range(7))
    return min(runs, key=lambda cost: cost.seconds)


def measure_barcode(folder: Path) -> None:
    db, out, queries = folder / "db.barcode", folder / "out.tsv", folder / "queries.fasta"
    print("  train:", timed(BARCODE, "train", folder / "reference.fasta", "-o", db), flush=True)
    print(f"  trained file: {db.stat().st_size / 1e6:,.0f} MB")
    (one := folder / "one.fasta").write_text("\n".join(queries.read_text().splitlines()[:2]))
    print("  classify, one read:", start := classify(one, db, out))
    print("  classify, all queries:", cost := classify(queries, db, out))
    with out.open() as file:
        guesses = {row["id"]: row["best_species"] for row in csv.DictReader(file, delimiter="\t")}
    print(f"  {1000 * (cost.seconds - start.seconds) / len(guesses):.3f} ms a read; top1 {top1(guesses, folder):.2f}")


def measure_sintax(folder: Path) -> None:
    cost = sintax(folder / "reference.fasta", folder / "queries.fasta", out := folder / "out.sintax")
    guesses = dict(re.findall(r"^(\S+)\t\S*,s:([^(]+)", out.read_text(), re.MULTILINE))
    print(f"  sintax: {cost}; top1 {top1(guesses, folder):.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--no-sintax", action="store_true")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        folder = arguments.scratch / str(size)
        if not (folder / "truth.tsv").exists():
            make_library(arguments.reference, folder, size)
        print(f"{size:,} references")
        measure_barcode(folder)
        if not arguments.no_sintax:
            measure_sintax(folder)
