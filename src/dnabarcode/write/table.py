"""Tab-separated tables meant for people: the result table, and any other."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from numbers import Integral, Real
from typing import TextIO

from dnabarcode.decide.call import Call
from dnabarcode.read.records import Lineage, Record

type Rows = Iterable[tuple[Record, Call]]

_REMEMBERED = 1 << 14
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER_OR_SIGN = re.compile(r"[+-](\d++(\.\d++)?([eE][+-]?\d+)?)?")


def write_table(out: TextIO, ranks: Sequence[str], rows: Rows) -> None:
    """The result table: one row for each read."""

    cell = lru_cache(maxsize=_REMEMBERED)(_cell)

    @lru_cache(maxsize=_REMEMBERED)
    def names(answer: Lineage) -> str:
        return "\t".join([*map(_cell, answer), *[""] * (len(ranks) - len(answer))])

    def columns(call: Call) -> str:
        answer, guess, evidence = "\t\t", "\t", "\t\t\t"
        if call.depth:
            answer = f"{cell(call.taxon)}\t{ranks[call.depth - 1]}\t{call.confidence:.4f}"
        if call.best_species:
            guess = f"{cell(call.best_species)}\t{call.best_species_probability:.4f}"
        if call.nearest_id:
            evidence = f"{cell(call.nearest_id)}\t{call.identity:.2f}\t{call.overlap}\t{call.strand}"
        lineage, candidates = names(call.lineage[: call.depth]), cell("; ".join(call.candidates))
        return f"{call.status}\t{answer}\t{lineage}\t{guess}\t{candidates}\t{evidence}\n"

    lines = rendered(rows, columns)
    header = ["id", "status", "taxon", "rank", "confidence", *ranks, "best_species", "best_species_probability"]
    out.write(_line([*header, "candidates", "nearest_id", "identity", "overlap", "strand"]))
    for record, rest in lines:
        out.write(f"{_cell(record.id)}\t{rest}")


def write_rows(out: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Any table for people. `None` is an empty cell, a float has four decimals, and text stays text."""
    out.write(_line(header))
    out.writelines(map(_line, rows))


def rendered(rows: Rows, render: Callable[[Call], str]) -> Iterator[tuple[Record, str]]:
    """Each record with the text of its call, which repeated reads share.

    The first is fetched at once, so that a file that cannot be read fails before a header goes down a pipe.
    """
    render = lru_cache(maxsize=_REMEMBERED)(render)
    lines = ((record, render(call)) for record, call in rows)
    return chain(list(islice(lines, 1)), lines)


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
        is_fraction = isinstance(value, Real) and not isinstance(value, Integral)
        return "" if value is None else f"{value:.4f}" if is_fraction else _cell(str(value))
    if not value[:1].isalnum() and _FORMULA.match(one_line(value)) and not _NUMBER_OR_SIGN.fullmatch(value):
        value = f"'{value}"  # Spreadsheets take what follows an apostrophe as text.
    return quoted(value)
