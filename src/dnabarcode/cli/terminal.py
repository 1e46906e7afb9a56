"""Messages, progress bars and summaries. Users' text is never read as markup."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from dnabarcode.run.monitor import Advance, Monitor
from dnabarcode.write.table import one_line

if TYPE_CHECKING:
    from rich.progress import Progress


class Terminal(Monitor):
    """Writes to standard error, with bars only if that is a terminal."""

    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._watched = sys.stderr.isatty()  # Asked once: while a bar shows, rich stands in for standard error.

    def note(self, message: str) -> None:
        print(one_line(message), file=sys.stderr)

    @contextmanager
    def progress(self, description: str, total: float | None) -> Iterator[Advance]:
        if not self._watched:
            yield lambda amount: None
            return
        bars = self._bars = self._bars or _bars()
        task = bars.add_task(one_line(description), total=total, left="" if total is None else "left")
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()


def _bars() -> Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO | None = None, *, apart: bool = False
) -> None:
    """A short table for the eye, on standard error unless told otherwise. `apart` puts a blank line above it."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows, file = list(rows), file or sys.stderr
    if apart:
        print(file=file)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(header))
    for number, title in enumerate(header):
        numeric = all(isinstance(row[number], int | float) for row in rows)
        table.add_column(title, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_shown, row))
    Console(file=file, markup=False, emoji=False, highlight=False, width=None if file.isatty() else 200).print(table)


def _shown(value: object) -> str:
    return (
        f"{value:,.2f}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int)
        else one_line(str(value))
    )
