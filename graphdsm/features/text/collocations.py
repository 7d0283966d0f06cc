"""Find a corpus's phrases, such as "new york" and "ice cream"."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from graphdsm._runtime.workers import LOCAL
from graphdsm.features.text.corpus import Corpus, Part, renumbered
from graphdsm.features.text.lookup import looked_up

LEAST_NPMI = 0.55
"""Normalised PMI (Bouma 2009) is 0 for words that meet by chance, and 1 for words that never part."""
LEAST_SETTINGS = 10
"""A phrase stands between so many different pairs of words. One that does not is part of a formula."""
BOUND = 0.7
"""A pair that has one word beside it this often is part of a longer phrase, as "rio de" is."""


def find_phrases(
    corpus: Corpus, forms: np.ndarray, counts: np.ndarray, content: np.ndarray, min_count: int
) -> list[tuple[int, ...]]:
    """Runs of two or three forms that act as one word.

    ``forms`` gives the form of each of the corpus's words. ``counts`` and ``content``, which says whether it may be
    part of a phrase, are by form.
    """
    min_count = max(min_count, LEAST_SETTINGS)
    # The two places at the end are those of BREAK and STOP.
    eligible = np.append(content & (counts >= min_count), [False, False])
    pairs = _over_parts(corpus, partial(_pair_counts, forms, eligible))
    pairs = pairs.group_by("pair").agg(pl.col("count").sum()).filter(pl.col("count") >= min_count)
    first, second = np.divmod(pairs["pair"].to_numpy(), len(eligible))
    share, shares = pairs["count"].to_numpy() / counts.sum(), counts / counts.sum()
    npmi = np.log(share / (shares[first] * shares[second])) / -np.log(share)
    candidates = pairs["pair"].filter((npmi >= LEAST_NPMI) & (first != second))
    settings = _over_parts(corpus, partial(_settings, forms, eligible, candidates))
    phrases = set()
    for pair, before, after in _varied(settings).iter_rows():
        words = divmod(pair, len(eligible))
        if before is not None and eligible[before]:
            phrases.add((before, *words))
        elif after is not None and eligible[after]:
            phrases.add((*words, after))
        else:
            phrases.add(words)
    return sorted(phrases)


def _over_parts(corpus: Corpus, table: Callable[[Part], pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(LOCAL.map(table, corpus.parts))


def _pairs(text: np.ndarray, eligible: np.ndarray) -> tuple[np.ndarray, pl.Series]:
    """Where two eligible forms meet, and each such pair as one number."""
    allowed = looked_up(eligible, text)
    places = np.flatnonzero(allowed[:-1] & allowed[1:])
    return places, pl.Series("pair", text[places].astype(np.int64) * len(eligible) + text[places + 1])


def _pair_counts(forms: np.ndarray, eligible: np.ndarray, part: Part) -> pl.DataFrame:
    return _pairs(renumbered(part.ids(), forms), eligible)[1].value_counts()


def _settings(forms: np.ndarray, eligible: np.ndarray, candidates: pl.Series, part: Part) -> pl.DataFrame:
    """Each occurrence of a candidate, with the forms before and after it."""
    text = renumbered(part.ids(), forms)
    places, pairs = _pairs(text, eligible)
    chosen = pairs.is_in(candidates.implode())
    places = places[chosen.to_numpy()]
    # The text ends with STOP, which so also comes before its first word.
    return pl.DataFrame({"pair": pairs.filter(chosen), "before": text[places - 1], "after": text[places + 2]})


def _varied(settings: pl.DataFrame) -> pl.DataFrame:
    """The pairs that have enough settings, with the form that is bound to each on either side, or null."""

    def bound(side: str) -> pl.Expr:
        commonest = pl.col(side).mode().first()
        return pl.when((pl.col(side) == commonest).mean() >= BOUND).then(commonest).alias(side)

    variety = pl.struct("before", "after").n_unique().alias("variety")
    found = settings.group_by("pair").agg(bound("before"), bound("after"), variety)
    return found.filter(pl.col("variety") >= LEAST_SETTINGS).drop("variety")
