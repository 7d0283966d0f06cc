"""Neighbours under several spaces: by their ranks (local fusion), or by the score of ``spaces.Fused`` (global)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.edges import Edges
from graphdsm.neighbors.ranking import Ranking, rank
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Fused, Space
from graphdsm.spaces.base import blocks


def union(spaces: Sequence[Space], n: int, sources: np.ndarray | None = None, workers: Workers = LOCAL) -> Edges:
    """Nodes whose better rank is at most n/2, rounded up. The edge has that rank, and 1 / rank as its weight."""
    pairs, ranks = _pairs([top_n(space, -(-n // 2), sources, workers=workers) for space in spaces])
    first = np.flatnonzero(np.diff(pairs, prepend=-1))
    pairs, better = pairs[first], np.minimum.reduceat(ranks, first)
    return Edges.of(pairs >> 32, pairs & 0xFFFFFFFF, 1 / better, better)


def intersection(spaces: Sequence[Space], n: int, sources: np.ndarray | None = None, workers: Workers = LOCAL) -> Edges:
    """The n nodes with the smallest worse rank, over whole rows. The weight is 1 / that rank."""
    known = reduce(np.intersect1d, [space.ids for space in spaces] + ([] if sources is None else [sources]))
    pieces = blocks(known.astype(np.int32), max(len(space.ids) for space in spaces))
    work = partial(_intersect, [Ranking(space, space.ids) for space in spaces], n)
    return Edges.concatenate(progress(workers.map(work, pieces), "Intersection", len(pieces)))


def _intersect(rankings: Sequence[Ranking], n: int, sources: np.ndarray) -> Edges:
    """Deepen the lists until each source has n shared neighbours or its lists have ended."""
    rows, depth, done = [ranking.rows(sources) for ranking in rankings], 4 * n, []
    while len(sources):
        lists = [ranking.best(sources, own, depth) for ranking, own in zip(rankings, rows)]
        pairs, ranks = _pairs(lists)
        first = np.flatnonzero(np.diff(pairs, prepend=-1))
        in_all = np.diff(first, append=len(pairs)) == len(lists)
        pairs, worse = pairs[first][in_all], np.maximum.reduceat(ranks, first)[in_all]
        shared = Edges((pairs >> 32).astype(np.int32), pairs.astype(np.int32), (1 / worse).astype(np.float32), worse)
        targets = shared.lists(sources)
        weights = np.zeros(targets.shape, np.float32)
        weights[targets >= 0] = shared.weight
        cut = np.isin(sources, np.concatenate([edges.source[edges.rank == depth] for edges in lists]))
        again = cut & ((targets >= 0).sum(axis=1) < n)
        done.append(rank(sources[~again], targets[~again], weights[~again], n))
        sources, rows, depth = sources[again], [own[again] for own in rows], 3 * depth
    return Edges.concatenate(done)


def _pairs(layers: Sequence[Edges]) -> tuple[np.ndarray, np.ndarray]:
    """Each edge as one integer, sorted, and the ranks in that order."""
    pairs = np.concatenate([(edges.source.astype(np.int64) << 32) + edges.target for edges in layers])
    order = np.argsort(pairs)
    return pairs[order], np.concatenate([edges.rank for edges in layers])[order]


LOCAL_SCHEMES = {"union": union, "intersection": intersection}
GLOBAL_SCHEMES = ("add", "weighted", "multiply")
SCHEMES = (*GLOBAL_SCHEMES, *LOCAL_SCHEMES)


def fused_edges(
    spaces: Sequence[Space],
    how: str,
    n: int,
    sources: np.ndarray | None = None,
    trust: Sequence[Any] | None = None,
    workers: Workers = LOCAL,
) -> tuple[Edges, Space | None]:
    """The neighbours under a scheme, and the space that scores them if the scheme gives scores."""
    if how in LOCAL_SCHEMES:
        return LOCAL_SCHEMES[how](spaces, n, sources, workers), None
    space = Fused(spaces, how, trust, workers)
    return top_n(space, n, sources, workers=workers, label="Fused neighbours"), space
