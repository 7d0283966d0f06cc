"""What a load carries, whichever route it takes into the database."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Nodes
from graphdsm.database.schema import LoadedManifest
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, Names
from graphdsm.store.changes import in_memory

LONGEST_NAME = 8000
"""In bytes: Neo4j cannot index a longer value."""


@dataclass(frozen=True)
class Payload:
    manifest: LoadedManifest
    nodes: Nodes
    edges: Mapping[str, Edges]
    bundles: Mapping[str, Bundle] = field(default_factory=dict)
    """Features and attachments."""
    attributes: Mapping[str, Sequence[dict[str, Any]]] = field(default_factory=dict)
    """For a layer whose edges have further properties, those of each edge."""

    def __post_init__(self) -> None:
        if not len(self.nodes):
            raise InputError("There is nothing to load: the network has no nodes.")
        for name in self.nodes.names:
            if len(name.encode()) > LONGEST_NAME:
                raise InputError(
                    f"The name that starts {name[:40]!r} is over {LONGEST_NAME:,} bytes, which is more than Neo4j "
                    "can index. Shorten it or leave it out."
                )

    @property
    def edge_count(self) -> int:
        return sum(map(len, self.edges.values()))

    @classmethod
    def of(cls, net: BaseNetwork, layers: Names = None, n: int | None = None) -> Payload:
        """A network's chosen layers, n neighbours deep, with the features of these and of the layers they fuse."""
        store = net.store.consistent(lambda: in_memory(net.store))
        manifest, visible, edges = store.manifest, {}, {}
        for info in BaseNetwork(store).layer_infos(layers or None):
            depth = info.depth if n is None else min(n, info.depth)
            edges[info.name] = store.edges(info.name, None, info.max_rank(depth))
            visible[info.name] = replace(info, depth=depth, edges=len(edges[info.name]))
        needed = list(visible)
        for name in needed:
            needed += [part for part in manifest.layers[name].parts if part in manifest.layers and part not in needed]
        names = [f"features.{name}" for name in needed if manifest.layers[name].space]
        names += [f"attachment.{name}" for name in manifest.attachments]
        manifest = replace(
            manifest,
            layers={name: manifest.layers[name] for name in needed},
            default_layer=manifest.default_layer if manifest.default_layer in visible else next(iter(visible), ""),
        )
        return cls(
            LoadedManifest.of(manifest, visible), store.nodes, edges, {name: store.bundles[name] for name in names}
        )
