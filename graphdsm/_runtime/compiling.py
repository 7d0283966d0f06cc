"""Inner loops. numba is imported, and a loop compiled, only when there is enough work to repay that."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

STEPS_TO_START = 1_000_000
"""Python takes so many steps in about half the time that numba needs to start."""
STEPS_TO_LOAD = 20_000
"""And so many in the time that numba, once started, needs to load one kernel from its cache."""


def compiled(steps: Callable[..., int] | None = None, **options: Any) -> Callable[[F], F]:
    """``numba.njit`` with its options, for a function that releases the GIL.

    ``steps`` estimates, from a call's arguments, how often its innermost loop runs. With it, Python runs the
    function itself for a process's first few steps, so the function must give the same results either way.
    """

    def as_kernel(function: F) -> F:
        return cast(F, Kernel(function, steps, options))

    return as_kernel


def subroutine(**options: Any) -> Callable[[F], F]:
    """The same for a function that only kernels call, which is quicker to compile."""
    return compiled(lambda *arguments: 0, no_cpython_wrapper=True, **options)


class Kernel:
    """A function that stands for its machine code."""

    def __init__(self, function: Callable[..., Any], steps: Callable[..., int] | None, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        # These two names are those by which numba inlines a function.
        self.py_func, self.targetoptions = function, options
        self._steps, self._steps_asked = steps, 0

    def __call__(self, *arguments: Any) -> Any:
        if self._steps is None or self._steps_asked > STEPS_TO_START:
            return self.machine_code(*arguments)
        self._steps_asked += self._steps(*arguments)
        if self._steps_asked > (STEPS_TO_LOAD if "numba" in sys.modules else STEPS_TO_START):
            return self.machine_code(*arguments)
        with np.errstate(all="ignore"):  # As in machine code, where integers wrap round and 0 / 0 is NaN.
            return self.py_func(*arguments)

    @cached_property
    def machine_code(self) -> Any:
        from graphdsm._runtime.compiler import dispatcher

        return dispatcher(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> Any:
        """What numba sees where another kernel calls this one."""
        return self.machine_code._numba_type_

    def __reduce__(self) -> str:
        """By name, as a function is pickled, so that a Dask worker uses its own cache."""
        return self.py_func.__qualname__
