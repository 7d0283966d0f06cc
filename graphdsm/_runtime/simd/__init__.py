"""The loops that use the processor's vector instructions, behind plain functions.

The vectors' width differs from machine to machine. Nothing outside this package sees it, in code or in data.
"""

from graphdsm._runtime.simd.dot_products import SCALE, STRIP, Columns, rounded, rounding_error
from graphdsm._runtime.simd.selection import at_least, nth_largest
from graphdsm._runtime.simd.sparse import PRODUCT_STEP, add_to_row, empty_row, flush_row, sparse_product

__all__ = [
    "PRODUCT_STEP",
    "SCALE",
    "STRIP",
    "Columns",
    "add_to_row",
    "at_least",
    "empty_row",
    "flush_row",
    "nth_largest",
    "rounded",
    "rounding_error",
    "sparse_product",
]
