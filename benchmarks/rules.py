"""BLOG's error, clause length, time and memory at beta 20, beside the published figures.

    python benchmarks/rules.py DATA [--parts splits given large scoring] [--repeats 10] [--spare 0]

DATA holds papers/NAME.train.fasta.gz and NAME.test.fasta.gz, and libraries/butterflies-coi/reference.fasta.gz.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import numpy as np

from dnabarcode_blog.formula import Formula, Literal, Selection
from dnabarcode_blog.rulebook import Rule, Rulebook

PAPER_ERROR = {"birds": 8.33, "bats": 3.77, "fishes": 6.49}
"""The lowest mean strict test error of Bertolazzi, Felici and Weitschek (2009), at any beta."""
RIPPER = {"cypraeidae": 86.93, "drosophila": 94.83, "inga": 88.14, "bats": 100.0, "fishes": 90.09, "birds": 84.86}
"""The accuracy of RIPPER's rules on the given splits (Weitschek, Fiscon and Felici 2014)."""
COSTS = ("seconds", "CPU seconds", "peak MB")


def rules(*arguments: object) -> tuple[dict, tuple[float, float, float]]:
    """The JSON and the `COSTS` of one whole `barcode rules` process."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as messages:
        figures = Path(folder, "figures.json")
        command = [Path(sys.executable).with_name("barcode"), "rules", *arguments, "--beta", 20, "--json", figures]
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            messages.seek(0)
            sys.exit(messages.read())
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return json.loads(figures.read_text()), (seconds, usage.ru_utime + usage.ru_stime, megabytes)


def proven(found: dict) -> str:
    return f"{sum(rule['optimal'] for rule in found['rules'])}/{len(found['rules'])}"


def show(*cells: object) -> None:
    print(*(f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells), sep="\t", flush=True)


def splits(options: argparse.Namespace) -> None:
    show("set", "strict test error", "deviation", "paper", "training error", "best guess", "median literals")
    for name, paper in PAPER_ERROR.items():
        with tempfile.TemporaryDirectory() as folder:
            whole = Path(folder, f"{name}.fasta.gz")
            parts = (options.data / "papers" / f"{name}.{part}.fasta.gz" for part in ("train", "test"))
            whole.write_bytes(b"".join(part.read_bytes() for part in parts))
            found, _ = rules(whole, "--split", 0.2, "--repeats", options.repeats, "--spare", options.spare)
        error, deviation = found["strict_error"], found["deviation"]["strict_error"]
        show(name, error, deviation, paper, found["training_error"], found["accuracy"], found["median_literals"])


def given(options: argparse.Namespace) -> None:
    show("set", "best guess", "RIPPER", "strict", "median literals", "proven optimal", *COSTS)
    accuracies = []
    for name, ripper in RIPPER.items():
        training, test = (options.data / "papers" / f"{name}.{part}.fasta.gz" for part in ("train", "test"))
        found, costs = rules(training, "--test", test, "--spare", options.spare)
        accuracies.append(accuracy := found["accuracy"])
        show(name, accuracy, ripper, found["strict_accuracy"], found["median_literals"], proven(found), *costs)
    show("mean", mean(accuracies), mean(RIPPER.values()))


def large(options: argparse.Namespace) -> None:
    found, costs = rules(options.data / "libraries" / "butterflies-coi" / "reference.fasta.gz")
    show("set", "training error", "median literals", "proven optimal", *COSTS)
    show("butterflies-coi", found["training_error"], found["median_literals"], proven(found), *costs)


def scoring(_: argparse.Namespace, species: int = 10_000, reads: int = 4096, width: int = 658) -> None:
    """Scoring alone, on one thread. Its time depends on the number of rules and not on what they say."""
    random = np.random.default_rng(0)

    def rule() -> Rule:
        sites = tuple((random.choice(width, 20, replace=False) + 1).tolist())
        formula = Formula((tuple(Literal(site, int(random.integers(4))) for site in sites[:6]),))
        return Rule(formula, Selection(sites, 0, 0), 2.0, random.random((20, 6), np.float32), (), np.arange(0))

    book = Rulebook.of([rule() for _ in range(species)], np.ones(species))
    sites = random.integers(4, size=(reads, width), dtype=np.uint8)
    book.judge(sites[:2])
    start = time.process_time()
    book.judge(sites)
    show("species", "reads a CPU second")
    show(species, round(reads / (time.process_time() - start)))


def main() -> None:
    parts = {part.__name__: part for part in (splits, given, large, scoring)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--spare", type=int, default=0)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    main()
