"""Loops that numba compiles. numba is slow to import, so that waits for the first call."""

from collections.abc import Callable
from functools import cache, wraps
from typing import cast


def compiled[**P, T](function: Callable[P, T], **options: object) -> Callable[P, T]:
    @cache
    def machine_code() -> Callable[P, T]:
        import numba

        try:
            code = numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # it has nowhere to keep a cache, so each process compiles afresh
            code = numba.njit(nogil=True, **options)(function)
        return cast(Callable[P, T], code)

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        return machine_code()(*arguments, **named)

    return call


def reordered[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Compiled with leave to add in any order, so that sums run in vector registers."""
    return compiled(function, fastmath={"reassoc", "contract", "nsz"})
