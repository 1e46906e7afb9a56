"""The option `--report`."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from dnabarcode.cli.terminal import Terminal
from dnabarcode.errors import UsageError

if TYPE_CHECKING:
    from dnabarcode.write.report import Page


@dataclass(frozen=True)
class Report:
    """A group of options: whether a page is wanted, and where."""

    context: Context
    path: Annotated[Path | None, Option("--report", metavar="HTML", help="Also write a page to open in a browser.")] = (
        None
    )

    def __post_init__(self) -> None:
        if str(self.path) == "-":
            raise UsageError("a report cannot go to standard output: give --report a name, such as report.html")

    def write(self, page: Page, inputs: Iterable[Path | None]) -> None:
        """Write the page, with the command line and the inputs that made it."""
        from dnabarcode.write.report import write_page

        assert self.path
        write_page(self.path, page, shlex.join(["barcode", *self.context.obj]), filter(None, inputs))
        Terminal().note(f"Report: {self.path}")
