"""Positive PMI and the truncated SVD of large sparse matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import njit, uint64
from scipy.linalg import solve_triangular

from graphdsm.progress import progress
from graphdsm.simd import WIDTH, add_product, aligned, load, store
from graphdsm.workers import LOCAL


def ppmi(counts: Any, smoothing: float = 0.75, shift: float = 0.0) -> Any:
    """max(0, log P(c | w) / P(c) - shift), with P(c) from the columns' sums to the power ``smoothing``."""
    contexts = np.asarray(counts.sum(axis=0), np.float64) ** smoothing
    matrix = counts.astype(np.float32)
    matrix.data /= np.repeat(counts.sum(axis=1).astype(np.float32), np.diff(counts.indptr))
    matrix.data /= (contexts * np.exp(shift) / (contexts.sum() or 1)).astype(np.float32)[counts.indices]
    np.log(np.maximum(matrix.data, 1, out=matrix.data), out=matrix.data)
    matrix.eliminate_zeros()
    return matrix


def truncated_svd(matrix: Any, rank: int, passes: int = 3) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, s and V of the largest singular values, by seeded subspace iteration (Halko et al. 2011)."""
    width = -(-(rank + rank // 8) // WIDTH) * WIDTH
    if min(matrix.shape) <= 2 * width:
        return _largest_triples(matrix.toarray(), rank)
    transposed = matrix.T.tocsr()
    right = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in progress(range(passes), "Factorising"):
        left = _orthonormal(product(matrix, right))
        right = product(transposed, left)
    v, s, rotation = _largest_triples(right, rank)
    return left @ rotation, s, v


def _largest_triples(matrix: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The SVD of a dense matrix with one short side, from that side's Gram matrix."""
    if matrix.shape[0] < matrix.shape[1]:
        return _largest_triples(matrix.T, rank)[::-1]
    squares, v = np.linalg.eigh(_gram(matrix))
    kept = np.flatnonzero(squares > 1e-6 * squares.max(initial=0))[::-1][:rank]
    s, v = np.sqrt(squares[kept]).astype(np.float32), v[:, kept].astype(np.float32)
    return matrix @ (v / s), s, v


def _orthonormal(matrix: np.ndarray) -> np.ndarray:
    """Cholesky QR. The small ridge lets it through where the matrix has a lower rank than its width."""
    gram = _gram(matrix)
    ridge = np.diag(1e-5 * gram.diagonal() + 1e-30)
    while np.linalg.eigvalsh(gram + ridge)[0] <= 0:
        ridge *= 10
    inverse = solve_triangular(np.linalg.cholesky(gram + ridge), np.eye(len(gram)), lower=True)
    return matrix @ inverse.T.astype(np.float32)


def _gram(matrix: np.ndarray) -> np.ndarray:
    return (matrix.T @ matrix).astype(np.float64)


def product(matrix: Any, dense: np.ndarray) -> np.ndarray:
    """``matrix @ dense``, in panels of columns narrow enough to stay in the cache. Their width divides ``dense``'s."""
    out = np.empty((matrix.shape[0], dense.shape[1]), np.float32)

    def fill(start: int) -> None:
        panel = aligned((len(dense), WIDTH), np.float32)
        panel[:] = dense[:, start : start + WIDTH]
        _panel_product(matrix.indptr, matrix.indices, matrix.data, panel, out, start)

    list(LOCAL.map(fill, range(0, dense.shape[1], WIDTH)))
    return out


@njit(cache=True, nogil=True)
def _panel_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray, out: np.ndarray, start: int
) -> None:
    zeros = np.zeros(WIDTH, np.float32)
    for row in range(len(out)):
        sums = load(zeros, 0)
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            sums = add_product(sums, values[p], load(panel, columns[p] * WIDTH))
        store(out, row * out.shape[1] + start, sums)
