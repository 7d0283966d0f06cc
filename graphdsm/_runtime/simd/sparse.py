"""Sparse matrices: summing their rows one at a time, and their product with a dense matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import uint32, uint64

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.simd.intrinsics import LANES, add_product, aligned, load, reaching, store, trailing_zeros
from graphdsm._runtime.workers import LOCAL

PRODUCT_STEP = 64
"""``sparse_product`` takes a multiple of so many dense columns."""
_PANEL = 2 * LANES


def empty_row(width: int, dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    """A row of int32 or float32 sums, and a mark for each group of columns that says whether it has any."""
    groups = -(-width // LANES)
    return np.zeros(groups * LANES, dtype), np.zeros(-(-groups // 8) * 8, np.uint8)


@compiled(inline="always")
def add_to_row(sums: np.ndarray, marks: np.ndarray, column: Any, amount: Any) -> None:
    """Add to a uint32 column of an ``empty_row``."""
    sums[column] += amount
    marks[column // uint32(LANES)] = 1


@compiled()
def flush_row(sums: np.ndarray, marks: np.ndarray, row: int, out: Any) -> None:
    """Move the positive sums into the next row of a CSR matrix's three arrays, which must have room for them."""
    starts, columns, values = out
    size, eights, signed = uint64(starts[row]), marks.view(np.uint64), sums.view(np.int32)
    ones = load(np.ones(LANES, np.int32), 0)
    for eight in range(len(eights)):
        groups, eights[eight] = eights[eight], 0
        while groups:
            first = (uint64(8 * eight) + trailing_zeros(groups) // uint64(8)) * uint64(LANES)
            bits = reaching(load(signed, first), 1, ones)
            while bits:
                column = first + trailing_zeros(bits)
                columns[size], values[size], sums[column] = column, sums[column], 0
                size += uint64(1)
                bits &= bits - uint64(1)
            groups &= groups - uint64(1)
    starts[row + 1] = size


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
    zeros = np.zeros(_PANEL, np.float32)
    for row in range(len(out)):
        first = second = load(zeros, 0)
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            first = add_product(first, values[p], load(panel, columns[p] * _PANEL))
            second = add_product(second, values[p], load(panel, columns[p] * _PANEL + LANES))
        store(out, row * out.shape[1] + start, first)
        store(out, row * out.shape[1] + start + LANES, second)
