"""Dot products of unit vectors, in 16-bit integers."""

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


def rounded(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors in int16, with two numbers to an int32."""
    numbers = np.zeros((len(vectors), vectors.shape[1] + vectors.shape[1] % 2), np.int16)
    for first in range(0, len(vectors), STRIP):
        numbers[first : first + STRIP, : vectors.shape[1]] = np.rint(vectors[first : first + STRIP] * np.float32(SCALE))
    return numbers.view(np.int32)


def rounding_error(dimensions: int) -> float:
    """How far rounding can move the dot product of two unit vectors.

    Each number is off by half a step at most, and a unit vector's absolute values sum to sqrt(dimensions) at most.
    """
    return dimensions**0.5 / SCALE + dimensions / SCALE**2


class Columns:
    """Some of the ``rounded`` vectors. They are laid out for this machine, and again for any that unpickles them."""

    def __init__(self, vectors: np.ndarray, rows: np.ndarray) -> None:
        self._vectors, self._rows = vectors, rows.astype(np.int32)
        self._panels = aligned((-(-len(rows) // LANES), vectors.shape[1], LANES), np.int32)
        _lay_out(vectors, self._rows, self._panels)

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self._vectors, self._rows)

    def products(self, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each of some rows of any ``rounded`` vectors, its dot products with all of these, in float32."""
        sixes = _in_sixes(rows)
        out = np.empty((sixes.size, len(self._rows)), np.float32)
        _products(vectors, sixes, self._panels, out)
        return out[: len(rows)]

    def pairs_reaching(self, floors: np.ndarray, first: int) -> np.ndarray:
        """Place, later place and dot product, for the pairs of these that reach the int32 floor of either.

        The earlier places are the strip that starts at ``first``, a multiple of ``STRIP``.
        """
        padded = np.full(len(self._rows) + STRIP, np.iinfo(np.int32).max, np.int32)
        padded[: len(self._rows)] = floors
        sixes = _in_sixes(self._rows[first : first + STRIP])
        return _strip(self._vectors, sixes, self._panels, padded, len(self._rows), first)


def _in_sixes(rows: np.ndarray) -> np.ndarray:
    """Row 0 fills up the last six."""
    sixes = np.zeros((-(-len(rows) // 6), 6), np.uint32)
    sixes.reshape(-1)[: len(rows)] = rows
    return sixes


@compiled()
def _lay_out(vectors: np.ndarray, rows: np.ndarray, panels: np.ndarray) -> None:
    """Panels are by group of ``LANES`` rows, pair of dimensions and row."""
    for place in range(len(rows)):
        _fetch(vectors, rows[min(place + 4, len(rows) - 1)])
        row, group, lane = uint64(rows[place]), uint64(place // LANES), uint64(place % LANES)
        for k in range(vectors.shape[1]):
            panels[group, k, lane] = vectors[row, k]


@subroutine()
def _fetch(vectors: np.ndarray, row: int) -> None:
    for k in range(0, vectors.shape[1], 16):
        prefetch(vectors, np.int64(row) * vectors.shape[1] + k)


@subroutine(inline="always")
def _tile(vectors: np.ndarray, sixes: np.ndarray, six: int, panels: np.ndarray, group: int, tile: np.ndarray) -> None:
    """Six rows meet one group of columns, so that all their sums stay in registers."""
    pairs = panels.shape[1]
    r0, r1, r2, r3, r4, r5 = sixes[six, 0], sixes[six, 1], sixes[six, 2], sixes[six, 3], sixes[six, 4], sixes[six, 5]
    s0 = s1 = s2 = s3 = s4 = s5 = filled(np.int32(0))
    for k in range(pairs):
        columns = load(panels, (group * pairs + k) * LANES)
        s0 = add_pair_products(s0, vectors[r0, k], columns)
        s1 = add_pair_products(s1, vectors[r1, k], columns)
        s2 = add_pair_products(s2, vectors[r2, k], columns)
        s3 = add_pair_products(s3, vectors[r3, k], columns)
        s4 = add_pair_products(s4, vectors[r4, k], columns)
        s5 = add_pair_products(s5, vectors[r5, k], columns)
    for i, sums in enumerate((s0, s1, s2, s3, s4, s5)):
        store(tile, i * LANES, sums)


@compiled()
def _products(vectors: np.ndarray, sixes: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    tile, unit, width = np.empty((6, LANES), np.int32), np.float32(1 / SCALE**2), out.shape[1]
    for first in range(0, width, LANES):
        for six in range(len(sixes)):
            if first == 0 and six + 1 < len(sixes):
                for i in range(6):
                    _fetch(vectors, sixes[six + 1, i])
            _tile(vectors, sixes, six, panels, first // LANES, tile)
            for i in range(6):
                if first + LANES <= width:
                    store(out, (6 * six + i) * width + first, scaled(load(tile, i * LANES), unit))
                else:
                    for column in range(first, width):
                        out[6 * six + i, column] = np.float32(tile[i, column - first]) * unit


@compiled()
def _strip(vectors: Any, sixes: np.ndarray, panels: np.ndarray, floors: Any, size: int, first: int) -> np.ndarray:
    found, count = np.empty((1 << 18, 3), np.int32), np.int64(0)
    tile = np.empty((6, LANES), np.int32)
    for group in range(first // LANES, len(panels)):
        if count + STRIP * LANES > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        column_floors = load(floors, group * LANES)
        for six in range(len(sixes)):
            _tile(vectors, sixes, six, panels, group, tile)
            for i in range(6):
                row = first + 6 * six + i
                bits = reaching(load(tile, i * LANES), floors[row], column_floors)
                while bits:
                    lane = np.int64(trailing_zeros(bits))
                    found[count, 0], found[count, 1], found[count, 2] = row, group * LANES + lane, tile[i, lane]
                    count += row < group * LANES + lane < size
                    bits &= bits - uint64(1)
    return found[:count]
