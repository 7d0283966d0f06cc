"""Layers whose edges are the user's own: how associations become edges, and what they say of two words."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from scipy.sparse import coo_array

from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.rows import is_frame, rows_of
from graphdsm.loaders import Association, as_associations, read_associations
from graphdsm.store.base import BaseNetwork


class Strengths(TypedDict):
    layer: str
    forward: float | None
    """The strength of the second word as a response to the first."""
    backward: float | None
    shared: list[str]
    """The strongest responses to both."""


def given_associations(given: Any, encoding: str | None = None) -> list[Association]:
    """From a file, a frame, a networkx graph, a dict or rows."""
    if isinstance(given, str | os.PathLike):
        return read_associations(given, encoding)
    if is_frame(given):
        return as_associations(rows_of(given), [str(column) for column in given.columns])
    return as_associations(given)


def ranked_edges(cues: np.ndarray, responses: np.ndarray, strengths: np.ndarray) -> Edges:
    """Edges between node ids, strongest first. Repeats add up; an id of -1 and a word's link to itself are left out."""
    kept = (cues >= 0) & (responses >= 0) & (cues != responses)
    size = int(max(cues.max(initial=0), responses.max(initial=0))) + 1
    summed = coo_array((strengths[kept], (cues[kept], responses[kept])), shape=(size, size)).tocsr().tocoo()
    weights = summed.data.astype(np.float32)
    order = np.lexsort((summed.col, -weights, summed.row))
    source, target = summed.row[order].astype(np.int32), summed.col[order].astype(np.int32)
    rank = np.arange(1, len(source) + 1) - np.searchsorted(source, source)
    return Edges(source, target, weights[order], rank.astype(np.int32))


def strengths(net: BaseNetwork, ids: np.ndarray, layers: Sequence[LayerInfo], n: int) -> list[Strengths]:
    """For each of the layers that has given edges and links two nodes, or gives them responses in common."""
    found = []
    for info in (info for info in layers if info.has_given_edges):
        edges = net.store.edges(info.name, np.unique(ids))
        first, second = (edges[edges.source == id] for id in ids)
        of_first, of_second = (dict(zip(x.target.tolist(), x.weight.tolist())) for x in (first, second))
        shared = sorted(of_first.keys() & of_second.keys(), key=lambda id: (-of_first[id] * of_second[id], id))
        forward, backward = of_first.get(int(ids[1])), of_second.get(int(ids[0]))
        if forward or backward or shared:
            words = [net.nodes.names[id] for id in shared[:n]]
            found.append(Strengths(layer=info.name, forward=forward, backward=backward, shared=words))
    return found
