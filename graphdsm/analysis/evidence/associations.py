"""What people's associations say of two words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from graphdsm.core.manifest import LayerInfo
from graphdsm.store.base import BaseNetwork


class Strengths(TypedDict):
    layer: str
    forward: float | None
    """The strength of the second word as a response to the first."""
    backward: float | None
    shared: list[str]
    """The strongest responses to both."""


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
