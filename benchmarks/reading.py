"""Time and peak memory of reading alone, on simulated files: python benchmarks/reading.py"""

import random
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from timing import Cost, timed

BASES = "".join(random.Random(0).choices("ACGT", k=5000))
STREAM = "from dnabarcode.read.sequences import read_records as read; all(read(sys.argv[1]))"
LOAD = "from dnabarcode.read.reference import read_reference as read; read(sys.argv[1])"


def read(number: int) -> str:
    return f"@M04020:51:1:1101:{number} 1:N:0:73\n{BASES[number % 4000 :][:150]}\n+\n{'I' * 150}\n"


def reference(number: int) -> str:
    species = number % 100_000
    genus = f"Genus{species // 5}"
    lineage = f"k:Animalia,p:Arthropoda,c:Insecta,o:O{species // 2000},f:F{species // 100},g:{genus}"
    return f">r{number};tax={lineage},s:{genus}_bus{species};\n{BASES[number % 4000 :][:650]}\n"


def cost(script: str, records: Iterable[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records")
        with path.open("w") as file:
            file.writelines(records)
        return timed(sys.executable, "-c", f"import sys; {script}", path)


if __name__ == "__main__":
    for count in (100_000, 1_000_000):
        print(f"{count:,} FASTQ reads of 150 bases: {cost(STREAM, map(read, range(count)))}", flush=True)
    print(f"1,000,000 references of 650 bases in 100,000 species: {cost(LOAD, map(reference, range(1_000_000)))}")
