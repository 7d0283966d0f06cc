"""Inner loops, compiled by numba on first use and cached."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """``numba.njit`` with its options, for a function that releases the GIL."""
    return njit(cache=True, nogil=True, **options)
