"""Which nodes go when layers are replaced."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from graphdsm.network import Network
from graphdsm.nodes import Node


def nodes_of(net: Network, layers: Iterable[str]) -> set[Node]:
    """The nodes that the layers use."""
    used = np.zeros(len(net.nodes), bool)
    for layer in layers:
        edges = net.store.edges(layer)
        used[edges.source] = used[edges.target] = True
        if net.manifest.layer(layer).space:
            used[net.store.tables(layer)[0]] = True
    return {net.nodes[id] for id in np.flatnonzero(used).tolist()}
