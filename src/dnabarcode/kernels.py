"""The one way that this project compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast


def _compile[F: Callable[..., Any]](function: F, *, fastmath: bool) -> F:
    import numba

    from dnabarcode.kernel_cache import KernelCache

    compiled = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    with suppress(RuntimeError):  # No cache folder is writable, as in many containers: compile on each run.
        compiled._cache = KernelCache(function)
    return cast(F, compiled)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile with numba, cached on disk and free of the GIL, so that `Run.map` can spread it over threads."""
    return _compile(function, fastmath=False)


def float_kernel[F: Callable[..., Any]](function: F) -> F:
    """As `kernel`, but floating-point sums may be reordered, which lets them use vector instructions."""
    return _compile(function, fastmath=True)
