"""Whole-process time and peak memory of a command."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BARCODE = Path(sys.executable).with_name("barcode")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def timed(*command: object) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            log.seek(0)
            raise SystemExit(f"{log.read()[-2000:]}\n{command} failed")
    return Cost(seconds, usage.ru_maxrss / 1024)


def sintax(reference: Path, reads: Path, output: Path) -> Cost:
    """The cost of SINTAX's search alone, on two threads."""
    db = output.with_suffix(".udb")
    timed("vsearch", "--makeudb_usearch", reference, "--dbmask", "none", "--output", db)
    options = "--strand", "both", "--randseed", 1, "--threads", 2, "--tabbedout", output
    cost = timed("vsearch", "--sintax", reads, "--db", db, *options)
    db.unlink()
    return cost


def make_library(source: Path, folder: Path, references: int) -> None:
    """Inputs are made in a process of their own, since a child's peak memory starts from its parent's."""
    timed(sys.executable, Path(__file__).with_name("growth.py"), "library", source, folder, references)


def make_reads(source: Path, path: Path, count: int, distinct: int) -> None:
    timed(sys.executable, Path(__file__).with_name("growth.py"), "reads", source, path, count, distinct)
