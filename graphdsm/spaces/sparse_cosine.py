"""The cosine of sparse vectors."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy import uint32, uint64

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.instructions import popcount
from graphdsm.core.sparse_rows import as_scipy
from graphdsm.spaces.base import Rows, Space

_TILE = 128
_FREQUENT = 32
"""A column is frequent if one in so many rows has it."""


class SparseCosine(Space):
    """S(a, b) = the cosine of two rows of a CSR matrix. Ids are sorted; empty rows are left out."""

    kind = "sparse-cosine"

    def __init__(self, ids: np.ndarray, matrix: Any) -> None:
        known = np.diff(matrix.indptr) > 0
        matrix = matrix[known].astype(np.float32)
        matrix.sort_indices()
        squares = np.add.reduceat(matrix.data.astype(np.float64) ** 2, matrix.indptr[:-1])
        self._hold(ids[known], {"vectors": matrix, "scale": 1 / np.sqrt(squares)}, {})

    @cached_property
    def _matrix(self) -> Any:
        return as_scipy(self.tables["vectors"])

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        matrix = self.tables["vectors"]
        return _cosines(_csr(matrix), matrix.shape[1], np.asarray(self.tables["scale"]), sources, lists)

    def rows(self, targets: np.ndarray) -> Rows:
        """Frequent columns of a binary matrix are packed into bits, 64 at a time; the rest form an inverted index."""
        matrix, rows = self._matrix, self.locate(targets)
        binary = bool((matrix.data == 1).all())
        chosen = matrix if len(targets) == len(self.ids) else matrix[rows]
        frequency = np.bincount(chosen.indices, minlength=matrix.shape[1])
        frequent = np.flatnonzero(frequency > max(len(targets) / _FREQUENT, 8)) if binary else np.empty(0, np.int64)
        bit = np.full(matrix.shape[1], -1, np.int32)
        bit[frequent[np.argsort(-frequency[frequent], kind="stable")]] = np.arange(len(frequent))
        rare = chosen.astype(np.float32 if binary else np.float64, copy=True)
        rare.data[bit[rare.indices] >= 0] = 0
        rare.eliminate_zeros()
        heads, holders, entries = _csr(rare.tocsc())
        index = heads, holders.astype(np.uint32), entries
        return partial(self._rows, bit, _planes(chosen, bit, _TILE), index, np.asarray(self.tables["scale"][rows]))

    def _rows(self, bit: np.ndarray, planes: np.ndarray, index: Any, scale: np.ndarray, sources: np.ndarray) -> Any:
        rows = self.locate(sources)
        block, out = self._matrix[rows], np.empty((len(sources), len(scale)), np.float32)
        own = _planes(block, bit, 1).reshape(len(rows), planes.shape[1])
        _shared_bits(own, planes, np.empty(_TILE, np.uint64), out)
        dots = np.zeros(len(scale), index[2].dtype)
        _finish_rows(_csr(block), np.asarray(self.tables["scale"][rows]), index, scale, dots, out)
        return out


def _planes(matrix: Any, bit: np.ndarray, tile: int) -> np.ndarray:
    """The columns that have a bit, by tile of rows, plane of 64 columns and row. Planes come in fours."""
    planes = np.zeros((-(-matrix.shape[0] // tile), 4 * (bit.max(initial=-1) // 256 + 1), tile), np.uint64)
    _set_bits(np.asarray(matrix.indptr), np.asarray(matrix.indices), bit, planes)
    return planes


def _csr(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.asarray(matrix.indptr), np.asarray(matrix.indices), np.asarray(matrix.data)


@subroutine(inline="always")
def _cosine(dot: float, scale_a: float, scale_b: float) -> float:
    return min(dot * (scale_a * scale_b), 1.0)


@compiled(steps=lambda matrix, width, scale, sources, lists: 3 * lists.size * len(matrix[1]) // max(len(scale), 1))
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
def _set_bits(starts: np.ndarray, columns: np.ndarray, bit: np.ndarray, planes: np.ndarray) -> None:
    for row in range(len(starts) - 1):
        tile, place = row // planes.shape[2], row % planes.shape[2]
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            b = bit[uint32(columns[p])]
            if b >= 0:
                planes[tile, b // 64, place] |= uint64(1) << uint64(b % 64)


@compiled()
def _shared_bits(own: np.ndarray, planes: np.ndarray, shared: np.ndarray, out: np.ndarray) -> None:
    """How many of the frequent columns each source shares with each target."""
    for tile in range(len(planes)):
        bits = planes[tile]
        for i in range(len(own)):
            for j in range(_TILE):
                shared[j] = 0
            for k in range(0, own.shape[1], 4):
                a, b, c, d = own[i, k], own[i, k + 1], own[i, k + 2], own[i, k + 3]
                w, x, y, z = bits[k], bits[k + 1], bits[k + 2], bits[k + 3]
                for j in range(_TILE if a | b | c | d else 0):
                    shared[j] += popcount(a & w[j]) + popcount(b & x[j]) + popcount(c & y[j]) + popcount(d & z[j])
            part = out[i, tile * _TILE : (tile + 1) * _TILE]
            for j in range(len(part)):
                part[j] = np.int32(shared[j])


@compiled()
def _finish_rows(block: Any, scale: np.ndarray, index: Any, target_scale: np.ndarray, dots: Any, out: Any) -> None:
    """Add the products in the other columns, and turn the sums into cosines."""
    starts, columns, values = block
    heads, rows, entries = index
    for i in range(len(scale)):
        for p in range(starts[i], starts[i + 1]):
            value = values[p]
            for q in range(uint64(heads[columns[p]]), uint64(heads[columns[p] + 1])):
                dots[rows[q]] += value * entries[q]
        row, own = out[i], scale[i]
        for j in range(len(row)):
            row[j] = _cosine(np.float64(dots[j] + row[j]), own, target_scale[j])
            dots[j] = 0
