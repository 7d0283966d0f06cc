"""The cosine of dense vectors."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.instructions import prefetch
from graphdsm._runtime.workers import Workers
from graphdsm.spaces.base import Rows, Space


def usable(vectors: np.ndarray) -> np.ndarray:
    """Which rows have a direction: finite, and not all zero."""
    return np.isfinite(vectors).all(axis=1) & vectors.any(axis=1)


class Cosine(Space):
    """S(a, b) = the cosine of a's and b's vectors.

    Ids may come in any order. Rows with the id -1, or with no direction, are left out.
    """

    kind = "cosine"

    def __init__(self, ids: np.ndarray, vectors: np.ndarray) -> None:
        order = np.argsort(ids)
        order = order[(usable(vectors) & (np.asarray(ids) >= 0))[order]]
        units = np.empty((len(order), vectors.shape[1]), np.float32)
        for start in range(0, len(order), 4096):
            block = vectors[order[start : start + 4096]].astype(np.float64)
            units[start : start + 4096] = block / np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
        self._hold(np.asarray(ids)[order], {"vectors": units}, {})

    @property
    def vectors(self) -> np.ndarray:
        return np.asarray(self.tables["vectors"])

    @property
    def tolerance(self) -> float:  # type: ignore[override]
        """The worst rounding error of a float32 dot product of unit vectors."""
        return (self.vectors.shape[1] + 4) * 2.0**-24

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        out = np.full(lists.shape, np.nan, np.float32)
        return _cosines(self.vectors, sources, lists, np.empty(self.vectors.shape[1]), out)

    def rows(self, targets: np.ndarray) -> Rows:
        return partial(self._rows, None if len(targets) == len(self.ids) else self.vectors[self.locate(targets)])

    def _rows(self, targets: np.ndarray | None, sources: np.ndarray) -> np.ndarray:
        return self.vectors[self.locate(sources)] @ (self.vectors if targets is None else targets).T

    def roughly(self) -> Space:
        return _RoundedCosine.restore(self.ids, self.tables, self.settings)

    def _moments(self, workers: Workers, floor: float, among: np.ndarray) -> np.ndarray:
        if floor > -1 or len(among) < 4 * self.vectors.shape[1]:
            return super()._moments(workers, floor, among)
        # The sums of x.y and of (x.y)^2 over all y need only the sum of y and the sum of y y'.
        total, outer = np.zeros(self.vectors.shape[1]), np.zeros((self.vectors.shape[1],) * 2)
        for rows in np.array_split(self.locate(among), len(among) // 8192 + 1):
            ys = self.vectors[rows].astype(np.float64)
            total += ys.sum(axis=0)
            outer += ys.T @ ys
        parts = np.array_split(self.vectors, len(self.ids) // 8192 + 1)
        sums = np.concatenate([np.column_stack([x @ total, np.einsum("ij,ij->i", x @ outer, x)]) for x in parts])
        own = np.isin(self.ids, among)
        mean, square = (sums.T - own) / (len(among) - own)
        return np.column_stack([mean, np.sqrt(np.maximum(square - mean**2, 0))])


class _RoundedCosine(Cosine):
    """The same scores, with rows from 16-bit integers."""

    @property
    def tolerance(self) -> float:  # type: ignore[override]
        from graphdsm._runtime.simd import rounding_error

        return super().tolerance + rounding_error(self.vectors.shape[1])

    def rows(self, targets: np.ndarray) -> Rows:
        from graphdsm._runtime.simd import Columns

        return partial(self._rounded_rows, Columns(self._rounded, self.locate(targets)))

    @cached_property
    def _rounded(self) -> np.ndarray:
        from graphdsm._runtime.simd import rounded

        return rounded(self.vectors)

    def roughly(self) -> Space:
        return self

    def _rounded_rows(self, targets: Any, sources: np.ndarray) -> np.ndarray:
        return targets.products(self._rounded, self.locate(sources))


@compiled(
    steps=lambda vectors, sources, lists, *_: len(lists) * (lists.shape[1] + 4) * vectors.shape[1],
    fastmath={"reassoc", "contract"},
)
def _cosines(vectors: np.ndarray, sources: np.ndarray, lists: np.ndarray, x: np.ndarray, out: np.ndarray) -> Any:
    """In double precision, four targets at a time."""
    width, size = lists.shape[1], vectors.shape[1]
    for i in range(len(sources)):
        if sources[i] < 0:
            continue
        for k in range(size):
            x[k] = vectors[sources[i], k]
        fresh = width > 0 and (i == 0 or lists[i, 0] != lists[i - 1, 0])
        for j in range(0, width, 4):
            for ahead in range(j + 4, min(j + 8, width) if fresh else 0):
                for k in range(0, size, 16):
                    prefetch(vectors, np.int64(lists[i, ahead]) * size + k)
            a, b, c, d = _row(lists, i, j), _row(lists, i, j + 1), _row(lists, i, j + 2), _row(lists, i, j + 3)
            first = second = third = fourth = 0.0
            for k in range(size):
                first += x[k] * vectors[a, k]
                second += x[k] * vectors[b, k]
                third += x[k] * vectors[c, k]
                fourth += x[k] * vectors[d, k]
            for place, dot in enumerate((first, second, third, fourth), j):
                if place < width and lists[i, place] >= 0:
                    # Rounding the vectors to float32 must not join orthogonal ones, nor part equal ones.
                    out[i, place] = 0.0 if abs(dot) < 1.2e-7 else 1.0 if dot > 1 - 1.2e-7 else dot
    return out


@subroutine()
def _row(lists: np.ndarray, i: int, j: int) -> Any:
    """A row of the vectors that is safe to read, even beyond the list's end or for an unknown target."""
    row = lists[i, j] if j < lists.shape[1] else 0
    return np.uint32(row if row >= 0 else 0)
