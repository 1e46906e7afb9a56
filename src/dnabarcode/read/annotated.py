"""GenBank, Sanger traces, NEXUS and PHYLIP, through Biopython."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from Bio import AlignIO, SeqIO
from Bio.Nexus.Nexus import Nexus

from dnabarcode.errors import BarcodeError
from dnabarcode.read.entries import INVALID, Entry, dna
from dnabarcode.read.markers import marker_in
from dnabarcode.read.source import MAX_ALIGNMENT, Source, excerpt

_TRIM_ERROR = 0.05


def read_genbank(source: Source) -> Iterator[Entry]:
    # Records are cut apart here because Biopython only warns of a file that stops in mid-sequence.
    lines: list[str] = []
    for line in source.text():
        if lines or line.startswith("LOCUS"):
            lines.append(line)
        if lines and line.startswith("//"):
            with _parsing(source, f"GenBank at {excerpt(' '.join(lines[0].split()[:2]))}"):
                record = SeqIO.read(io.StringIO("".join(lines)), "genbank")
            fields = {
                "unranked": ";".join(record.annotations.get("taxonomy", [])),
                "species": record.annotations.get("organism", ""),
                "marker": marker_in(record.description),
            }
            yield record.id, str(record.seq) if record.seq.defined else "", fields, ""
            lines = []
    if lines:
        raise BarcodeError(f"{source.label} is cut short: its last GenBank record does not end in //")


def read_trace(source: Source) -> Iterator[Entry]:
    """One read, named after its file: the sample name inside is often the same for both directions."""
    with _parsing(source, "ABI trace data"):
        record = SeqIO.read(io.BytesIO(source.readall()), "abi")
        qualities = record.letter_annotations["phred_quality"]
    good = best_stretch(qualities)
    named = re.fullmatch(r"(?i)(.+)\.ab[1i](\.\w+)?", Path(source.label).name)
    id = "_".join((named[1] if named else record.id).split())
    yield id, str(record.seq[good]), None, "".join(chr(33 + min(quality, 93)) for quality in qualities[good])


def best_stretch(qualities: Sequence[int]) -> slice:
    """Mott's trimming: the stretch with the highest sum of 0.05 less each base's chance of error.

    Biopython's `abi-trim` starts at the first good base instead, and so keeps a poor start.
    """
    best, best_score, start, score = slice(0, 0), 0.0, 0, 0.0
    for end, quality in enumerate(qualities, 1):
        score += _TRIM_ERROR - 10 ** (-quality / 10)
        if score <= 0:
            start, score = end, 0.0
        elif score > best_score:
            best, best_score = slice(start, end), score
    return best


def read_nexus(source: Source) -> Iterator[Entry]:
    source.limit = MAX_ALIGNMENT
    with _parsing(source, "NEXUS"):
        nexus = Nexus(io.StringIO(source.text().read().lstrip()))
        symbols = str.maketrans({nexus.gap: "-", nexus.missing: "N"})
        rows = [(name, str(nexus.matrix[name])) for name in nexus.taxlabels]
    for name, letters in rows:
        # Biopython renames a repeated name, which here is a second specimen of a species.
        yield re.sub(r"\.copy\d*$", "", name), letters.translate(symbols), None, ""


def read_phylip(source: Source) -> Iterator[Entry]:
    """A file does not say which dialect it is in: take the one that gives the size that it declares."""
    source.limit = MAX_ALIGNMENT
    text = source.text().read().strip() + "\n"
    count, length = map(int, text.split(maxsplit=2)[:2])
    readings = []
    for dialect in ("phylip-relaxed", "phylip", "phylip-sequential"):
        with suppress(BarcodeError), _parsing(source, dialect):
            readings.append([(row.id, str(row.seq)) for row in AlignIO.read(io.StringIO(text), dialect)])
    fitting = [rows for rows in readings if [len(letters) for _, letters in rows] == [length] * count]
    if not fitting:
        raise BarcodeError(f"{source.label} is not valid PHYLIP with {count} rows of {length} sites: save it as FASTA")
    for name, letters in min(fitting, key=lambda rows: sum(INVALID in dna(letters) for _, letters in rows)):
        yield name, letters, None, ""


@contextmanager
def _parsing(source: Source, what: str) -> Iterator[None]:
    """Biopython's parsers raise errors of any type, and warn of harmless oddities."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except BarcodeError, MemoryError:
        raise
    except Exception as error:
        raise BarcodeError(f"{source.label} is not valid {what}: {excerpt(str(error))}") from error
