"""How `classify` streams: speed on short markers beside `vsearch --sintax`, threads, and memory as reads grow.

throughput.py DATA_FOLDER [short] [threads] [memory]
"""

import argparse
import tempfile
from pathlib import Path

from timing import BARCODE, Cost, make_reads, sintax, timed


class Bench:
    def __init__(self, library: Path, scratch: Path) -> None:
        self.library, self.db, self.reads = library, scratch / "db.barcode", scratch / "reads.fasta"
        timed(BARCODE, "train", library / "reference.fasta.gz", "-o", self.db)

    def use_reads(self, count: int, distinct: int) -> None:
        make_reads(self.library / "queries.fasta.gz", self.reads, count, distinct)

    def classify(self, threads: int = 2) -> Cost:
        return timed(
            BARCODE, "classify", self.reads, "--db", self.db, "-o", self.db.with_suffix(".tsv"), "--threads", threads
        )


def short(libraries: Path, scratch: Path) -> None:
    for name in ("fish-12s", "fungi-its2"):
        bench = Bench(libraries / name, scratch)
        bench.use_reads(50_000, 50_000)
        ours, theirs = bench.classify(), sintax(bench.library / "reference.fasta.gz", bench.reads, scratch / "out")
        print(f"{name}, 50,000 distinct reads: {ours}; SINTAX {theirs}; {theirs.seconds / ours.seconds:.1f} times")


def threads(libraries: Path, scratch: Path) -> None:
    for name in ("insects-coi", "fish-12s"):
        bench = Bench(libraries / name, scratch)
        bench.use_reads(150_000, 150_000)
        one, two = bench.classify(1), bench.classify(2)
        print(f"{name}, 150,000 distinct reads: one thread {one}; two {two}; {one.seconds / two.seconds:.2f} times")


def memory(libraries: Path, scratch: Path) -> None:
    bench = Bench(libraries / "fish-12s", scratch)
    for count, distinct in ((100_000, 100_000), (5_000_000, 500_000)):
        bench.use_reads(count, distinct)
        print(f"fish-12s, {count:,} reads, {distinct:,} distinct: {bench.classify()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["short", "threads", "memory"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.parts:
            {"short": short, "threads": threads, "memory": memory}[part](arguments.data / "libraries", Path(folder))
