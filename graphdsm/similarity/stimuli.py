"""Scores for the user's own lists: a table of pairs, the matrix of a word list, and neighbours within a list."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.errors import InputError
from graphdsm.neighbors.search import top_n
from graphdsm.similarity.pairs import Comparison, Langs, pair_ids
from graphdsm.store.given_tables import as_words, columns_and_rows
from graphdsm.store.lookup import find_words, warn_of_unknown
from graphdsm.store.protocol import Store, read_space

LARGEST_MATRIX = 3000
_PAIR_COLUMNS = [("word1", "word2"), ("w1", "w2"), ("prime", "target"), ("cue", "target"), ("cue", "response")]


def scored_pairs(comparison: Comparison, table: Any, lang: Langs) -> list[dict[str, Any]]:
    """The table's rows in their order, each with its ``similarity`` and its ``unknown`` words."""
    columns, rows = columns_and_rows(table)
    first, second = _word_columns(comparison, columns, rows, lang)
    pairs = [[str(row[place] or "") for place in (first, second)] for row in rows]
    values, ids = comparison.values(pairs, lang), np.column_stack(pair_ids(comparison.store, pairs, lang))
    # A word of the network may still be unknown to the layer, and then has no score even with itself.
    doubted = np.unique(ids[np.isnan(values)[:, None] & (ids >= 0)])
    unscored = doubted[np.isnan(comparison.of_ids(doubted, doubted))] if len(doubted) else doubted
    known = (ids >= 0) & ~np.isin(ids, unscored)
    added = [_unused(name, columns) for name in ("similarity", "unknown")]
    scored = []
    for row, pair, value, found in zip(rows, pairs, values.tolist(), known.tolist()):
        unknown = ", ".join(word for word, is_known in zip(pair, found) if not is_known)
        scored.append(dict(zip([*columns, *added], [*row, _or_none(value), unknown])))
    return scored


def _word_columns(comparison: Comparison, columns: list[str], rows: list[list[Any]], lang: Langs) -> list[int]:
    """Those with the usual names, or else the two that have the most different words of the network."""
    names = ["".join(filter(str.isalnum, str(column).lower())) for column in columns]
    for pair in _PAIR_COLUMNS:
        if set(pair) <= set(names):
            return [names.index(name) for name in pair]
    if len(columns) < 2:
        raise InputError("A table of pairs needs two columns of words.")
    if len(columns) == 2:
        return [0, 1]
    known = []
    for cells in zip(*rows):
        words = [(cell, cell) for cell in set(cells) if isinstance(cell, str) and any(map(str.isalpha, cell))]
        known.append(int((np.maximum(*pair_ids(comparison.store, words, lang)) >= 0).sum()))
    if np.count_nonzero(known) < 2:
        raise InputError("No two columns have words of the network. Name the two to score word1 and word2.")
    chosen = sorted(np.argsort(-np.array(known), kind="stable")[:2].tolist())
    if np.count_nonzero(known) > 2:
        warnings.warn(
            f"Scored the columns {columns[chosen[0]]!r} and {columns[chosen[1]]!r}. "
            "To choose others, name them word1 and word2.",
            stacklevel=2,
        )
    return chosen


def _unused(name: str, columns: Sequence[str]) -> str:
    while name in columns:
        name = f"graphdsm_{name}"
    return name


def _or_none(value: float) -> float | None:
    return None if np.isnan(value) else value


def score_matrix(comparison: Comparison, given: Any, lang: Langs) -> list[dict[str, Any]]:
    """A row for each word, with its score with each; None for an unknown word."""
    words = list(dict.fromkeys(as_words(given)))
    if not 0 < len(words) <= LARGEST_MATRIX:
        raise InputError(
            f"A matrix takes 1 to {LARGEST_MATRIX:,} words, not {len(words):,}. For more, see net.vectors."
        )
    a, b = pair_ids(comparison.store, [(word, word) for word in words], lang)
    warn_of_unknown(words, np.maximum(a, b))
    a, b = np.repeat(a, len(words)), np.tile(b, len(words))
    known, values = (a >= 0) & (b >= 0), np.full(len(a), np.nan)
    values[known] = comparison.of_ids(a[known], b[known])
    corner = _unused("word", words)
    rows = zip(words, values.reshape(len(words), -1).tolist())
    return [{corner: word} | dict(zip(words, map(_or_none, scores))) for word, scores in rows]


def neighbors_among(store: Store, layer: str, ids: np.ndarray, given: Any, n: int, lang: str | None) -> Edges:
    """The nodes' best neighbours in a word list, from their whole rows of scores."""
    words = as_words(given)
    targets = find_words(store, words, lang)
    warn_of_unknown(words, targets)
    targets = targets[targets >= 0]
    return top_n(read_space(store, layer, np.union1d(ids, targets)), n, ids, targets)
