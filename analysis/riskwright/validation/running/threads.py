"""Keeping BLAS to one thread, so that sums have one order however many cores there are."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """Within this block, the numerical libraries that are loaded use a single thread."""
    return _controller(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _controller(modules: int) -> ThreadpoolController:
    """Finding the libraries is slow, and only an import can have loaded another."""
    return ThreadpoolController()
