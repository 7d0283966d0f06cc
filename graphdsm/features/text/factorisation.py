"""Positive PMI and the leading eigenvectors of large sparse matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import uint32, uint64
from scipy.linalg import solve_triangular
from scipy.linalg.blas import strmm

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.simd import PRODUCT_STEP, sparse_product


def to_ppmi(counts: Any, rows: np.ndarray | None = None) -> Any:
    """Turn float32 counts into max(0, log P(w, c) / (P(w) P(c))), in place.

    ``rows`` first weighs each word of a square matrix, both as a row and as a column.
    """
    by_row, by_column = (np.ones(size) if rows is None else rows.astype(np.float64) for size in counts.shape)
    # A word's own weight cancels out of its PMI, so each margin carries only the other side's.
    row_sums, column_sums = margins(counts, by_row, by_column)
    _positive_pmi(counts.indptr, counts.indices, counts.data, (row_sums * by_row).sum(), row_sums, column_sums)
    counts.eliminate_zeros()
    return counts


def margins(counts: Any, by_row: np.ndarray, by_column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of the rows and of the columns, weighted by the other side, in double precision."""
    row_sums, column_sums = np.zeros(len(by_row)), np.zeros(len(by_column))
    _add_margins(counts.indptr, counts.indices, counts.data, by_row, by_column, row_sums, column_sums)
    return row_sums, column_sums


@compiled()
def _add_margins(
    starts: Any, columns: Any, values: Any, by_row: Any, by_column: Any, row_sums: Any, column_sums: Any
) -> None:
    for row in range(len(by_row)):
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            row_sums[row] += values[p] * by_column[uint32(columns[p])]
            column_sums[uint32(columns[p])] += values[p] * by_row[row]


@compiled()
def _positive_pmi(starts: Any, columns: Any, values: Any, total: float, row_sums: Any, column_sums: Any) -> None:
    for row in range(len(row_sums)):
        for p in range(uint64(starts[row]), uint64(starts[row + 1])):
            ratio = values[p] * total / (row_sums[row] * column_sums[uint32(columns[p])])
            values[p] = np.log(np.float32(ratio)) if ratio > 1 else 0


def eigenpairs(matrix: Any, rank: int, keys: np.ndarray, passes: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The largest positive eigenvalues of a symmetric matrix, and their vectors as columns.

    A large matrix takes seeded subspace iteration (Halko et al. 2011), shifted to favour positive eigenvalues. Its
    random start is dealt to the rows in the order of their ``keys``, so that their own order changes nothing.
    """
    width = -(-(rank + rank // 9) // PRODUCT_STEP) * PRODUCT_STEP
    if matrix.shape[0] <= 3 * width:
        return _largest(matrix.toarray(), rank)
    basis = np.empty((matrix.shape[0], width), np.float32)
    basis[np.argsort(keys, kind="stable")] = np.random.default_rng(0).standard_normal(basis.shape, np.float32)
    image = sparse_product(matrix, basis)
    for remaining in progress(range(passes - 2, -1, -1), "Factorising"):
        basis = _orthonormal(image)
        image = sparse_product(matrix, basis)
        if remaining:
            basis *= np.float32(0.2) * np.sqrt(np.einsum("ij,ij->j", image, image).min())
            image += basis
    values, rotation = _largest(basis.T @ image, rank)
    return values, image @ (rotation / values)


def _largest(matrix: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix.astype(np.float64))
    kept = np.flatnonzero(values > 1e-5 * values.max(initial=0))[::-1][:rank]
    return values[kept].astype(np.float32), vectors[:, kept].astype(np.float32)


def _orthonormal(matrix: np.ndarray) -> np.ndarray:
    """Cholesky QR, in place. The small ridge lets it through where the matrix has a lower rank than its width."""
    gram = (matrix.T @ matrix).astype(np.float64)
    ridge = np.diag(1e-5 * gram.diagonal() + 1e-30)
    while np.linalg.eigvalsh(gram + ridge)[0] <= 0:
        ridge *= 10
    inverse = solve_triangular(np.linalg.cholesky(gram + ridge), np.eye(len(gram)), lower=True)
    # A triangular product is half the work of a full one, and needs no second matrix.
    return strmm(1, inverse.astype(np.float32), matrix.T, lower=True, overwrite_b=True).T
