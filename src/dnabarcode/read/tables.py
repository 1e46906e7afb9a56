"""Tables of specimens or of lineages, as BOLD exports them or a spreadsheet saves them."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path

from dnabarcode.errors import BarcodeError
from dnabarcode.read.entries import Entry, Fields
from dnabarcode.read.ranks import RANKS
from dnabarcode.read.source import Source, excerpt, open_source

_IDS = "processid id featureid seqid sequenceid accession accessionnumber specimenid sampleid asvid otuid asv otu"
_COLUMNS = {rank: f"{rank} {rank}name" for rank in (*RANKS, "subspecies")} | {
    "id": f"{_IDS} identifier specimen sample voucher",
    "sequence": "nuc nucraw nucleotides sequence dnasequence nucleotidesequence sequences seq dna barcode",
    "domain": "domain superkingdom",
    "species": "species speciesname scientificname specificepithet organism",
    "lineage": "taxon taxonomy lineage",
    "marker": "markercode marker gene",
    "size": "abundance totalabundance readcount totalreads nreads reads count",
}
"""The headings of each field, best first, in lower case and without spaces or punctuation."""
_NOT_LABELS = "sequence", "size"
_DELIMITERS = "\t,;|"
_TITLE_LINES = 50
_RANK_COLUMNS = re.compile(r'[^\t]*+\t"?(?:[a-z]__)?[A-Z][a-z]++"?\t"?[A-Za-z]')
_NO_SEQUENCE = {"None", "NA", "N/A", "#N/A", "null"}


@dataclass(frozen=True)
class Layout:
    """Where a table's parts are."""

    first_row: int
    delimiter: str
    width: int
    columns: dict[str, int]
    is_bold: bool = False


def find_specimens(source: Source) -> Layout | None:
    """The layout of a table that has a column of sequences."""
    return _find_header(source, lambda columns: "sequence" in columns)


def read_specimens(source: Source, layout: Layout) -> Iterator[Entry]:
    for line, fields in _rows(source, layout):
        letters = fields.pop("sequence")
        yield fields.pop("id", "") or f"line_{line}", "" if letters in _NO_SEQUENCE else letters, fields, ""


def read_taxonomy(path: Path | str) -> dict[str, Fields]:
    """The labels of a QIIME 2, mothur or user's table, by id."""
    labels: dict[str, Fields] = {}
    shared: dict[tuple[str, ...], Fields] = {}
    with open_source(path) as source:
        layout = _find_header(source, lambda columns: "id" in columns and bool(set(columns) - {"id", *_NOT_LABELS}))
        for line, fields in _rows(source, layout or _headerless(source)):
            id = fields.pop("id")
            for field in _NOT_LABELS:
                fields.pop(field, None)
            fields = shared.setdefault(tuple(fields.values()), fields)
            if id and labels.setdefault(id, fields) is not fields:
                raise BarcodeError(f"{source.label}, line {line}: {excerpt(id)} has a second, different lineage")
    return labels


def _top_lines(source: Source) -> list[str]:
    lines = source.start.split("\n" if "\n" in source.start else "\r", _TITLE_LINES)[:_TITLE_LINES]
    return [line[: csv.field_size_limit()].replace("\r", "") for line in lines]


def _find_header(source: Source, suffices: Callable[[dict[str, int]], bool]) -> Layout | None:
    """The row that names the most fields: a title above it may use a word such as "Sequences" too."""
    layouts = []
    lines = _top_lines(source)
    split = {
        delimiter: [next(csv.reader([line], delimiter=delimiter), []) for line in lines] for delimiter in _DELIMITERS
    }
    for number in range(1, len(lines) + 1):
        for delimiter, cells in split.items():
            headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells[number - 1]]
            rows = [row for row in cells[number:-1] or cells[number:] if any(row)]  # The last may be cut short.
            if delimiter == "\t" and _lacks_first_heading(headings, rows):
                headings.insert(0, "")
            if suffices(columns := _columns(headings, rows)):
                is_bold = delimiter == "\t" and "processid" in headings
                layouts.append((Layout(number, delimiter, len(headings), columns, is_bold), headings))
    if not layouts:
        return None
    layout, headings = max(layouts, key=lambda each: len(each[0].columns))
    for column in layout.columns.values():
        if headings[column] and headings.count(headings[column]) > 1:
            raise BarcodeError(f"{source.label} has two columns named {excerpt(headings[column])}: rename one")
    return layout


def _lacks_first_heading(headings: list[str], rows: list[list[str]]) -> bool:
    """R's `write.table` gives the row names no heading, not even an empty one."""
    return len(headings) > 1 and bool(rows) and all(len(row) == len(headings) + 1 and row[-1] for row in rows)


def _columns(headings: list[str], rows: list[list[str]]) -> dict[str, int]:
    columns = {}
    for field, names in _COLUMNS.items():
        if found := [name for name in names.split() if name in headings]:
            columns[field] = headings.index(found[0])
    if columns and 0 not in columns.values():
        id = columns.setdefault("id", 0)
        # A sample is a specimen in some tables, and in others the place that many reads came from.
        is_sample = headings[id] in ("sample", "sampleid") and "sequence" in columns
        if is_sample and _repeats(rows, id) and not _repeats(rows, 0):
            columns["id"] = 0
    return columns


def _repeats(rows: list[list[str]], column: int) -> bool:
    cells = [row[column] for row in rows if len(row) > column]
    return len(set(cells)) < len(cells)


def _headerless(source: Source) -> Layout:
    """mothur's layout, and that of early QIIME: an id, a tab and a lineage."""
    first = next((line for line in _top_lines(source) if line.strip() and not line.startswith("#")), "")
    if "\t" not in first or "\0" in first or first.startswith(">"):
        raise BarcodeError(
            f"{source.label} is not a taxonomy table: it starts with {excerpt(first)}."
            " Expected an id, a tab and a lineage on each line, or columns named id and species"
        )
    if _RANK_COLUMNS.match(first):
        raise BarcodeError(
            f"{source.label} seems to have a column for each rank, but no header: it starts with {excerpt(first)}."
            " Add a first row that names the columns, such as id, family, genus and species"
        )
    return Layout(0, "\t", first.count("\t") + 1, {"id": 0, "lineage": 1})


def _rows(source: Source, layout: Layout) -> Iterator[tuple[int, Fields]]:
    """The line number and the fields of each row that holds any."""
    # BOLD's version 3 has carriage returns inside its rows, so they end lines only where nothing else does.
    text = source.text(newline="\n" if "\n" in source.start else None)
    lines = (line.replace("\r", "") for line in islice(text, layout.first_row, None))
    number = layout.first_row
    for line in lines:
        number += 1
        source.taken = 0
        cells = line.split(layout.delimiter)
        # BOLD leaves quotation marks unescaped; a row of the right width is taken at its word.
        if '"' in line and not (layout.is_bold and len(cells) == layout.width and line[0] != '"'):
            try:
                cells, taken = _quoted_row(chain([line], lines), layout)
            except csv.Error as error:
                raise BarcodeError(f"{source.label}, line {number}: a quoted field is broken ({error})") from error
            number += taken - 1
        if "".join(cells[layout.width :]).strip():
            raise BarcodeError(
                f"{source.label}, line {number}: {len(cells)} fields under {layout.width} headings."
                f" Put quotation marks around any field that holds {layout.delimiter!r}"
            )
        cells += [""] * (layout.width - len(cells))
        fields = {field: cells[column].strip() for field, column in layout.columns.items()}
        if any(fields.values()) and not _is_remark(fields):
            yield number, fields


def _quoted_row(lines: Iterator[str], layout: Layout) -> tuple[list[str], int]:
    """The cells of the next row, and the lines that it takes. Two stray marks must not swallow the rows between."""
    lines, again = tee(lines)
    reader = csv.reader(lines, delimiter=layout.delimiter, strict=True, skipinitialspace=True)
    cells, taken = next(reader), reader.line_num
    if taken > 1 and all(line.count(layout.delimiter) + 1 == layout.width > 1 for line in islice(again, taken)):
        raise csv.Error(f"it runs over {taken} whole rows")
    return cells, taken


def _is_remark(fields: Fields) -> bool:
    """A comment, or the header again where two tables were joined."""
    if fields.get("sequence", "").casefold() in _COLUMNS["sequence"].split():
        return True
    return fields.get("id", "").startswith("#") and not fields.get("sequence")
