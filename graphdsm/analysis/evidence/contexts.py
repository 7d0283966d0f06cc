"""The words with which one word, or each of two, shares sentences. The layer ``cooc`` has all that this needs."""

from __future__ import annotations

from typing import NamedTuple, cast

import numpy as np

from graphdsm.features.text.function_words import function_words, is_symbol
from graphdsm.spaces import Cooccurrence
from graphdsm.store.base import BaseNetwork

COOC = "cooc"
NEAREST = 40
"""Beside the words that both lists hold, so many from the top of each are tried."""


class Collocate(NamedTuple):
    id: int
    counts: list[int]
    """How many sentences it shares with each of the words."""


def has_counts(net: BaseNetwork) -> bool:
    return COOC in net.layers and net.manifest.layer(COOC).space == Cooccurrence.kind


def shared_sentences(net: BaseNetwork, ids: np.ndarray) -> int:
    """How many sentences have the one word, or both words."""
    return int(_counts(net, ids).shared(ids[0], ids[-1:])[0])


def collocates(net: BaseNetwork, ids: np.ndarray, n: int) -> list[Collocate]:
    """The n content words whose lower ``cooc`` score with the words is highest."""
    edges = net.store.edges(COOC, np.unique(ids))
    listed, times = np.unique(edges.target, return_counts=True)
    tried = np.union1d(listed[times > 1], edges.target[edges.rank <= max(NEAREST, 2 * n)])
    grammar, names = function_words(net.manifest.lang), net.nodes.names
    content = [id for id in tried.tolist() if names[id].lower() not in grammar and not is_symbol(names[id])]
    tried = np.setdiff1d(content, ids).astype(np.int32)
    space = _counts(net, np.append(tried, ids))
    counts = np.column_stack([space.shared(id, tried) for id in ids])
    scores = np.nan_to_num(space.scores(ids, np.tile(tried, (len(ids), 1)))).min(axis=0)
    # A single shared sentence is often chance, so it counts for half, and more count for nearly all.
    fewest = counts.min(axis=1)
    best = np.argsort(-scores * fewest / (fewest + 1), kind="stable")[:n]
    return [Collocate(int(tried[place]), counts[place].tolist()) for place in best if fewest[place]]


def _counts(net: BaseNetwork, ids: np.ndarray) -> Cooccurrence:
    return cast(Cooccurrence, net.space(COOC, np.unique(ids)))
