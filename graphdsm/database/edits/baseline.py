"""A network as graphdsm left it in a database: what users' edits are measured against."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from graphdsm.core.bundle import Bundle
from graphdsm.core.nodes import Node
from graphdsm.database.blobs import read_bundle
from graphdsm.database.connection import Database
from graphdsm.database.edits import version_1
from graphdsm.database.payload import Payload
from graphdsm.database.schema import Published, node_properties
from graphdsm.store.bundles import BundleStore

Properties = dict[str, Any]


class Edge(NamedTuple):
    """An edge's identity, which is the same in every build."""

    layer: str
    source: Node
    target: Node


@dataclass
class Ledger:
    """The edits that a load took over from the one before. They hold even through a build that they do not touch."""

    kept_nodes: dict[Node, Properties] = field(default_factory=dict)
    """Nodes that the build lacks, which stay for what users attached to them. Their ids follow the build's."""
    kept_edges: dict[Edge, Properties] = field(default_factory=dict)
    deleted_nodes: set[Node] = field(default_factory=set)
    deleted_edges: set[Edge] = field(default_factory=set)
    unlabelled: set[Node] = field(default_factory=set)
    """Nodes whose public label users took away."""
    changed: dict[Node | Edge, dict[str, str]] = field(default_factory=dict)
    """The properties that users set or removed, each with a digest of its value."""

    def to_bundle(self) -> Bundle:
        return {
            name: sorted(part) if isinstance(part, set) else list(part.items()) for name, part in vars(self).items()
        }

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Ledger:
        parts: dict[str, Any] = {}
        for name, rows in bundle.items():
            is_set = isinstance(getattr(cls(), name), set)
            parts[name] = set(map(_identity, rows)) if is_set else {_identity(key): value for key, value in rows}
        return cls(**parts)


@dataclass(frozen=True)
class Baseline:
    """A load's build, and the earlier edits that it took over."""

    load: str
    payload: Payload
    ledger: Ledger = field(default_factory=Ledger)
    untraced: Mapping[str, int] = field(default_factory=dict)
    """For a layer whose loaded edges are not known, how many more it has now; negative for fewer."""

    @classmethod
    def read(cls, db: Database, network: Published) -> Baseline:
        if network.record["version"] == 1:
            payload, untraced = version_1.recover_payload(db, network)
            return cls(network.load, payload, untraced=untraced)
        layers = network.manifest.layers
        names = ["nodes", "attributes", "ledger", *(f"edges.{layer}" for layer in layers)]
        bundles = {name: read_bundle(db, network.contents[name]) for name in names}
        stored = BundleStore(network.manifest, bundles)
        edges = {layer: stored.edges(layer) for layer in layers}
        payload = Payload(network.manifest, stored.nodes, edges, attributes=bundles["attributes"])
        return cls(network.load, payload, Ledger.from_bundle(bundles["ledger"]))

    @cached_property
    def nodes(self) -> list[Node]:
        """By ``_id``."""
        return [*self.payload.ids, *self.ledger.kept_nodes]

    @cached_property
    def ids(self) -> dict[Node, int]:
        return dict(zip(self.nodes, range(len(self.nodes))))

    def own_properties(self, node: Node) -> Properties:
        """Those that the node's build gave it, such as its frequency."""
        kept = self.ledger.kept_nodes
        return kept[node] if node in kept else self.payload.nodes.properties(self.ids[node])

    def node_properties(self, node: Node) -> Properties:
        return node_properties(node, self.own_properties(node), self.ids[node], self.load)

    def edge_properties(self, edge: Edge) -> Properties | None:
        """Those that the edge's build gave it, or None if this load has no such edge."""
        payload = self.payload
        if edge.layer in payload.edges and edge.source in payload.ids and edge.target in payload.ids:
            places = payload.out_edges(edge.layer, payload.ids[edge.source])
            targets = payload.edges[edge.layer].target[places.start : places.stop].tolist()
            if (target := payload.ids[edge.target]) in targets:
                return payload.edge_properties(edge.layer, places[targets.index(target)])
        return self.ledger.kept_edges.get(edge)

    def out_edges(self, source: Node) -> dict[Edge, list[Properties]]:
        """The edges that a node was left with. Only a networkx graph can have had parallel ones."""
        found = defaultdict(list, {edge: [self.ledger.kept_edges[edge]] for edge in self._kept_from.get(source, ())})
        for layer, edges in self.payload.edges.items() if source in self.payload.ids else ():
            for place in self.payload.out_edges(layer, self.ids[source]):
                edge = Edge(layer, source, self.nodes[edges.target[place]])
                found[edge].append(self.payload.edge_properties(layer, place))
        return {edge: twins[1:] if edge in self.ledger.deleted_edges else twins for edge, twins in found.items()}

    @cached_property
    def _kept_from(self) -> dict[Node, list[Edge]]:
        edges = defaultdict(list)
        for edge in self.ledger.kept_edges:
            edges[edge.source].append(edge)
        return edges


def _identity(row: list[Any]) -> Any:
    """A node or an edge from its JSON."""
    return Node(*row) if isinstance(row[1], str) else Edge(row[0], Node(*row[1]), Node(*row[2]))
