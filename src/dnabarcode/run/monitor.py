"""How long work speaks to its user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]


class Monitor:
    """Says nothing, as suits a library call. The command has one that writes to standard error."""

    def note(self, message: str) -> None:
        """Tell the user one thing, as plain text."""

    @contextmanager
    def progress(self, description: str, total: float | None) -> Iterator[Advance]:
        """A progress bar, and the function that advances it by some amount."""
        yield lambda amount: None
