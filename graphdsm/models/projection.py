"""Principal axes, partly whitened."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from graphdsm.core.bundle import Bundle

EXACT_WIDTH = 1024


class Projection(NamedTuple):
    """Takes a row ``x`` to ``x @ axes - offset``."""

    axes: np.ndarray
    offset: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        projected = rows @ self.axes
        projected -= self.offset
        return projected

    def to_bundle(self, name: str) -> Bundle:
        """The arrays, under keys that start with ``name``."""
        return {f"{name}_axes": self.axes, f"{name}_offset": self.offset}

    @classmethod
    def from_bundle(cls, bundle: Bundle, name: str) -> Projection:
        return cls(axes=np.array(bundle[f"{name}_axes"]), offset=np.array(bundle[f"{name}_offset"]))


def centre_of(rows: np.ndarray) -> np.ndarray:
    """The mean, as if there were one more row of zeros: so a lone row, or the sum of all, survives centring."""
    return (rows.sum(axis=0, dtype=np.float64) / (len(rows) + 1)).astype(np.float32)


def fit_projection(rows: np.ndarray, size: int, whitening: float) -> Projection:
    """The at most ``size`` principal axes, scaled so that the projected rows have a mean square length of 1.

    Each axis is divided by its standard deviation to the power ``whitening``. The deviations are first drawn
    towards their mean, the more so the fewer the rows: whitening a few rows would make them all equally far apart.
    """
    centre = centre_of(rows)
    variances, axes = _principal_axes(rows - centre, size)
    kept = np.flatnonzero(variances > 1e-6 * variances[0])[:size]
    if not len(kept):
        return Projection(np.zeros((rows.shape[1], 1), np.float32), np.zeros(1, np.float32))
    variances, axes = variances[kept], axes[:, kept]
    scales = (variances + variances.mean() * size / len(rows)) ** (-whitening / 2)
    axes = np.ascontiguousarray(axes * scales / np.sqrt(variances @ scales**2 / len(rows)), np.float32)
    return Projection(axes, centre @ axes)


def _principal_axes(centred: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squares, largest first, and their axes as columns. Those of long rows are estimated."""
    if centred.shape[1] <= EXACT_WIDTH:
        squares, axes = np.linalg.eigh(centred.T @ centred)
        return squares[::-1], axes[:, ::-1]
    _, lengths, axes = randomized_svd(
        centred, min(size, len(centred)), n_iter=1, power_iteration_normalizer="LU", transpose=False, random_state=0
    )
    return lengths**2, axes.T
