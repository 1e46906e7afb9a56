"""Every command, classifier and encoder, on a small library and on one ten times larger.

    corners.py REFERENCE [--size 300] [WORD ...]

The libraries are grown from REFERENCE (see growth.py). Words choose the jobs that contain them.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from timing import BARCODE, make_library, make_reads, timed

ENCODERS = ("1-hot", "2mer", "2mer-p", "2mer-p-all", "fcgr")
TRAININGS = (
    *(f"--classifier {name}" for name in ("nearest", "blog", "svm")),
    *(f"--model {name}" for name in ("cnn2", "att")),
    *(f"--model cnn1:{name}" for name in ENCODERS),
)
OTHERS = (
    "evaluate reference.fasta --report out.html",
    "rules reference.fasta -o out.tsv --report out.html",
    "rules reference.fasta -o out.tsv --shared-sites",
    "diagnose reference.fasta -o out.tsv",
    "audit reference.fasta -o out.tsv --report out.html",
    "classify reads.fasta --db reference.fasta -o out.tsv --report out.html",
    *(f"encode reference.fasta --encoder {name} -o out.npz" for name in ENCODERS),
)
API = """from dnabarcode import api
trained = api.train(api.read_reference("reference.fasta"))
sum(1 for _ in api.classify(trained, api.read_records("reads.fasta")))"""


def jobs() -> dict[str, list[list[object]]]:
    classify = [BARCODE, "classify", "reads.fasta", "--db", "db.barcode", "-o", "out.tsv"]
    train = [BARCODE, "train", "reference.fasta", "-o", "db.barcode"]
    return (
        {f"train, classify {options}": [[*train, *options.split()], classify] for options in TRAININGS}
        | {line: [[BARCODE, *line.split()]] for line in OTHERS}
        | {"the Python API": [[sys.executable, "-c", API]]}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--size", type=int, default=300, help="references in the small library")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch, str(size)) for size in (arguments.size, 10 * arguments.size)}
        for size, folder in folders.items():
            make_library(arguments.reference, folder, size)
            make_reads(folder / "reference.fasta", folder / "reads.fasta", 3 * size, 3 * size)
        for name, commands in jobs().items():
            if all(word not in name for word in arguments.words) and arguments.words:
                continue
            costs = []
            for folder in folders.values():
                os.chdir(folder)
                costs.append(" + ".join(str(timed(*command)) for command in commands))
            print(name, *costs, sep=" | ", flush=True)
