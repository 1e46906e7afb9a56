"""Sequences that have no library to be placed in."""

from collections.abc import Sequence

from dnabarcode.errors import BarcodeError
from dnabarcode.place.library import Library
from dnabarcode.place.reads import Reads
from dnabarcode.read.records import Record, Reference
from dnabarcode.run.run import Run


def placed_together(records: Sequence[Record], source: str, run: Run, *, columns: bool) -> Reads:
    """The records oriented and aligned to one another, as if each were a species of one library."""
    if not any(record.sequence for record in records):
        raise BarcodeError(f"{source} has no sequences")
    ids, sequences = [record.id for record in records], [record.sequence for record in records]
    library = Library.build(
        Reference(source, ("id",), ids, sequences, [(each or "-",) for each in ids]), run, columns=columns
    )
    library.check_columns(source, run, "Sequences that do not align, such as {name}, are encoded as blank: {count:,}.")
    if library.columns and (lost := library.columns.lost(library.haplotypes) @ library.copies):
        run.monitor.note(
            f"Bases of rare insertions and of overhanging ends have no columns, and are left out: {lost:,}."
        )
    return library.specimens()
