"""One interface for spreading work, and its form on one machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol


class Executor(Protocol):
    def map[S, T, R](
        self, work: Callable[[S, T], R], shared: S, items: Iterable[T], *, alone: bool = False
    ) -> Iterator[R]:
        """`work(shared, item)` for each item, in order, taking items only a little ahead of the results.

        Work that uses a whole machine or GPU by itself sets `alone`.
        """


class Threads:
    def __init__(self, threads: int) -> None:
        self.threads = threads

    def map[S, T, R](
        self, work: Callable[[S, T], R], shared: S, items: Iterable[T], *, alone: bool = False
    ) -> Iterator[R]:
        if alone or self.threads == 1:
            yield from (work(shared, item) for item in items)
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield from in_order((pool.submit(work, shared, item) for item in items), ahead=3 * self.threads)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """The results of lazily submitted futures, with at most `ahead` of them pending."""
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
