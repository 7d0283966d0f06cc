"""Bit counting for numba kernels, as single instructions."""

from __future__ import annotations

from typing import Any

from numba.core.cgutils import true_bit
from numba.extending import intrinsic


@intrinsic
def popcount(typing_context: Any, bits: Any) -> Any:
    """The number of set bits."""
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest set bit, which must exist."""
    return bits(bits), lambda context, builder, signature, args: builder.cttz(args[0], true_bit)
