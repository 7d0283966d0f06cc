"""Sparse matrices: summing their rows one at a time, and their product with a dense matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import uint32, uint64

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.simd.intrinsics import LANES, add_product, aligned, filled, load, reaching, store, trailing_zeros
from graphdsm._runtime.workers import LOCAL

PRODUCT_STEP = 64
"""``sparse_product`` takes a multiple of so many dense columns."""
_PANEL = 2 * LANES


def empty_row(width: int, dtype: Any) -> tuple[np.ndarray, ...]:
    """A row of int32 or float32 sums, and a mark for each group of columns that says whether it has any.

    Then the same two again, as int32 and as eight marks to a number.
    """
    groups = -(-width // LANES)
    sums, marks = np.zeros(groups * LANES, dtype), np.zeros(-(-groups // 8) * 8, np.uint8)
    return sums, marks, sums.view(np.int32), marks.view(np.uint64)


@subroutine(inline="always")
def add_to_row(row: Any, column: Any, amount: Any) -> None:
    """Add to a uint32 column of an ``empty_row``."""
    row[0][column] += amount
    row[1][column // uint32(LANES)] = 1


@subroutine()
def flush_row(row: Any, number: int, out: Any) -> None:
    """Move the positive sums into the next row of a CSR matrix's three arrays, which must have room for them."""
    sums, _, signed, eights = row
    starts, columns, values = out
    size = uint64(starts[number])
    for eight in range(len(eights)):
        groups, eights[eight] = eights[eight], 0
        while groups:
            first = (uint64(8 * eight) + trailing_zeros(groups) // uint64(8)) * uint64(LANES)
            bits = reaching(load(signed, first), 1, filled(np.int32(1)))
            while bits:
                column = first + trailing_zeros(bits)
                columns[size], values[size], sums[column] = column, sums[column], 0
                size += uint64(1)
                bits &= bits - uint64(1)
            groups &= groups - uint64(1)
    starts[number + 1] = size


def sparse_product(matrix: Any, dense: np.ndarray) -> np.ndarray:
    """``matrix @ dense`` in float32, by panels of columns narrow enough to stay in the cache."""
    if dense.shape[1] % PRODUCT_STEP:
        raise ValueError(f"The dense matrix needs a multiple of {PRODUCT_STEP} columns, not {dense.shape[1]}.")
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)

    def fill(start: int) -> None:
        panel = aligned((len(dense), _PANEL), np.float32)
        panel[:] = dense[:, start : start + _PANEL]
        _panel_product(matrix.indptr, matrix.indices, matrix.data, panel, out, start)

    list(LOCAL.map(fill, range(0, dense.shape[1], _PANEL)))
    return out


@compiled()
def _panel_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray, out: np.ndarray, start: int
) -> None:
    for row in range(len(out)):
        first = second = filled(np.float32(0))
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            first = add_product(first, values[p], load(panel, columns[p] * _PANEL))
            second = add_product(second, values[p], load(panel, columns[p] * _PANEL + LANES))
        store(out, row * out.shape[1] + start, first)
        store(out, row * out.shape[1] + start + LANES, second)
