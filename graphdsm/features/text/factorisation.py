"""Positive PMI and the leading eigenvectors of large sparse matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import uint32, uint64
from scipy.linalg import solve_triangular

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.simd import LANES, add_product, aligned, load, store
from graphdsm._runtime.workers import LOCAL

_PANEL = 2 * LANES


def to_ppmi(counts: Any, rows: np.ndarray | None = None) -> Any:
    """Turn float32 counts into max(0, log P(w, c) / (P(w) P(c))), in place.

    ``rows`` first weighs each word of a square matrix, both as a row and as a column.
    """
    by_row, by_column = (np.ones(size) if rows is None else rows for size in counts.shape)
    _ppmi(counts.indptr, counts.indices, counts.data, by_row.astype(np.float64), by_column.astype(np.float64))
    counts.eliminate_zeros()
    return counts


@compiled()
def _ppmi(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, by_row: Any, by_column: Any) -> None:
    # A word's own weight cancels out of its PMI, so each margin carries only the other side's.
    row_sums, column_sums = np.zeros(len(by_row)), np.zeros(len(by_column))
    for row in range(len(by_row)):
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            row_sums[row] += values[p] * by_column[uint32(columns[p])]
            column_sums[uint32(columns[p])] += values[p] * by_row[row]
    total = (row_sums * by_row).sum()
    for row in range(len(by_row)):
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            ratio = np.float32(values[p] * total / (row_sums[row] * column_sums[uint32(columns[p])]))
            values[p] = np.log(max(ratio, np.float32(1)))


def eigenpairs(matrix: Any, rank: int, passes: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The largest positive eigenvalues of a symmetric matrix, and their vectors as columns.

    A large matrix takes seeded subspace iteration (Halko et al. 2011), shifted to favour positive eigenvalues.
    """
    width = -(-(rank + rank // 9) // 64) * 64
    if matrix.shape[0] <= 3 * width:
        return _largest(matrix.toarray(), rank)
    image = product(matrix, np.random.default_rng(0).standard_normal((matrix.shape[0], width), np.float32))
    for remaining in progress(range(passes - 2, -1, -1), "Factorising"):
        basis = _orthonormal(image)
        image = product(matrix, basis)
        if remaining:
            image += np.float32(0.2) * np.sqrt(np.einsum("ij,ij->j", image, image).min()) * basis
    values, rotation = _largest(basis.T @ image, rank)
    return values, image @ (rotation / values)


def _largest(matrix: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix.astype(np.float64))
    kept = np.flatnonzero(values > 1e-5 * values.max(initial=0))[::-1][:rank]
    return values[kept].astype(np.float32), vectors[:, kept].astype(np.float32)


def _orthonormal(matrix: np.ndarray) -> np.ndarray:
    """Cholesky QR. The small ridge lets it through where the matrix has a lower rank than its width."""
    gram = (matrix.T @ matrix).astype(np.float64)
    ridge = np.diag(1e-5 * gram.diagonal() + 1e-30)
    while np.linalg.eigvalsh(gram + ridge)[0] <= 0:
        ridge *= 10
    inverse = solve_triangular(np.linalg.cholesky(gram + ridge), np.eye(len(gram)), lower=True)
    return matrix @ inverse.T.astype(np.float32)


def product(matrix: Any, dense: np.ndarray) -> np.ndarray:
    """``matrix @ dense``, in panels of columns narrow enough to stay in the cache. Their width divides ``dense``'s."""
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
