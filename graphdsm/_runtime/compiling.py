"""Inner loops, compiled by numba on first use and cached where there is room."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import xxhash
from numba import config, njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.codegen import get_host_cpu_features

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """``numba.njit`` with its options, for a function that releases the GIL.

    Send a Dask worker a plain function that calls the kernel: a kernel itself would be compiled there on every run.
    """

    def compile_lazily(function: F) -> F:
        kernel: Any = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
            kernel._cache = _Cache(function)
        return kernel

    return compile_lazily


@cache
def target_features() -> list[str]:
    """The instruction sets that numba compiles for, such as ``+avx2``: this machine's, unless it is told others."""
    chosen = config.CPU_FEATURES  # type: ignore[attr-defined]
    return (get_host_cpu_features() if chosen is None else chosen).split(",")


@cache
def _variant() -> str:
    """A digest of what shapes a kernel's machine code besides its own file: the target, and the code in ``simd``."""
    shared_code = [path.read_bytes() for path in sorted(Path(__file__).with_name("simd").glob("*.py"))]
    return xxhash.xxh32_hexdigest(repr((target_features(), shared_code)).encode())


class _CacheFiles(CompileResultCacheImpl):
    """Each variant has files of its own, so that unlike machines can share a folder."""

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}.{_variant()}"


class _Cache(FunctionCache):
    _impl_class = _CacheFiles

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs the next process some time, and this one nothing.
            super().save_overload(sig, data)
