"""Tab-separated tables meant for people: the result table, and any other."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TextIO

from dnabarcode.decide.call import Call
from dnabarcode.read.records import Record

Rows = Iterable[tuple[Record, Call]]

_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER_OR_SIGN = re.compile(r"[+-](\d*\.?\d+([eE][+-]?\d+)?)?")


def write_table(out: TextIO, ranks: Sequence[str], rows: Rows) -> None:
    """The result table: one row for each read."""

    def columns(call: Call) -> str:
        answer = [call.status, call.taxon, ranks[call.depth - 1] if call.depth else "", call.confidence]
        names = [*call.lineage[: call.depth], *[""] * (len(ranks) - call.depth)]
        guess = [call.best_species, call.best_species_probability if call.best_species else None]
        evidence = [call.nearest_id, f"{call.identity:.2f}", call.overlap, call.strand] if call.nearest_id else [""] * 4
        return _line([*answer, *names, *guess, "; ".join(call.candidates), *evidence])

    header = ["id", "status", "taxon", "rank", "confidence", *ranks, "best_species", "best_species_probability"]
    out.write(_line([*header, "candidates", "nearest_id", "identity", "overlap", "strand"]))
    for record, rest in rendered(rows, columns):
        out.write(f"{_cell(record.id)}\t{rest}")


def write_rows(out: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Any table for people. `None` is an empty cell, a float has four decimals, and text stays text."""
    out.write(_line(header))
    out.writelines(map(_line, rows))


def rendered(rows: Rows, render: Callable[[Call], str]) -> Iterator[tuple[Record, str]]:
    """Each record with the text of its call, which repeated reads share."""
    render = lru_cache(maxsize=1 << 14)(render)
    return ((record, render(call)) for record, call in rows)


def one_line(text: str) -> str:
    """Text with a space for each tab, line break or other control character."""
    return text if text.isprintable() else _BREAKS.sub(" ", text)


def quoted(text: str) -> str:
    """A field as spreadsheets, R and Python's `csv` read it."""
    text = one_line(text)
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def _line(values: Iterable[object]) -> str:
    return "\t".join(map(_cell, values)) + "\n"


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.4f}" if isinstance(value, float) else _cell(str(value))
    text = one_line(value)
    if not text[:1].isalnum() and _FORMULA.match(text) and not _NUMBER_OR_SIGN.fullmatch(text):
        text = f"'{text}"
    return quoted(text)
