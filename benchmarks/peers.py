"""vsearch's answers for reads, as numbers of references or of their labels."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path


def top_hits(references: Sequence[bytes], reads: Sequence[bytes]) -> dict[int, tuple[float, list[int]]]:
    """For each read, the identity of its top hit in percent, and the references that tie for it."""
    search = "--usearch_global reads --id 0.8 --maxaccepts 10 --top_hits_only --blast6out out"
    hits = {}
    for read, reference, identity, *_ in _vsearch(search, range(len(references)), references, reads):
        hits.setdefault(int(read), (float(identity), []))[1].append(int(reference))
    return hits


def sintax_labels(references: Sequence[bytes], labels: Sequence[int], reads: Sequence[bytes]) -> dict[int, int]:
    """The label of each read that reaches SINTAX's customary cut-off."""
    search = "--sintax reads --sintax_cutoff 0.8 --randseed 1 --threads 1 --tabbedout out"
    rows = _vsearch(search, [f"r;tax=g:{label};" for label in labels], references, reads)
    return {int(row[0]): int(row[3].removeprefix("g:")) for row in rows if row[3:] and row[3]}


def _vsearch(
    search: str, names: Sequence[object], references: Sequence[bytes], reads: Sequence[bytes]
) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for file, entries in (("db", zip(names, references, strict=True)), ("reads", enumerate(reads))):
            records = (f">{name}\n{sequence.decode().replace('-', '')}\n" for name, sequence in entries)
            Path(folder, file).write_text("".join(records))
        subprocess.run(f"vsearch {search} --db db --dbmask none --strand both --quiet".split(), cwd=folder, check=True)
        return [line.split("\t") for line in Path(folder, "out").read_text().splitlines()]
