"""Wide values that stay in registers, and what kernels do with them.

All of it is plain LLVM, which picks the instructions that the machine has.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import true_bit
from numba.extending import models, register_model

from graphdsm._runtime.compiler import target_features

intrinsic: Any = extending.intrinsic

LANES = 32 if "+avx512bw" in target_features() else 16 if "+avx2" in target_features() else 8
"""How many 32-bit numbers ``load`` gives: two of the processor's registers."""


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes of {dtype}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, where wide loads are quickest."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@intrinsic
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest set bit, which must exist."""
    return bits(bits), lambda context, builder, signature, args: builder.cttz(args[0], true_bit)


@intrinsic
def filled(typing_context: Any, number: Any) -> Any:
    """``LANES`` times one number."""
    return _Lanes(number)(number), lambda context, builder, signature, args: _repeated(builder, args[0])


@intrinsic
def load(typing_context: Any, array: Any, start: Any) -> Any:
    """``LANES`` numbers of a contiguous array, from a flat index."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *args), align=4)

    return _Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(typing_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.intp, lanes), generate


@intrinsic
def add_product(typing_context: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """total + factor * lanes, in floating point."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.fmul(_repeated(builder, args[1]), args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return total(total, total.dtype, total), generate


@intrinsic
def add_pair_products(typing_context: Any, total: Any, pair: Any, pairs: Any) -> Any:
    """total + the dot product of ``pair`` with each of ``pairs``, where an int32 holds two int16."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(32), 2 * LANES)
        factors = [builder.sext(builder.bitcast(x, halves), wide) for x in (_repeated(builder, args[1]), args[2])]
        products = builder.mul(*factors)
        picks = (args[0].type(list(range(first, 2 * LANES, 2))) for first in (0, 1))
        return builder.add(args[0], builder.add(*(builder.shuffle_vector(products, wide(None), p) for p in picks)))

    return total(total, types.int32, total), generate


@intrinsic
def scaled(typing_context: Any, lanes: Any, factor: Any) -> Any:
    """Integer lanes times a factor, in float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factors = _repeated(builder, args[1])
        return builder.fmul(builder.sitofp(args[0], factors.type), factors)

    return _Lanes(types.float32)(lanes, types.float32), generate


@intrinsic
def reaching(typing_context: Any, lanes: Any, floor: Any, floors: Any) -> Any:
    """A bit for each lane that reaches ``floor`` or its own one of ``floors``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = builder.fcmp_ordered if lanes.dtype == types.float32 else builder.icmp_signed
        tests = (compare(">=", args[0], other) for other in (_repeated(builder, args[1]), args[2]))
        return builder.zext(builder.bitcast(builder.or_(*tests), ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(lanes, lanes.dtype, lanes), generate


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [start])
    return builder.bitcast(first, context.get_value_type(_Lanes(array_type.dtype)).as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))
