"""What a page is made of. Every string is plain text: the template escapes it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

type Colour = Literal["blue", "orange", "green", "pink", "sky", "red", "yellow", "grey", "pale"]
COLOURS: dict[Colour, str] = {
    "blue": "#0072b2",
    "orange": "#e69f00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "sky": "#56b4e9",
    "red": "#d55e00",
    "yellow": "#f0e442",
    "grey": "#9aa5b1",
    "pale": "#dde2e8",
}
"""Okabe and Ito's palette, which suits the common kinds of colour blindness, and two greys."""
MOST_ROWS = 10_000


class Figure(NamedTuple):
    """A headline number."""

    value: str
    label: str


@dataclass(frozen=True)
class Column:
    """`taxon` is set in italics, `prose` may wrap, and `share` is a percentage with a bar."""

    title: str
    kind: Literal["text", "taxon", "prose", "code", "number", "share"] = "text"
    decimals: int = 0
    colours: Mapping[str, Colour] = field(default_factory=dict)
    """A dot before each of these values."""


@dataclass(frozen=True)
class Table:
    """Sortable, searchable and paged. Put the rows that matter first: those past `MOST_ROWS` are left out."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[object]]
    """`None` is an empty cell."""


@dataclass(frozen=True)
class Tabs:
    tables: Mapping[str, Table]
    """The last is shown first."""


class Segment(NamedTuple):
    """`start` and `share` are in percent of the bar."""

    label: str
    start: float
    share: float
    colour: Colour


@dataclass(frozen=True)
class Bars:
    rows: Mapping[str, Sequence[Segment]]
    legend: Mapping[str, Colour] = field(default_factory=dict)
    """With a legend, segments show their shares; without one, their labels."""

    @classmethod
    def stacked(cls, rows: Mapping[str, Iterable[float]], legend: Mapping[str, Colour]) -> Bars:
        """From each row's percentages, in the order of the legend."""
        bars: dict[str, list[Segment]] = {name: [] for name in rows}
        for name, shares in rows.items():
            for (label, colour), share in zip(legend.items(), shares, strict=True):
                bars[name].append(Segment(label, sum(each.share for each in bars[name]), share, colour))
        return cls(bars, legend)


@dataclass(frozen=True)
class Plot:
    """Made by `plot`."""

    caption: str
    svg: bytes


@dataclass(frozen=True)
class Grid:
    """Coloured bases, by name and site."""

    sites: Sequence[int]
    rows: Sequence[tuple[str, str, Collection[int]]]
    """A name, a letter for each site, and the sites that stand out."""


@dataclass(frozen=True)
class Code:
    """A sequence or a formula, to copy."""

    text: str


type Part = Table | Tabs | Bars | Plot | Grid | Code | str
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Page:
    title: str
    subject: str
    """One line under the title."""
    figures: Sequence[Figure]
    sections: Sequence[Section]
    facts: Sequence[tuple[str, str]] = ()
    """How the result was made, beyond the command, version and inputs."""
