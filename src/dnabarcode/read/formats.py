"""Which format a file is in, told from its content."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path

from dnabarcode.errors import BarcodeError
from dnabarcode.read.entries import INVALID, Entry, dna
from dnabarcode.read.source import MAX_HEADER, Source, excerpt, open_source
from dnabarcode.read.tables import find_specimens, read_specimens
from dnabarcode.run.monitor import Advance

_STARTS = {
    "nexus": r"(?i:#NEXUS)",
    "fasta": r"(?:[;#].*+\s++)*+>",
    "fastq": r"@",
    "genbank": r"(?:.*+\n){0,12}?LOCUS {2}",
    "phylip": r"\d{1,9}[ \t]+\d{1,9}[ \t]*\n",
    "mega": r"(?i:#MEGA)",
}
_MODULES = dict.fromkeys(("fasta", "fastq"), "fastx") | dict.fromkeys(
    ("trace", "nexus", "genbank", "phylip"), "annotated"
)
"""The module that has each format's `read_` function. It is imported only if it is needed."""
_EXPECTED = "expected FASTA, FASTQ, GenBank, .ab1, NEXUS, PHYLIP, .qza, or a table with a column named sequence"


def read_entries(path: Path | str, advance: Advance | None = None) -> Iterator[Entry]:
    """Every entry of a file in any format, as written."""
    with open_source(path, advance) as source:
        for entry in _parse(source):
            source.taken = 0
            if len(entry[0]) > MAX_HEADER:
                raise BarcodeError(
                    f"{source.label}: the header {excerpt(entry[0], 40)} is longer than {MAX_HEADER:,} characters,"
                    " the limit: has the file lost its line breaks?"
                )
            yield entry


def may_hold_sequences(path: Path) -> bool:
    """Whether a file starts as one of sequences, or cannot be looked into. The export for DADA2 does not count."""
    try:
        with open_source(path) as source:
            format, start = _format_of(source)
            if format:
                return format != "binary"
            layout = None if start.startswith("Sequence\tKingdom\t") else find_specimens(source)
            rows = islice(read_specimens(source, layout), 10) if layout else ()
            return any(letters and INVALID not in dna(letters) for _, letters, _, _ in rows)
    except BarcodeError:
        return True


def _parse(source: Source) -> Iterator[Entry]:
    format, start = _format_of(source)
    if module := _MODULES.get(format):
        entries: Iterator[Entry] = getattr(import_module(f"dnabarcode.read.{module}"), f"read_{format}")(source)
        return entries
    if not start and len(source.head) == len(source.readall()):
        return iter(())
    if format == "binary":
        from dnabarcode.write.container import starts_as_container

        if starts_as_container(source.head):
            raise BarcodeError(
                f"{source.label} is a trained file, not sequences: give it to --db, uncompressed and not through a pipe"
            )
        raise BarcodeError(f"{source.label} is a binary file, not sequences: {_EXPECTED}")
    if format == "mega":
        raise BarcodeError(
            f"{source.label} is a MEGA file (it starts with {excerpt(start.split()[0])}), which is not read:"
            " export it from MEGA as FASTA or NEXUS"
        )
    if layout := find_specimens(source):
        return read_specimens(source, layout)
    first = start.partition("\n")[0]
    raise BarcodeError(
        f"{source.label} holds no sequences in a known format: it starts with {excerpt(first)}; {_EXPECTED}"
    )


def _format_of(source: Source) -> tuple[str, str]:
    """The format that a file's start shows, which is "" for a table or any other text; and that start."""
    if source.head.startswith(b"ABIF"):
        return "trace", ""
    start = source.start.lstrip().replace("\r", "\n")
    if "\0" in start[:4096]:
        return "binary", start
    return next((format for format, pattern in _STARTS.items() if re.match(pattern, start)), ""), start
