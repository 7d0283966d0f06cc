"""How well similarities agree with people's ratings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphdsm.core.rows import rows_of
from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import Bootstrap
from graphdsm.evaluation.groups import by_property
from graphdsm.loaders import read_ratings
from graphdsm.similarity.pairs import Comparison, Langs, pair_ids

Ratings = str | os.PathLike[str] | Iterable[Sequence[Any]]
"""A file, or rows of two words and a score."""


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
    groups: list[dict[str, Any]] = field(default_factory=list)
    """The figures for each group of pairs, if they were split by a property."""


def evaluate(comparison: Comparison, ratings: Ratings, langs: Langs = None, by: str | None = None) -> Evaluation:
    pairs, rated = rated_pairs(ratings)
    values = comparison.values(pairs, langs)
    ids = np.column_stack(pair_ids(comparison.store, pairs, langs))
    missing = sorted({pairs[row][side] for row, side in np.argwhere(ids < 0)})
    covered = ~np.isnan(values)
    check_coverage(int(covered.sum()), len(pairs), missing)
    ids, values, rated = ids[covered], values[covered], rated[covered]
    groups = by_property(comparison, ids, values, rated, by) if by else []
    return Evaluation(len(pairs), len(values), **Bootstrap(rated).figures(values), missing=missing, groups=groups)


def rated_pairs(ratings: Ratings) -> tuple[list[tuple[str, str]], np.ndarray]:
    rows = read_ratings(ratings) if isinstance(ratings, str | os.PathLike) else rows_of(ratings)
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
