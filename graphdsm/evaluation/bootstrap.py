"""Correlations with ratings, and their intervals from resamples of the pairs."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled, subroutine

RESAMPLES = 1000


class Bootstrap:
    """Resamples of rated pairs. Methods share them, so their differences are paired.

    Each correlation comes as an array: first on the sample itself, then on each resample.
    """

    def __init__(self, rated: np.ndarray) -> None:
        size, random = len(rated), np.random.default_rng(0)
        draws = [np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_resamples(size))]
        self.counts = np.ascontiguousarray(np.array([np.ones(size), *draws], np.int16).T)
        """How often each resample has each pair, with a row for each pair."""
        self._rated, self._rated_ranks = rated - rated.mean(), np.zeros(self.counts.shape, np.int32)
        self._rated_moments = _moments(self.counts, self._rated, self._rated)[:2]
        self._rated_squares = _rank_sums(self.counts, rated, np.argsort(rated), self._rated_ranks, True)[0]

    def pearson(self, values: np.ndarray) -> np.ndarray:
        mean_x, xx, xy = _moments(self.counts, values - values.mean(), self._rated)
        mean_y, yy = self._rated_moments
        spread = (xx - mean_x**2) * (yy - mean_y**2)
        return _correlation(xy - mean_x * mean_y, np.where(spread > 1e-12 * xx * yy, spread, 0))

    def spearman(self, values: np.ndarray) -> np.ndarray:
        squares, products = _rank_sums(self.counts, values, np.argsort(values), self._rated_ranks, False)
        return _correlation(products, squares * self._rated_squares)

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        return estimate("pearson", self.pearson(values)) | estimate("spearman", self.spearman(values))


def _correlation(covariance: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.clip(covariance / np.sqrt(np.where(spread > 0, spread, np.nan)), -1, 1)


@compiled()
def _moments(counts: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """In each resample, the means of x, of x x and of x y."""
    sums = np.zeros((3, counts.shape[1]))
    for pair in range(len(x)):
        first, square, product = x[pair], x[pair] * x[pair], x[pair] * y[pair]
        for j in range(counts.shape[1]):
            count = np.float64(counts[pair, j])
            sums[0, j] += count * first
            sums[1, j] += count * square
            sums[2, j] += count * product
    return sums / len(x)


@compiled()
def _rank_sums(counts: np.ndarray, values: np.ndarray, order: np.ndarray, others: np.ndarray, keep: bool) -> Any:
    """In each resample, the sums of the pairs' ranks times themselves and times ``others``, which ``keep`` sets.

    Here a rank is the number of smaller values less that of larger ones: twice the centred mean rank.
    """
    resamples = counts.shape[1]
    ranks, squares, products = np.full(resamples, -len(order), np.int32), np.zeros(resamples), np.zeros(resamples)
    start = 0
    for end in range(1, len(order) + 1):
        if end < len(order) and values[order[end]] == values[order[start]]:
            continue
        tied = order[start:end]
        _add_counts(ranks, counts, tied)  # They are no longer among the larger ones.
        for pair in tied:
            for j in range(resamples if keep else 0):
                others[pair, j] = ranks[j]
            for j in range(resamples):
                weighted = np.float64(counts[pair, j]) * ranks[j]
                squares[j] += weighted * ranks[j]
                products[j] += weighted * others[pair, j]
        _add_counts(ranks, counts, tied)  # They are now among the smaller ones.
        start = end
    return squares, products


@subroutine()
def _add_counts(totals: np.ndarray, counts: np.ndarray, pairs: np.ndarray) -> None:
    for pair in pairs:
        for j in range(len(totals)):
            totals[j] += counts[pair, j]


def estimate(name: str, resampled: np.ndarray) -> dict[str, Any]:
    """A figure on the sample itself, and its 95% interval over the resamples; both None if it is undefined."""
    if np.isnan(resampled[0]):
        return {name: None, f"{name}_interval": None}
    low, high = np.percentile(resampled[~np.isnan(resampled)], [2.5, 97.5])
    return {name: float(resampled[0]), f"{name}_interval": (float(low), float(high))}


def _resamples(pairs: int) -> int:
    """Fewer for very long lists, whose intervals are narrow anyway."""
    return max(min(RESAMPLES, 10_000_000 // pairs), 100)
