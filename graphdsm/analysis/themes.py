"""A map of the network: the communities of its common words, and the ties between those."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import linked, matrix
from graphdsm.analysis.partitions import Partition, inner_strengths, partition, ties
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.features.text.function_words import function_words, is_symbol
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import node_groups

MOST_WORDS = 20_000
"""The commonest so many make the map."""
NEIGHBOURS = 10
MOST_THEMES = 48


@dataclass(frozen=True)
class Themes:
    members: list[np.ndarray]
    """Each theme's nodes, most typical first. The largest theme is the first."""
    ties: np.ndarray
    """How closely each two of the first ``MOST_THEMES`` are tied."""

    @classmethod
    def of(cls, net: BaseNetwork, layer: LayerInfo) -> Themes:
        ids, weights = _common_words(net, layer)
        if not len(ids):
            raise InputError(f"The layer {layer.name!r} has no edges to make a map of. Choose a word instead.")
        found = _readable_partition(weights)
        typical = inner_strengths(weights, found.groups) * net.nodes.frequencies(ids).clip(1) ** 0.25
        return cls([ids[places] for places in found.members(typical)], ties(weights, found.groups, MOST_THEMES))

    def strongest_ties(self, each: int = 3) -> list[tuple[int, int]]:
        """The pairs of themes in which one is among the other's closest."""
        closest = [(a, b) for a, row in enumerate(self.ties) for b in np.argsort(-row)[:each].tolist() if row[b] > 0]
        return sorted({(min(pair), max(pair)) for pair in closest})


def _readable_partition(weights: csr_array) -> Partition:
    """Leiden's communities, at a resolution that gives about as many as a screen can show."""
    wanted, resolution = min(0.8 * MOST_THEMES, np.sqrt(weights.shape[0]) / 2), 1.0
    for _ in range(3):
        found = partition(weights, resolution, runs=1, seed=0)
        if (count := found.groups.max() + 1) > 0.8 * wanted:
            break
        resolution *= wanted / count
    return found


def _common_words(net: BaseNetwork, layer: LayerInfo) -> tuple[np.ndarray, csr_array]:
    """The layer's commonest content words, and the undirected weights between near neighbours among them."""
    nodes, grammar, groups = net.nodes, function_words(net.manifest.lang), node_groups(net.nodes, [layer])
    known = [id for id, group in enumerate(nodes.groups) if group in groups]
    content = [id for id in known if nodes.names[id] not in grammar and not is_symbol(nodes.names[id])]
    shuffled = np.random.default_rng(0).permutation(np.array(content if len(content) > 1 else known, np.int32))
    ids = np.sort(shuffled[np.argsort(-nodes.frequencies(shuffled), kind="stable")[:MOST_WORDS]])
    n = round(min(NEIGHBOURS * len(shuffled) / max(len(ids), 1), len(ids) // 4 + 1))
    edges = net.store.edges(layer.name, ids, layer.max_rank(max(n, 1)))
    return linked(matrix(edges[np.isin(edges.target, ids)], len(nodes), "union"))
