"""Dot products of all pairs of unit vectors, in 16-bit integers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import uint64

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.instructions import prefetch
from graphdsm._runtime.simd.intrinsics import (
    LANES,
    add_pair_products,
    aligned,
    filled,
    load,
    reaching,
    scaled,
    store,
    trailing_zeros,
)

SCALE = 32767
"""What a number is multiplied by before it is rounded."""
STRIP = 384
"""Rows to a task: a multiple of the kernel's six rows and of any machine's ``LANES``."""


def rounding_error(dimensions: int) -> float:
    """How far rounding can move the dot product of two unit vectors.

    Each number is off by half a step at most, and a unit vector's absolute values sum to sqrt(dimensions) at most.
    """
    return dimensions**0.5 / SCALE + dimensions / SCALE**2


class RoundedVectors:
    """Some rows of unit vectors in int16. They are laid out for this machine, and again for any that unpickles them."""

    def __init__(self, vectors: np.ndarray, rows: np.ndarray) -> None:
        self._vectors, self._rows = vectors, rows
        self._panels = _rounded(vectors, rows, len(rows) + -len(rows) % LANES, LANES)

    def __reduce__(self) -> tuple[Any, ...]:
        return RoundedVectors, (self._vectors, self._rows)

    def products(self, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each of some rows of any unit vectors, its dot products with all of these, in float32."""
        out = np.empty((len(rows) + -len(rows) % 6, len(self._rows)), np.float32)
        _products(_rounded(vectors, rows, len(out), 6), self._panels, out)
        return out[: len(rows)]

    def pairs_reaching(self, floors: np.ndarray, first: int) -> np.ndarray:
        """Row, later row and dot product, for the pairs that reach the int32 floor of either.

        The rows are the strip that starts at ``first``, a multiple of ``STRIP``.
        """
        padded = np.full(len(self._rows) + STRIP, np.iinfo(np.int32).max, np.int32)
        padded[: len(self._rows)] = floors
        own = _rounded(self._vectors, self._rows[first : first + STRIP], STRIP, 6)
        return _strip(own, self._panels, padded, len(self._rows), first)


def _rounded(vectors: np.ndarray, rows: np.ndarray, height: int, group: int) -> np.ndarray:
    """Two numbers to an int32, by group of rows, pair of dimensions and row. Zeros fill it up to the height."""
    pairs = (vectors.shape[1] + 1) // 2
    panels, numbers = aligned((height // group, pairs, group), np.int32), np.zeros(2 * pairs, np.int16)
    _round(vectors, rows.astype(np.int32), numbers, numbers.view(np.int32), panels)
    return panels


@compiled()
def _round(vectors: np.ndarray, rows: np.ndarray, numbers: np.ndarray, pairs: np.ndarray, panels: np.ndarray) -> None:
    size, group = vectors.shape[1], panels.shape[2]
    for i in range(len(rows)):
        for k in range(0, size if i + 2 < len(rows) else 0, 16):
            prefetch(vectors, np.int64(rows[i + 2]) * size + k)
        vector, panel, place = vectors[rows[i]], panels[i // group], uint64(i % group)
        for k in range(size):
            numbers[k] = np.rint(vector[k] * np.float32(SCALE))
        for k in range(len(pairs)):
            panel[k, place] = pairs[k]


@subroutine(inline="always")
def _tile(own: np.ndarray, six: int, panels: np.ndarray, group: int, tile: np.ndarray) -> None:
    """Six rows meet one group of columns, so that all their sums stay in registers."""
    pairs = panels.shape[1]
    s0 = s1 = s2 = s3 = s4 = s5 = filled(np.int32(0))
    for k in range(pairs):
        columns = load(panels, (group * pairs + k) * LANES)
        s0 = add_pair_products(s0, own[six, k, 0], columns)
        s1 = add_pair_products(s1, own[six, k, 1], columns)
        s2 = add_pair_products(s2, own[six, k, 2], columns)
        s3 = add_pair_products(s3, own[six, k, 3], columns)
        s4 = add_pair_products(s4, own[six, k, 4], columns)
        s5 = add_pair_products(s5, own[six, k, 5], columns)
    for i, sums in enumerate((s0, s1, s2, s3, s4, s5)):
        store(tile, i * LANES, sums)


@compiled()
def _products(own: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    tile, unit, width = np.empty((6, LANES), np.int32), np.float32(1 / SCALE**2), out.shape[1]
    for first in range(0, width, LANES):
        for six in range(len(own)):
            _tile(own, six, panels, first // LANES, tile)
            for i in range(6):
                if first + LANES <= width:
                    store(out, (6 * six + i) * width + first, scaled(load(tile, i * LANES), unit))
                else:
                    for column in range(first, width):
                        out[6 * six + i, column] = np.float32(tile[i, column - first]) * unit


@compiled()
def _strip(own: np.ndarray, panels: np.ndarray, floors: np.ndarray, size: int, first: int) -> np.ndarray:
    found, count = np.empty((1 << 18, 3), np.int32), np.int64(0)
    tile = np.empty((6, LANES), np.int32)
    for group in range(first // LANES, len(panels)):
        if count + STRIP * LANES > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        column_floors = load(floors, group * LANES)
        for six in range(len(own)):
            _tile(own, six, panels, group, tile)
            for i in range(6):
                row = first + 6 * six + i
                bits = reaching(load(tile, i * LANES), floors[row], column_floors)
                while bits:
                    lane = np.int64(trailing_zeros(bits))
                    found[count, 0], found[count, 1], found[count, 2] = row, group * LANES + lane, tile[i, lane]
                    count += row < group * LANES + lane < size
                    bits &= bits - uint64(1)
    return found[:count]
