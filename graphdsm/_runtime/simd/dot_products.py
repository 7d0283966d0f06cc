"""Dot products of all pairs of unit vectors, in 16-bit integers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import uint64

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.simd.intrinsics import LANES, add_pair_products, aligned, load, reaching, store, trailing_zeros

SCALE = 32767
"""What a number is multiplied by before it is rounded."""
STRIP = 384
"""Rows to a task: a multiple of the kernel's six rows and of any machine's ``LANES``."""


class RoundedVectors:
    """Unit vectors in int16. They are laid out for this machine, and again for any that unpickles them."""

    def __init__(self, vectors: np.ndarray) -> None:
        self._allocate(len(vectors), (vectors.shape[1] + 1) // 2)
        for first in range(0, self.size, STRIP):
            part = vectors[first : first + STRIP]
            rounded = np.zeros((STRIP, 2 * self._panels.shape[1]), np.int16)
            rounded[: len(part), : part.shape[1]] = np.rint(part * np.float32(SCALE))
            self._place(first, rounded.view(np.int32))

    def pairs_reaching(self, floors: np.ndarray, first: int) -> np.ndarray:
        """Row, later row and dot product, for the pairs that reach the int32 floor of either.

        The rows are the strip that starts at ``first``, a multiple of ``STRIP``.
        """
        padded = np.full(len(self._panels) * LANES, np.iinfo(np.int32).max, np.int32)
        padded[: self.size] = floors
        return _strip(self._panels, padded, self.size, first)

    def __getstate__(self) -> tuple[int, np.ndarray]:
        return self.size, self._panels.transpose(0, 2, 1).reshape(-1, self._panels.shape[1])

    def __setstate__(self, state: tuple[int, np.ndarray]) -> None:
        size, rows = state
        self._allocate(size, rows.shape[1])
        self._place(0, rows)

    def _allocate(self, size: int, pairs: int) -> None:
        """Panels hold two numbers to an int32, by group of ``LANES`` rows, pair of dimensions and row."""
        strips = -(-size // STRIP)
        self.size = size
        self._panels = aligned((strips * STRIP // LANES, pairs, LANES), np.int32)

    def _place(self, first: int, rows: Any) -> None:
        groups = rows.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1)
        self._panels[first // LANES :][: len(groups)] = groups


@compiled()
def _strip(panels: np.ndarray, floors: np.ndarray, size: int, first: int) -> np.ndarray:
    """Six rows meet one group of columns at a time, so that all their sums stay in registers."""
    pairs = panels.shape[1]
    own = np.empty((STRIP // 6, pairs, 6), np.int32)
    for i in range(STRIP):
        own[i // 6, :, i % 6] = panels[(first + i) // LANES, :, (first + i) % LANES]
    found, count = np.empty((1 << 18, 3), np.int32), np.int64(0)
    tile, zeros = np.empty((6, LANES), np.int32), np.zeros(LANES, np.int32)
    for group in range(first // LANES, len(panels)):
        if count + STRIP * LANES > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        column_floors = load(floors, group * LANES)
        for six in range(len(own)):
            s0 = s1 = s2 = s3 = s4 = s5 = load(zeros, 0)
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
            for i in range(6):
                row = first + 6 * six + i
                bits = reaching(load(tile, i * LANES), floors[row], column_floors)
                while bits:
                    lane = np.int64(trailing_zeros(bits))
                    found[count, 0], found[count, 1], found[count, 2] = row, group * LANES + lane, tile[i, lane]
                    count += row < group * LANES + lane < size
                    bits &= bits - uint64(1)
    return found[:count]
