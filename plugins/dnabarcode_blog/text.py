"""Lists in sentences and in the cells of tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

type Table = tuple[list[str], Iterator[list[object]]]
"""A header and rows."""


def listed(items: Sequence[str], most: int | None = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def as_table(records: Iterable[dict[str, Any]]) -> Table:
    """Of one or more records with the same keys."""
    first = next(records := iter(records))
    return list(first), ([_cell(value) for value in record.values()] for record in chain([first], records))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "; ".join(map(str, value)) if isinstance(value, list | tuple) else value
