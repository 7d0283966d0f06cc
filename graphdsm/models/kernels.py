"""Kernels, and explicit features whose dot products equal them."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.linalg import lapack, solve_triangular

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.workers import LOCAL
from graphdsm.errors import InputError
from graphdsm.models.base import Matrix, as_rows
from graphdsm.models.saving import Model, SavedForm

KERNELS = ("linear", "rbf", "chi2", "intersection")
WITH_WIDTH = ("rbf", "chi2")
_BLOCK = 512
_FEWEST_BINS = 10


@compiled(fastmath=True, error_model="numpy")
def _compare_histograms(a: np.ndarray, columns: np.ndarray, chi2: bool) -> np.ndarray:
    """Sums over bins of min(a, b), or of (a - b)^2 / (a + b), for each row of ``a`` and each of ``columns``."""
    out = np.zeros((a.shape[0], columns.shape[1]), np.float32)
    tiny = np.float32(1e-20)
    for i in range(a.shape[0]):
        row = out[i]
        for k in range(a.shape[1]):
            x, y = a[i, k], columns[k]
            if chi2:
                for j in range(len(y)):
                    row[j] += (x - y[j]) * (x - y[j]) / (x + y[j] + tiny)
            elif x > 0:
                for j in range(len(y)):
                    row[j] += min(x, y[j])
    return out


def compare(a: np.ndarray, b: np.ndarray, kernel: str) -> np.ndarray:
    """The linear or intersection kernel itself; for the two others, the distance d in exp(-gamma d).

    The chi-squared and intersection kernels compare histograms, so they first scale each row to sum to 1.
    """
    if kernel not in KERNELS:
        raise InputError(f"There is no kernel {kernel!r}. Choose one of {', '.join(KERNELS)}.")
    if kernel == "linear":
        return a @ b.T
    if kernel == "rbf":
        centre = b.mean(axis=0)
        a, b = a - centre, b - centre
        return np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * (a @ b.T), 0)
    if min(a.min(initial=0), b.min()) < 0:
        raise InputError(f"The {kernel} kernel is for histograms, but some features are negative. Use rbf or linear.")
    a, b = (rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-20) for rows in (a, b))
    columns = np.ascontiguousarray(b.T)
    blocks = np.array_split(np.ascontiguousarray(a), len(a) // _BLOCK + 1)
    return np.vstack(list(LOCAL.map(lambda block: _compare_histograms(block, columns, kernel == "chi2"), blocks)))


def choose_kernel(kernel: str, rows: np.ndarray) -> str:
    """Resolve "auto": chi-squared for counts, and for rows that sum to 1 as topic mixtures do; otherwise RBF."""
    if kernel != "auto":
        return kernel
    are_shares = np.isclose(np.median(rows.sum(axis=1)), 1, atol=0.01)
    are_counts = rows.shape[1] >= _FEWEST_BINS and not (rows % 1).any()
    return "chi2" if rows.min() >= 0 and (are_shares or are_counts) else "rbf"


class KernelMap(Model):
    """Centred features of total variance 1 whose dot products are a kernel's, from a pivoted Cholesky factor.

    Up to ``max_exact`` rows the map is exact, to within ``tol`` of the variance. Beyond that it is Nystroem's
    approximation from ``n_landmarks`` rows. ``gamma`` is in units of one over the mean distance between rows.
    """

    saved_form = SavedForm(
        "KernelMap",
        settings=["kernel", "gamma", "max_exact", "n_landmarks", "tol", "random_state"],
        fitted=["kernel_", "origin_", "gamma_", "landmarks_", "factor_", "mean_"],
    )

    def __init__(
        self,
        kernel: str = "auto",
        gamma: float = 1.0,
        max_exact: int = 3000,
        n_landmarks: int = 1024,
        tol: float = 1e-4,
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.max_exact = max_exact
        self.n_landmarks = n_landmarks
        self.tol = tol
        self.random_state = random_state

    def fit_transform(self, rows: Matrix, y: Any = None) -> np.ndarray:
        """Fit the map and return the features of the same rows."""
        rows = as_rows(rows)
        self.kernel_ = choose_kernel(self.kernel, rows)
        self.origin_ = rows.mean(axis=0) if self.kernel_ == "linear" else np.zeros(rows.shape[1], np.float32)
        exact = len(rows) <= self.max_exact
        order = np.random.default_rng(self.random_state).permutation(len(rows))
        landmarks = (rows if exact else rows[order[: self.n_landmarks]]) - self.origin_
        compared = compare(landmarks, landmarks, self.kernel_)
        self.gamma_ = self.gamma / max(float(compared.mean()), 1e-20)
        gram = self._kernel_values(compared)
        variance = float(gram.diagonal().mean() - gram.mean())
        if variance <= 1e-6 * gram.diagonal().mean():
            raise InputError("All the texts, or all the pictures, have the same features. Give items that differ.")
        factor, pivots, rank, _ = lapack.spstrf(gram.T, tol=self.tol * variance, lower=1, overwrite_a=1)
        factor = np.tril(factor[:, :rank])
        self.landmarks_ = landmarks[pivots[:rank] - 1]
        self.factor_ = factor[:rank] * np.float32(variance**0.5)
        features = factor[np.argsort(pivots)] / np.float32(variance**0.5) if exact else self._uncentred(rows)
        self.mean_ = features.mean(axis=0)
        features -= self.mean_
        return features

    def transform(self, rows: Matrix) -> np.ndarray:
        """The features of any rows."""
        return self._uncentred(as_rows(rows)) - self.mean_

    def _kernel_values(self, compared: np.ndarray) -> np.ndarray:
        return np.exp(np.float32(-self.gamma_) * compared) if self.kernel_ in WITH_WIDTH else compared

    def _uncentred(self, rows: np.ndarray) -> np.ndarray:
        if rows.shape[1] != len(self.origin_):
            raise InputError(f"These features have {rows.shape[1]} columns; the model learnt from {len(self.origin_)}.")
        features = np.empty((len(rows), len(self.factor_)), np.float32)
        for start in range(0, len(rows), 8 * _BLOCK):
            part = slice(start, start + 8 * _BLOCK)
            kernel = self._kernel_values(compare(rows[part] - self.origin_, self.landmarks_, self.kernel_))
            features[part] = solve_triangular(self.factor_, kernel.T, lower=True, check_finite=False).T
        return features
