"""Neighbours of many words at once, within a word list, or with their stability."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import find_words, require_words, warn_of_unknown


class NeighborOf(NamedTuple):
    of: str
    """The word as it was given."""
    word: str
    weight: float
    rank: int
    frequency: int | None
    stability: float | None
    """The share of resamples of the documents in which it stays in the list, if they were asked for."""


@reads
def neighbor_lists(
    net: BaseNetwork,
    words: Sequence[str],
    layer: str | None,
    n: int,
    lang: str | None,
    among: Any,
    resamples: int | None,
) -> list[NeighborOf]:
    """Each word's list, in the words' order. Unknown words are passed over with a warning, unless all are."""
    info, ids = net.manifest.layer(layer), find_words(net.store, words, lang)
    if (ids < 0).all():
        require_words(net.store, words, lang)
    warn_of_unknown(words, ids)
    sources, depth, drawn = np.unique(ids[ids >= 0]), n, None
    if resamples is not None:
        from graphdsm.analysis.stability import RIVALS, Resamples

        depth, drawn = RIVALS * n, Resamples.of(net, info, resamples, seed=0)
    if among is None:
        edges = net.store.edges(info.name, sources, info.max_rank(depth))
    else:
        from graphdsm.similarity.stimuli import neighbors_among

        edges = neighbors_among(net.store, info.name, sources, among, info.max_rank(depth), lang)
    rows = []
    for word, id in progress(zip(words, ids.tolist()), "Neighbours", len(words)):
        near = edges[slice(*np.searchsorted(edges.source, [id, id + 1]))]
        listed = near[near.rank <= info.max_rank(n)]
        shares = (
            drawn.shares(id, listed.target, near.target).tolist() if drawn and len(listed) else [None] * len(listed)
        )
        rows += [NeighborOf(word, *x, x.frequency, share) for x, share in zip(listed.as_neighbors(net.nodes), shares)]
    return rows
