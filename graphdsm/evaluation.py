"""How well similarities agree with people's ratings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdsm.comparison import Comparison, Langs, pair_ids
from graphdsm.errors import InputError
from graphdsm.loaders import read_ratings

Ratings = str | os.PathLike[str] | Iterable[Sequence[Any]]
"""A file, or rows of two words and a score."""

RESAMPLES = 1000


@dataclass(frozen=True)
class Evaluation:
    """Correlations over the covered pairs, with 95% bootstrap intervals; None where the scores are all equal."""

    pairs: int
    covered: int
    pearson: float | None
    spearman: float | None
    pearson_interval: tuple[float, float] | None
    spearman_interval: tuple[float, float] | None
    missing: list[str]
    """Words of the ratings that are not in the network."""


def evaluate(comparison: Comparison, ratings: Ratings, langs: Langs = None) -> Evaluation:
    pairs, rated = rated_pairs(ratings)
    values = comparison.values(pairs, langs)
    ids = np.column_stack(pair_ids(comparison.store, pairs, langs))
    missing = sorted({pairs[row][side] for row, side in np.argwhere(ids < 0)})
    covered = ~np.isnan(values)
    check_coverage(int(covered.sum()), len(pairs), missing)
    return Evaluation(
        len(pairs), int(covered.sum()), **Bootstrap(rated[covered]).figures(values[covered]), missing=missing
    )


def rated_pairs(ratings: Ratings) -> tuple[list[tuple[str, str]], np.ndarray]:
    rows = read_ratings(ratings) if isinstance(ratings, str | os.PathLike) else list(ratings)
    try:
        return [(a, b) for a, b, _ in rows], np.asarray_chkfinite([score for _, _, score in rows], np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("Each rating must be two words and a finite number.") from error


def check_coverage(covered: int, pairs: int, missing: Sequence[str] = ()) -> None:
    if covered < 2:
        unknown = f" Unknown words include {', '.join(map(repr, missing[:5]))}." if missing else ""
        raise InputError(
            f"The network can score {covered} of the {pairs} rated pairs, too few for a correlation.{unknown} "
            "Check the language and the layer, or build with more text."
        )


class Bootstrap:
    """Resamples of rated pairs, as counts. Methods share them, so their differences are paired."""

    def __init__(self, rated: np.ndarray) -> None:
        size, random = len(rated), np.random.default_rng(0)
        draws = [np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_resamples(size))]
        self.counts = np.array([np.ones(size), *draws])
        """The first row is the sample itself."""
        self.rated, self.rated_ranks = rated - rated.mean(), self._ranks(rated)

    def pearson(self, values: np.ndarray) -> np.ndarray:
        return self._correlation(values - values.mean(), self.rated)

    def spearman(self, values: np.ndarray) -> np.ndarray:
        return self._correlation(self._ranks(values), self.rated_ranks)

    def figures(self, values: np.ndarray) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for name, found in (("pearson", self.pearson(values)), ("spearman", self.spearman(values))):
            defined = not np.isnan(found[0])
            figures[name] = float(found[0]) if defined else None
            figures[f"{name}_interval"] = interval(found) if defined else None
        return figures

    def _ranks(self, values: np.ndarray) -> np.ndarray:
        """Centred mean ranks within each resample."""
        _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
        ends = self.counts.take(np.argsort(values), axis=1).cumsum(axis=1).take(sizes.cumsum() - 1, axis=1)
        return (ends - (np.diff(ends, axis=1, prepend=0) + len(values)) / 2).take(group, axis=1)

    def _correlation(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        def mean(*factors: np.ndarray) -> np.ndarray:
            subscripts = ",".join("ij"[-factor.ndim :] for factor in factors)
            return np.einsum(f"ij,{subscripts}->i", self.counts, *factors) / self.counts.shape[1]

        mean_x, mean_y, square_x, square_y = mean(x), mean(y), mean(x, x), mean(y, y)
        spread = (square_x - mean_x**2) * (square_y - mean_y**2)
        spread = np.where(spread > 1e-12 * square_x * square_y, spread, np.nan)
        return np.clip((mean(x, y) - mean_x * mean_y) / np.sqrt(spread), -1, 1)


def interval(resampled: np.ndarray) -> tuple[float, float]:
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def _resamples(pairs: int) -> int:
    """Fewer for very long lists, whose intervals are narrow anyway."""
    return max(min(RESAMPLES, 10_000_000 // pairs), 100)
