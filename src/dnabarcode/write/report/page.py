"""A page as one HTML file."""

import base64
import hashlib
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from dnabarcode import __version__
from dnabarcode.read.source import name_of, size_of
from dnabarcode.write.files import text_output
from dnabarcode.write.report.parts import COLOURS, MOST_ROWS, Column, Page
from dnabarcode.write.table import one_line


def write_page(path: Path | str, page: Page, command: str = "", inputs: Iterable[Path] = ()) -> None:
    """Write a page that needs no other file and no network, and that may run no script but its own."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"base64": _base64, "cell": _cell, "kind": lambda part: type(part).__name__}
    script = resources.files(__package__).joinpath("page.js").read_text("utf-8")
    facts = [("Command", command), ("Version", f"barcode {__version__}"), *(("Input", _input(each)) for each in inputs)]
    html = environment.get_template("page.html").render(
        page=page,
        facts=[fact for fact in (*facts, *page.facts) if fact[1]],
        colours=COLOURS,
        most_rows=MOST_ROWS,
        script=script,
        script_hash=hashlib.sha256(script.encode()).digest(),
    )
    with text_output(path) as out:
        out.write(html.encode(errors="replace").decode())  # A file's name need not be valid Unicode.


def _input(path: Path) -> str:
    return name_of(path) if (size := size_of(path)) is None else f"{path} ({size:,} bytes)"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _cell(value: object, column: Column) -> str:
    if value is None:
        return ""
    if column.kind in ("number", "share"):
        return f"{value:,.{column.decimals}f}"
    return one_line(str(value))
