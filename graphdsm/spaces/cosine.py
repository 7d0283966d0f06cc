"""The cosine of dense vectors."""

from __future__ import annotations

from functools import partial

import numpy as np
from numba import njit

from graphdsm.spaces.base import Rows, Space
from graphdsm.workers import LOCAL, Workers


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
        return _cosines(self.vectors, sources, lists)

    def rows(self, targets: np.ndarray) -> Rows:
        return partial(self._rows, None if len(targets) == len(self.ids) else self.vectors[self.locate(targets)])

    def _rows(self, targets: np.ndarray | None, sources: np.ndarray) -> np.ndarray:
        return self.vectors[self.locate(sources)] @ (self.vectors if targets is None else targets).T

    def moments(self, workers: Workers = LOCAL, floor: float = -np.inf) -> np.ndarray:
        if floor > -1 or len(self.ids) < 4 * self.vectors.shape[1]:
            return super().moments(workers, floor)
        # The sums of x.y and of (x.y)^2 over all y need only the sum of y and the sum of y y'.
        parts = np.array_split(self.vectors, len(self.ids) // 8192 + 1)
        total = self.vectors.sum(axis=0, dtype=np.float64)
        outer = sum(x.T @ x for x in (part.astype(np.float64) for part in parts))
        sums = np.concatenate([np.column_stack([x @ total, np.einsum("ij,ij->i", x @ outer, x)]) for x in parts])
        mean, square = (sums.T - 1) / (len(self.ids) - 1)
        return np.column_stack([mean, np.sqrt(np.maximum(square - mean**2, 0))])


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _cosines(vectors: np.ndarray, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
    out = np.full(lists.shape, np.nan, np.float32)
    for i in range(len(sources)):
        if sources[i] < 0:
            continue
        x = vectors[sources[i]].astype(np.float64)
        for j in range(lists.shape[1]):
            if lists[i, j] < 0:
                continue
            y = vectors[lists[i, j]]
            dot = 0.0
            for k in range(len(x)):
                dot += x[k] * y[k]
            # Rounding the vectors to float32 must not join orthogonal ones, nor part equal ones.
            out[i, j] = 0.0 if abs(dot) < 1.2e-7 else 1.0 if dot > 1 - 1.2e-7 else dot
    return out
