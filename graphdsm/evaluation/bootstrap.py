"""Correlations with ratings, and their intervals from resamples of the pairs."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled

RESAMPLES = 1000


class Bootstrap:
    """Resamples of rated pairs. Methods share them, so their differences are paired.

    Each correlation comes as an array: first on the sample itself, then on each resample.
    """

    def __init__(self, rated: np.ndarray) -> None:
        size, random = len(rated), np.random.default_rng(0)
        draws = [np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_resamples(size))]
        self.counts = np.ascontiguousarray(np.array([np.ones(size), *draws]).T)
        self.rated, self.rated_ranks = rated - rated.mean(), np.zeros(self.counts.shape)
        self.rated_squares = _rank_sums(self.counts, rated, np.argsort(rated), self.rated_ranks, True)[0]

    def pearson(self, values: np.ndarray) -> np.ndarray:
        x, y = values - values.mean(), self.rated
        mean_x, mean_y, xx, yy, xy = np.array([x, y, x * x, y * y, x * y]) @ self.counts / len(x)
        spread = (xx - mean_x**2) * (yy - mean_y**2)
        return _correlation(xy - mean_x * mean_y, np.where(spread > 1e-12 * xx * yy, spread, 0))

    def spearman(self, values: np.ndarray) -> np.ndarray:
        squares, products = _rank_sums(self.counts, values, np.argsort(values), self.rated_ranks, False)
        return _correlation(products, squares * self.rated_squares)

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        return estimate("pearson", self.pearson(values)) | estimate("spearman", self.spearman(values))


def _correlation(covariance: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.clip(covariance / np.sqrt(np.where(spread > 0, spread, np.nan)), -1, 1)


@compiled()
def _rank_sums(counts: np.ndarray, values: np.ndarray, order: np.ndarray, others: np.ndarray, keep: bool) -> Any:
    """In each resample, the sums of centred mean ranks times themselves and times ``others``, which ``keep`` sets."""
    below, tied, squares, products = np.zeros((4, counts.shape[1]))
    start = 0
    for end in range(1, len(order) + 1):
        tied += counts[order[end - 1]]
        if end < len(order) and values[order[end]] == values[order[start]]:
            continue
        for pair in order[start:end]:
            for j in range(len(tied)):
                rank = below[j] + (tied[j] - len(order)) / 2
                if keep:
                    others[pair, j] = rank
                squares[j] += counts[pair, j] * rank * rank
                products[j] += counts[pair, j] * rank * others[pair, j]
        below += tied
        tied[:], start = 0, end
    return squares, products


def estimate(name: str, resampled: np.ndarray) -> dict[str, Any]:
    """A figure on the sample itself, and its 95% interval over the resamples; both None if it is undefined."""
    if np.isnan(resampled[0]):
        return {name: None, f"{name}_interval": None}
    low, high = np.percentile(resampled[~np.isnan(resampled)], [2.5, 97.5])
    return {name: float(resampled[0]), f"{name}_interval": (float(low), float(high))}


def _resamples(pairs: int) -> int:
    """Fewer for very long lists, whose intervals are narrow anyway."""
    return max(min(RESAMPLES, 10_000_000 // pairs), 100)
