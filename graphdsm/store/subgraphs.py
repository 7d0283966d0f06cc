"""Parts of layers: the nodes around some others, the edges among them, and those edges with no direction."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.repeats import Repeats
from graphdsm.errors import InputError
from graphdsm.store.protocol import Store


def around(store: Store, layers: Sequence[LayerInfo], n: int | None, ids: np.ndarray, radius: int) -> np.ndarray:
    """The sorted ids within ``radius`` steps of the given ones, along out-edges."""
    if radius < 0:
        raise InputError(f"The radius must be 0 or more, not {radius}.")
    reached = frontier = np.unique(ids)
    for _ in range(radius):
        targets = [store.edges(layer.name, frontier, layer.max_rank(n)).target for layer in layers]
        frontier = np.setdiff1d(np.concatenate([frontier, *targets]), reached)
        reached = np.union1d(reached, frontier)
        if not len(frontier):
            break
    return reached


def edges_among(store: Store, layer: LayerInfo, n: int | None, ids: np.ndarray | None) -> Edges:
    """A layer's edges within neighbourhoods of size n that have both ends among the ids."""
    edges = store.edges(layer.name, ids, layer.max_rank(n))
    return edges if ids is None else edges[np.isin(edges.target, ids)]


def undirected(edges: Edges, how: str) -> Edges:
    """Each joined pair once, from its smaller id; for ``mutual``, only pairs joined both ways."""
    low, high = np.minimum(edges.source, edges.target), np.maximum(edges.source, edges.target)
    pairs = Repeats(low, high)
    merged = Edges(pairs.source, pairs.target, pairs.largest(edges.weight), pairs.smallest(edges.rank))
    return merged[pairs.count > 1] if how == "mutual" else merged
