"""Self-contained HTML pages, and the parts that they are made of. Plugins reach it as `dnabarcode.api.report`."""

from dnabarcode.write.report.page import write_page
from dnabarcode.write.report.parts import (
    COLOURS,
    Bars,
    Code,
    Colour,
    Column,
    Figure,
    Grid,
    Page,
    Part,
    Plot,
    Section,
    Segment,
    Table,
    Tabs,
)
from dnabarcode.write.report.plots import plot

__all__ = [
    "COLOURS",
    "Bars",
    "Code",
    "Colour",
    "Column",
    "Figure",
    "Grid",
    "Page",
    "Part",
    "Plot",
    "Section",
    "Segment",
    "Table",
    "Tabs",
    "plot",
    "write_page",
]
