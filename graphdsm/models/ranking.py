"""Measures of retrieval: MAP over the full ranking, MRR, and recall at k."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np


def ranking_measures(
    queries: np.ndarray,
    items: np.ndarray,
    query_classes: np.ndarray,
    item_classes: np.ndarray,
    at: Sequence[int] = (1, 5, 10),
) -> dict[str, float]:
    """Rank all items for each query by dot product. An item is relevant to the queries of its class.

    Recall at k is the share of queries with a relevant item among the first k. Queries with no relevant item are
    left out, and ties are in a seeded random order.

    >>> ranking_measures(np.array([[1.0]]), np.array([[3.0], [2.0], [1.0]]), [7], [0, 7, 0], at=[1, 2])
    {'map': 0.5, 'mrr': 0.5, 'recall@1': 0.0, 'recall@2': 1.0}
    """
    order = np.random.default_rng(0).permutation(len(items))
    items, item_classes, query_classes = items[order], np.asarray(item_classes)[order], np.asarray(query_classes)
    answerable = np.flatnonzero(np.isin(query_classes, item_classes))
    precisions, firsts = [], []
    for block in np.array_split(answerable, min(len(answerable) * len(items) // 2**22 + 1, len(answerable))):
        relevant = item_classes[np.argsort(-(queries[block] @ items.T))] == query_classes[block, None]
        found = relevant.cumsum(axis=1)
        precisions.append((found * relevant) @ (1 / np.arange(1, len(items) + 1)) / found[:, -1])
        firsts.append(relevant.argmax(axis=1) + 1)
    first = np.concatenate(firsts)
    return _named(np.concatenate(precisions).mean(), (1 / first).mean(), [(first <= k).mean() for k in at], at)


def random_measures(
    query_classes: np.ndarray, item_classes: np.ndarray, at: Sequence[int] = (1, 5, 10)
) -> dict[str, float]:
    """The exact expectation of ``ranking_measures`` when the items are in random order."""
    sizes = dict(zip(*np.unique(item_classes, return_counts=True)))
    counts, queries = np.unique([sizes[kind] for kind in query_classes if kind in sizes], return_counts=True)
    total, relevant = len(item_classes), counts[:, None]
    ranks = np.arange(1, total + 1)
    precision = ((1 + (relevant - 1) * (ranks - 1) / max(total - 1, 1)) / ranks).mean(axis=1)
    found_by = 1 - np.cumprod(np.maximum(1 - relevant / (total - ranks + 1), 0), axis=1)
    shares = queries / queries.sum()
    reciprocal = np.diff(found_by, prepend=0) @ (1 / ranks)
    return _named(shares @ precision, shares @ reciprocal, [shares @ found_by[:, min(k, total) - 1] for k in at], at)


def _named(precision: float, reciprocal: float, recalls: Sequence[float], at: Sequence[int]) -> dict[str, float]:
    return {"map": float(precision), "mrr": float(reciprocal)} | {f"recall@{k}": float(r) for k, r in zip(at, recalls)}
