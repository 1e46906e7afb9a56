"""numba's disk cache, made quicker to load from and safe across files."""

from collections.abc import Callable
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only the kernel's own file, so an upgrade could leave an old callee compiled into it.
        imported = {
            cache.stamp
            for each in function.__globals__.values()
            if isinstance(each, Dispatcher) and each.__module__ != function.__module__
            if isinstance(cache := getattr(each, "_cache", None), KernelCache)
        }
        self.stamp: str = repr((self._cache_file._source_stamp, sorted(imported)))
        self._cache_file._source_stamp = self.stamp

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, SciPy included: a third of a short run. Compiled code needs
        # only the allocator, and on a miss the compiler loads itself.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
