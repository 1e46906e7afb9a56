"""Results in the shapes that other tools read."""

from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import TextIO

from dnabarcode.decide.call import Call
from dnabarcode.read.ranks import LETTERS, LINNAEAN
from dnabarcode.write.table import Rows, one_line, quoted, rendered, write_table

_STAND_INS = {"kingdom": "domain", "phylum": "division"}
_SINTAX_SAFE = str.maketrans(dict.fromkeys(",;() ", "_") | {'"': "'"})
# Krona pastes names into its page unescaped.
_KRONA_SAFE = str.maketrans({"<": "_", ">": "_", '"': "'", "&": "&amp;"})


def write_qiime2(out: TextIO, ranks: Sequence[str], rows: Rows) -> None:
    """QIIME 2's TSVTaxonomyFormat, which refuses a repeated id."""
    prefixes = [f"{LETTERS.get(rank, rank)}__" for rank in ranks]

    def columns(call: Call) -> str:
        if not call.depth:
            return f"Unassigned\t{1 - max(call.confidences, default=0):.4f}"
        names = zip(prefixes, call.lineage[: call.depth], strict=False)
        return f"{quoted('; '.join(prefix + name.replace(';', '_') for prefix, name in names))}\t{call.confidence:.4f}"

    lines = rendered(rows, columns)
    out.write("Feature ID\tTaxon\tConfidence\n")
    copies: dict[str, int] = {}
    for record, rest in lines:
        id = name = one_line(record.id)
        while id in copies:
            copies[name] += 1
            id = f"{name}_copy{copies[name]}"
        copies[id] = 1
        out.write(f"{quoted(id)}\t{rest}\n")


def write_sintax(out: TextIO, ranks: Sequence[str], rows: Rows) -> None:
    """The `--tabbedout` of `vsearch --sintax` with a cut-off."""

    def columns(call: Call) -> str:
        if not call.lineage:
            return "\t\t"
        names = {
            level: f"{LETTERS[rank]}:{one_line(name).translate(_SINTAX_SAFE)}"
            for level, (rank, name) in enumerate(zip(ranks, call.lineage, strict=True))
            if name and rank in LETTERS
        }
        scored = ",".join(f"{name}({call.confidences[level]:.2f})" for level, name in names.items())
        return f"{scored}\t{call.strand}\t{','.join(name for level, name in names.items() if level < call.depth)}"

    for record, rest in rendered(rows, columns):
        out.write(f"{one_line(record.id)}\t{rest}\n")


def write_dada2(out: TextIO, ranks: Sequence[str], rows: Rows) -> None:
    """The matrix of `assignTaxonomy`: a row for each distinct sequence."""

    def columns(call: Call) -> str:
        names = dict(zip(ranks, call.lineage[: call.depth], strict=False))
        return "\t".join(quoted(names.get(rank) or names.get(_STAND_INS.get(rank, "")) or "NA") for rank in LINNAEAN)

    lines = rendered(rows, columns)
    out.write("\t".join(["Sequence", *map(str.capitalize, LINNAEAN)]) + "\n")
    written: set[bytes] = set()
    for record, rest in lines:
        if (key := blake2b(record.sequence, digest_size=16).digest()) not in written:
            written.add(key)
            out.write(f"{record.sequence.decode()}\t{rest}\n")


def write_krona(out: TextIO, ranks: Sequence[str], rows: Rows) -> None:
    """The input of Krona's `ktImportText`: a count, then a lineage."""
    counts: Counter[tuple[str, ...]] = Counter()
    for record, call in rows:
        counts[call.lineage[: call.depth]] += record.size
    for lineage, count in sorted(counts.items()):
        names = [one_line(name).translate(_KRONA_SAFE) for name in lineage if name] or ["Unassigned"]
        out.write("\t".join([str(count), *names]) + "\n")


FORMATS: dict[str, Callable[[TextIO, Sequence[str], Rows], None]] = {
    "tsv": write_table,
    "qiime2": write_qiime2,
    "sintax": write_sintax,
    "dada2": write_dada2,
    "krona": write_krona,
}
