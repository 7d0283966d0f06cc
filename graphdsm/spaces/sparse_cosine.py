"""The cosine of sparse vectors."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numba import uint32, uint64

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.simd import popcount
from graphdsm.spaces.base import Rows, Space

_TILE = 512


class SparseCosine(Space):
    """S(a, b) = the cosine of two rows of a CSR matrix. Ids are sorted; empty rows are left out."""

    kind = "sparse-cosine"

    def __init__(self, ids: np.ndarray, matrix: Any) -> None:
        known = np.diff(matrix.indptr) > 0
        matrix = matrix[known].astype(np.float32)
        matrix.sort_indices()
        squares = np.add.reduceat(matrix.data.astype(np.float64) ** 2, matrix.indptr[:-1])
        self._hold(ids[known], {"vectors": matrix, "scale": 1 / np.sqrt(squares)}, {})

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        matrix = self.tables["vectors"]
        return _cosines(_csr(matrix), matrix.shape[1], np.asarray(self.tables["scale"]), sources, lists)

    def rows(self, targets: np.ndarray) -> Rows:
        """Frequent columns of a binary matrix are packed into bits, 64 at a time; the rest form an inverted index."""
        matrix, rows = self.tables["vectors"], self.locate(targets)
        binary = bool((matrix.data == 1).all())
        chosen = matrix if len(targets) == len(self.ids) else matrix[rows]
        frequency = np.bincount(chosen.indices, minlength=matrix.shape[1])
        frequent = np.flatnonzero(frequency > max(len(targets) / 32, 8)) if binary else np.empty(0, np.int64)
        bit = np.full(matrix.shape[1], -1, np.int32)
        bit[frequent[np.argsort(-frequency[frequent], kind="stable")]] = np.arange(len(frequent))
        planes = _planes(_csr(chosen), bit, -(-len(frequent) // 64))
        index = _invert(
            _csr(chosen), np.where(bit < 0, frequency, 0), np.zeros(0, np.float32 if binary else np.float64)
        )
        return partial(self._rows, bit, planes, index, np.asarray(self.tables["scale"][rows]))

    def _rows(self, bit: np.ndarray, planes: np.ndarray, index: Any, scale: np.ndarray, sources: np.ndarray) -> Any:
        rows = self.locate(sources)
        block = _csr(self.tables["vectors"][rows])
        out = np.empty((len(sources), len(scale)), np.float32)
        return _products(block, np.asarray(self.tables["scale"][rows]), bit, planes, index, scale, out)


def _csr(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.asarray(matrix.indptr), np.asarray(matrix.indices), np.asarray(matrix.data)


@compiled(inline="always")
def _cosine(dot: float, scale_a: float, scale_b: float) -> float:
    return min(dot * (scale_a * scale_b), 1.0)


@compiled()
def _cosines(matrix: Any, width: int, scale: np.ndarray, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
    starts, columns, values = matrix
    out = np.full(lists.shape, np.nan, np.float32)
    dense = np.zeros(width, np.float32)
    for i, a in enumerate(sources):
        if a < 0:
            continue
        for p in range(starts[a], starts[a + 1]):
            dense[columns[p]] = values[p]
        for j, b in enumerate(lists[i]):
            if b >= 0:
                dot = 0.0
                for p in range(uint64(starts[b]), uint64(starts[b + 1])):
                    dot += np.float64(dense[uint32(columns[p])]) * values[p]
                out[i, j] = _cosine(dot, scale[a], scale[b])
        for p in range(starts[a], starts[a + 1]):
            dense[columns[p]] = 0
    return out


@compiled()
def _planes(matrix: Any, bit: np.ndarray, count: int) -> np.ndarray:
    """Bits by tile of rows, plane and row."""
    starts, columns, _ = matrix
    planes = np.zeros(((len(starts) - 2) // _TILE + 1, count, _TILE), np.uint64)
    for row in range(len(starts) - 1):
        for p in range(starts[row], starts[row + 1]):
            b = bit[columns[p]]
            if b >= 0:
                planes[row // _TILE, b // 64, row % _TILE] |= uint64(1) << uint64(b % 64)
    return planes


@compiled()
def _invert(matrix: Any, sizes: np.ndarray, like: np.ndarray) -> Any:
    """The transpose of the columns whose size is not zero, with values of the type of ``like``."""
    starts, columns, values = matrix
    heads = np.zeros(len(sizes) + 1, np.int64)
    heads[1:] = np.cumsum(sizes)
    rows, entries, cursor = np.empty(heads[-1], np.uint32), np.empty(heads[-1], like.dtype), heads.copy()
    for row in range(len(starts) - 1):
        for p in range(starts[row], starts[row + 1]):
            column = columns[p]
            if sizes[column]:
                rows[cursor[column]], entries[cursor[column]] = row, values[p]
                cursor[column] += 1
    return heads, rows, entries


@compiled()
def _products(
    block: Any, scale: np.ndarray, bit: np.ndarray, planes: np.ndarray, index: Any, target_scale: np.ndarray, out: Any
) -> np.ndarray:
    starts, columns, values = block
    heads, rows, entries = index
    width = len(target_scale)
    own = _planes(block, bit, planes.shape[1])
    shared = np.empty(_TILE, np.uint64)
    for tile in range(len(planes)):
        for i in range(len(scale)):
            shared[:] = 0
            for plane in range(planes.shape[1]):
                mask, bits = own[i // _TILE, plane, i % _TILE], planes[tile, plane]
                if mask:
                    for j in range(_TILE):
                        shared[j] += popcount(mask & bits[j])
            part = out[i, tile * _TILE : (tile + 1) * _TILE]
            for j in range(len(part)):
                part[j] = np.int32(shared[j])
    dots = np.zeros(width, entries.dtype)
    for i in range(len(scale)):
        for p in range(starts[i], starts[i + 1]):
            value = values[p]
            for q in range(uint64(heads[columns[p]]), uint64(heads[columns[p] + 1])):
                dots[rows[q]] += value * entries[q]
        row = out[i]
        for j in range(width):
            row[j] = _cosine(np.float64(dots[j] + row[j]), scale[i], target_scale[j])
            dots[j] = 0
    return out
