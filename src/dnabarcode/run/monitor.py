"""How long work speaks to its user."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

type Advance = Callable[[float], None]


class Monitor:
    """Says nothing, as suits a library call. The command has one that writes to standard error."""

    def note(self, message: str) -> None:
        """Tell the user one thing, as plain text."""

    @contextmanager
    def progress(self, description: str, total: float | None) -> Iterator[Advance]:
        """A progress bar, and the function that advances it by some amount."""
        yield lambda amount: None

    def track[T](self, description: str, items: Iterable[T], total: int) -> Iterator[T]:
        """The items, under a bar that advances as each is done with."""
        with self.progress(description, total) as advance:
            for item in items:
                yield item
                advance(1)
