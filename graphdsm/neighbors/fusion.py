"""Neighbours under several spaces: by their ranks (local fusion), or by the score of ``spaces.Fused`` (global)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.edges import Edges
from graphdsm.core.repeats import Repeats
from graphdsm.neighbors.ranking import Ranking, rank
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Fused, Space
from graphdsm.spaces.base import blocks


def union(spaces: Sequence[Space], n: int, sources: np.ndarray | None = None, workers: Workers = LOCAL) -> Edges:
    """Nodes whose better rank is at most n/2, rounded up. The edge has that rank, and 1 / rank as its weight."""
    pairs, ranks = _pooled([top_n(space, math.ceil(n / 2), sources, workers=workers) for space in spaces])
    better = pairs.smallest(ranks)
    return Edges.of(pairs.source, pairs.target, weight=1 / better, rank=better)


def intersection(spaces: Sequence[Space], n: int, sources: np.ndarray | None = None, workers: Workers = LOCAL) -> Edges:
    """The n nodes with the smallest worse rank, over whole rows. The weight is 1 / that rank."""
    known = reduce(np.intersect1d, [space.ids for space in spaces])
    if sources is not None:
        known = np.intersect1d(known, sources)
    pieces = blocks(known.astype(np.int32), max(len(space.ids) for space in spaces))
    work = partial(_intersect, [Ranking(space, space.ids) for space in spaces], n)
    return Edges.concatenate(progress(workers.map(work, pieces), "Intersection", len(pieces)))


def _intersect(rankings: Sequence[Ranking], n: int, sources: np.ndarray) -> Edges:
    """Deepen the lists until each source has n shared neighbours or its lists have ended."""
    rows = [ranking.rows(sources) for ranking in rankings]
    depth, done = 4 * n, []
    while len(sources):
        lists = [ranking.best(sources, own, depth) for ranking, own in zip(rankings, rows)]
        targets, weights = _shared(lists, sources)
        cut_short = np.isin(sources, np.concatenate([edges.source[edges.rank == depth] for edges in lists]))
        again = cut_short & ((targets >= 0).sum(axis=1) < n)
        done.append(rank(sources[~again], targets[~again], weights[~again], n))
        sources, rows = sources[again], [own[again] for own in rows]
        depth *= 3
    return Edges.concatenate(done)


def _shared(lists: Sequence[Edges], sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each source: the targets that are in all the lists, and 1 / the worse rank of each."""
    pairs, ranks = _pooled(lists)
    worse = pairs.largest(ranks)
    shared = Edges(pairs.source, pairs.target, weight=1 / worse, rank=worse)[pairs.count == len(lists)]
    targets = shared.lists(sources)
    weights = np.zeros(targets.shape, np.float32)
    weights[targets >= 0] = shared.weight
    return targets, weights


def _pooled(layers: Sequence[Edges]) -> tuple[Repeats, np.ndarray]:
    """The pairs that any of the layers joins, and the ranks of all their edges."""
    source = np.concatenate([edges.source for edges in layers])
    target = np.concatenate([edges.target for edges in layers])
    return Repeats(source, target), np.concatenate([edges.rank for edges in layers])


LOCAL_SCHEMES = {"union": union, "intersection": intersection}
GLOBAL_SCHEMES = ("add", "weighted", "multiply")
SCHEMES = (*GLOBAL_SCHEMES, *LOCAL_SCHEMES)


def fused_edges(
    spaces: Sequence[Space],
    how: str,
    n: int,
    sources: np.ndarray | None = None,
    workers: Workers = LOCAL,
) -> tuple[Edges, Space | None]:
    """The neighbours under a scheme, and the space that scores them if the scheme gives scores."""
    if how in LOCAL_SCHEMES:
        return LOCAL_SCHEMES[how](spaces, n, sources, workers), None
    space = Fused(spaces, how, workers=workers)
    return top_n(space, n, sources, workers=workers, label="Fused neighbours"), space
