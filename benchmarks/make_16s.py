"""Libraries of bacterial 16S, laid out as the others are, from the Broad Institute's `rRNA16S.gold.fasta`.

make_16s.py GOLD_FASTA FOLDER
"""

import argparse
import gzip
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from Bio import SeqIO
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement

type Specimen = tuple[tuple[str, ...], str]

V4_PRIMERS = "GTGYCAGCMGCCGCGGTAA", reverse_complement("GGACTACNVGGGTWTCTAAT")
V4 = re.compile("(.{240,270})".join("".join(f"[{ambiguous_dna_values[c]}]" for c in each) for each in V4_PRIMERS))


def species_of(path: Path) -> list[list[Specimen]]:
    """The specimens of each species that has a binomial and one lineage of six ranks."""
    species = defaultdict(list)
    with path.open(encoding="latin-1") as file:
        for record in SeqIO.parse(file, "fasta"):
            ranks, name = record.description.split("\t")[-1].split("; "), "_".join(record.description.split()[1:3])
            if len(ranks) == 6 and re.fullmatch("([A-Z][a-z]+ ?){2}_(?!bacterium$)[a-z]{3,}", f"{ranks[-1]} {name}"):
                species[name].append(((*(re.sub(r"\W+", "_", rank) for rank in ranks), name), str(record.seq).upper()))
    return [each for _, each in sorted(species.items()) if len({lineage for lineage, _ in each}) == 1]


def split(species: list[list[Specimen]]) -> tuple[list[Specimen], list[Specimen]]:
    """The queries are a tenth of the species, and a fifth of the specimens of each other that has two."""
    draw, references, queries = random.Random(0), [], []
    for each in species:
        draw.shuffle(each)
        held = len(each) if draw.random() < 0.1 else (len(each) > 1) * max(1, len(each) // 5)
        queries += each[:held]
        references += each[held:]
    return references, queries


def v4(sequence: str) -> str:
    return found[1] if (found := V4.search(sequence)) else ""


def write(folder: Path, references: list[Specimen], queries: list[Specimen], cut: Callable[[str], str]) -> None:
    def fasta(name: str, records: Iterable[tuple[str, str]]) -> None:
        text = "".join(f">{header}\n{sequence}\n" for header, sequence in records)
        (folder / f"{name}.fasta.gz").write_bytes(gzip.compress(text.encode()))

    folder.mkdir(parents=True, exist_ok=True)
    queries = [(lineage, read) for lineage, sequence in queries if (read := cut(sequence))]
    taxa = [",".join(map(":".join, zip("dpcofgs", lineage, strict=True))) for lineage, _ in references]
    fasta("reference", ((f"r{i};tax={taxa[i]};", sequence) for i, (_, sequence) in enumerate(references)))
    fasta("queries", ((f"q{i}", read) for i, (_, read) in enumerate(queries)))
    known = {name for lineage, _ in references for name in lineage[-2:]}
    rows = [("id", "genus", "species", "genus_in_library", "species_in_library")]
    rows += [(f"q{i}", *of[-2:], *(str(int(name in known)) for name in of[-2:])) for i, (of, _) in enumerate(queries)]
    (folder / "truth.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gold", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    parts = split(species_of(arguments.gold))
    write(arguments.folder / "whole-16s", *parts, str)
    write(arguments.folder / "v4-16s", *parts, v4)
