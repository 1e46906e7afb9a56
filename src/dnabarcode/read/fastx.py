"""FASTA and FASTQ.

These two carry nearly all the data, and are parsed here: Biopython takes longer to import than a small job takes
to run, and the compiled parsers refuse the byte order marks, blank lines and accents of files that people edit.
"""

from collections.abc import Iterator

from dnabarcode.errors import BarcodeError
from dnabarcode.read.entries import Entry
from dnabarcode.read.source import Source, excerpt

_BLOCK = 1 << 16


def read_fasta(source: Source) -> Iterator[Entry]:
    text = source.text()
    first_header = next((line for line in map(str.lstrip, text) if line.startswith(">")), ">")
    pending = first_header[1:]
    while block := text.read(_BLOCK):
        # Files joined with `cat` have a byte order mark at each seam.
        *records, pending = (pending + block).replace("\ufeff", "").split("\n>")
        for record in records:
            header, _, letters = record.partition("\n")
            yield header, letters, None, ""
    header, _, letters = pending.partition("\n")
    yield header, letters, None, ""


def read_fastq(source: Source) -> Iterator[Entry]:
    text = source.text()
    for header in text:
        if header.isspace():
            continue
        letters, plus, quality = next(text, ""), next(text, ""), next(text, "")
        if header[0] != "@" or plus[:1] != "+" or len(letters.strip()) != len(quality.strip()):
            raise BarcodeError(
                f"{source.label}: the FASTQ record {excerpt(header.strip())} is damaged or cut short:"
                " expected four lines, with one quality for each base"
            )
        yield header[1:], letters, None, quality
