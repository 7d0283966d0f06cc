"""A layer's communities, with labels and their stability over seeds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from graphdsm.analysis.adjacency import linked_layer, names
from graphdsm.analysis.partitions import inner_strengths, partition
from graphdsm.analysis.write_back import write_back
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import node_keys

LABEL_WORDS = 3


class Community(NamedTuple):
    id: int
    label: str
    size: int
    stability: float | None
    """How much of it other seeds find again: the mean Jaccard overlap with its best match."""
    members: list[str]
    """Most typical first."""


@dataclass(frozen=True)
class Communities:
    layer: str
    modularity: float
    stability: float | None
    """The mean adjusted Rand index with the other seeds' partitions: 1 if all agree, 0 by chance."""
    communities: list[Community] = field(repr=False)
    """Largest first."""
    membership: dict[str, int] = field(repr=False)
    """Each node's community, by the node's name in ``layer_graph``. A node with no edge has none."""


@reads
def communities(
    net: BaseNetwork,
    layer: str | None,
    n: int,
    *,
    resolution: float,
    runs: int,
    edges: str,
    seed: int,
    write: bool | str,
) -> Communities:
    """Groups of nodes with strong edges inside and few between: the best of ``runs`` Leiden partitions."""
    info = net.manifest.layer(layer)
    ids, weights = linked_layer(net, info, n, "union" if edges == "directed" else edges)
    found = partition(weights, resolution, runs, seed)
    # A common word makes a better label than a rare one that is as central.
    typical, groups = inner_strengths(weights, found.groups) * np.sqrt(net.nodes.frequencies(ids).clip(1)), []
    for group, places in enumerate(found.members(typical)):
        members = names(net, ids[places])
        groups.append(Community(group, label(members), len(members), found.stabilities[group], members))
    numbers, keys = found.groups.tolist(), node_keys(net.nodes, [info])
    write_back(net, write, ids, {"community": numbers, "community_label": [groups[x].label for x in numbers]})
    membership = {keys[id]: number for id, number in zip(ids.tolist(), numbers)}
    return Communities(info.name, found.modularity, found.agreement, groups, membership)


def label(members: list[str]) -> str:
    return ", ".join(members[:LABEL_WORDS])
