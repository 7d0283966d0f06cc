"""A sparse matrix as its three arrays. scipy takes longer to import than a question about two words takes in all."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class SparseRows:
    """The arrays of a ``scipy.sparse.csr_array``, under the same names. Kernels trust them, so they are checked."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        starts, (height, width) = self.indptr, self.shape
        if starts.shape != (height + 1,) or not self.data.shape == self.indices.shape == (starts[-1],):
            raise ValueError("the arrays of a sparse matrix differ in length")
        if starts.dtype.kind != "i" or starts[0] or (starts[1:] < starts[:-1]).any():
            raise ValueError("the rows of a sparse matrix are out of order")
        if self.indices.dtype.kind != "i" or self.indices.min(initial=0) < 0 or self.indices.max(initial=-1) >= width:
            raise ValueError("a sparse matrix has an entry outside its columns")


def as_scipy(matrix: Any) -> Any:
    """A ``csr_array`` over the same arrays, from one or from ``SparseRows``."""
    from scipy.sparse import csr_array

    return csr_array((matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_shares(matrix: Any) -> Any:
    """A ``csr_array`` with each row scaled to a sum of 1, unless it is empty."""
    from scipy.sparse import csr_array, diags_array

    totals = matrix.sum(axis=1)
    return csr_array(diags_array(1 / np.where(totals > 0, totals, 1)) @ matrix)
