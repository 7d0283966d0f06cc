"""The part of a network that is exported, read a block of edges at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.store.base import BaseNetwork, Names
from graphdsm.store.lookup import node_groups, node_keys, require_words
from graphdsm.store.subgraphs import around

BLOCK_EDGES = 250_000


@dataclass
class Selection:
    """What ``Network.graph`` would hold for the same arguments."""

    net: BaseNetwork
    layers: list[LayerInfo]
    n: int | None
    centres: np.ndarray | None
    radius: int
    edges: int = 0
    """How many have been read."""

    @classmethod
    def of(
        cls, net: BaseNetwork, layers: Names, n: int | None, words: Names, radius: int, lang: str | None
    ) -> Selection:
        listed = [words] if isinstance(words, str) else words
        centres = require_words(net.store, list(listed), lang) if listed else None
        return cls(net, net.layer_infos(layers or None), n, centres, radius)

    @cached_property
    def properties(self) -> dict[int, dict[str, Any]]:
        """Of each node, by id."""
        store, nodes, centres = self.net.store, self.net.nodes, self.centres
        found = store.properties(None if centres is None else around(store, self.layers, self.n, centres, self.radius))
        groups = node_groups(nodes, self.layers)
        return {id: own for id, own in found.items() if centres is not None or nodes.groups[id] in groups}

    @cached_property
    def keys(self) -> list[str]:
        """What the chosen nodes are called, by id; empty for the others."""
        keys = node_keys(self.net.nodes, self.layers)
        return [key if id in self.properties else "" for id, key in enumerate(keys)]

    def blocks(self) -> Iterator[tuple[LayerInfo, Edges]]:
        ids, chosen = np.fromiter(self.properties, np.int32), np.zeros(len(self.net.nodes), bool)
        chosen[ids] = True
        depths = [min(layer.depth, self.n or layer.depth) for layer in self.layers]
        sizes = [(layer, max(BLOCK_EDGES // max(depth, 1), 1)) for layer, depth in zip(self.layers, depths)]
        pieces = [(layer, sources) for layer, size in sizes for sources in batches(ids, size)]
        for layer, sources in progress(pieces, "Exporting"):
            edges = self.net.store.edges(layer.name, sources, layer.max_rank(self.n))
            edges = edges[chosen[edges.target]]
            self.edges += len(edges)
            yield layer, edges

    def frames(self, names: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Blocks of edges, with nodes under the given names. The first is empty, so that there always is one."""
        column = pl.Series(names, dtype=pl.String)
        yield _frame(column, LayerInfo("", "", 0, 0), Edges.concatenate([]))
        yield from (_frame(column, layer, edges) for layer, edges in self.blocks() if len(edges))


def _frame(names: pl.Series, layer: LayerInfo, edges: Edges) -> pl.DataFrame:
    ends = pl.DataFrame({"source": names.gather(edges.source), "target": names.gather(edges.target)})
    weight = edges.weight.astype(float)
    return ends.with_columns(
        layer=pl.lit(layer.name),
        modality=pl.lit(layer.modality),
        weight=weight,
        rank=edges.rank,
        distance=1 / weight,
    )
