"""numba, as the kernels use it: with a cache wherever there is room, and a word to the user when it has to compile."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import xxhash
from llvmlite import ir
from numba import config, njit, types
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, type_callable

from graphdsm._runtime.instructions import popcount, prefetch

NOTICE = "Compiling inner loops for this machine. This takes some seconds, the first time only."
QUIET_KERNELS = 4
"""So many compile in about a second, which needs no explaining."""
_misses = count()


def dispatcher(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """The function, to be loaded from the cache or compiled for each kind of arguments that it meets."""
    kernel: Any = njit(**{"nogil": True, "no_cfunc_wrapper": True, **options})(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        kernel._cache = _Cache(function)
    return kernel


@cache
def target_features() -> list[str]:
    """The instruction sets that numba compiles for, such as ``+avx2``: this machine's, unless it is told others."""
    chosen = config.CPU_FEATURES  # type: ignore[attr-defined]
    return (get_host_cpu_features() if chosen is None else chosen).split(",")


@cache
def _variant() -> str:
    """A digest of what shapes a kernel's machine code besides its own file: the target, this file and ``simd``."""
    shared_code = [Path(__file__), *sorted(Path(__file__).with_name("simd").glob("*.py"))]
    return xxhash.xxh32_hexdigest(repr((target_features(), [path.read_bytes() for path in shared_code])).encode())


class _CacheFiles(CompileResultCacheImpl):
    """Each variant has files of its own, so that unlike machines can share a folder."""

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"{super().get_filename_base(fullname, abiflags)}.{_variant()}"


class _Cache(FunctionCache):
    _impl_class = _CacheFiles

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = super().load_overload(sig, target_context)
        if found is None and next(_misses) == QUIET_KERNELS:
            print(NOTICE, file=sys.stderr)
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs the next process some time, and this one nothing.
            super().save_overload(sig, data)


@type_callable(popcount)
def _popcount_type(context: Any) -> Any:
    return lambda bits: bits


@lower_builtin(popcount, types.Integer)
def _popcount(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


@type_callable(prefetch)
def _prefetch_type(context: Any) -> Any:
    return lambda array, index: types.void


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    address = builder.bitcast(builder.gep(array.data, [args[1]]), voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
    for_reading, into_every_cache, as_data = int32_t(0), int32_t(3), int32_t(1)
    function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, for_reading, into_every_cache, as_data])
    return context.get_dummy_value()
