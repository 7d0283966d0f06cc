"""What a load carries, whichever route it takes into the database."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node, Nodes
from graphdsm.database.schema import TAGGED_IN, LoadedManifest
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, Names
from graphdsm.store.bundles import BundleStore, edges_bundle
from graphdsm.store.changes import in_memory
from graphdsm.store.picture_links import LINKS, word_pictures

LONGEST_NAME = 8000
"""In bytes: Neo4j cannot index a longer value."""
PICTURES_A_WORD = 20
FIRST_LOOK = 25
"""The nodes that Browser shows of a label."""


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

    def deepest_within(self, edges: int) -> int:
        """The largest n for which a load would have no more than so many edges; 0 if there is none."""
        layers = self.manifest.layers.values()

        def size(n: int) -> int:
            return sum(int((self.edges[info.name].rank <= info.max_rank(n)).sum()) for info in layers)

        return bisect_right(range(1, max(info.depth for info in layers) + 1), edges, key=size)

    @cached_property
    def ids(self) -> dict[Node, int]:
        return {self.nodes[id]: id for id in range(len(self.nodes))}

    def out_edges(self, layer: str, source: int) -> range:
        """The places of a node's edges in a layer."""
        return range(*self._starts[layer][source : source + 2].tolist())

    def edge_properties(self, layer: str, place: int) -> dict[str, Any]:
        edges, modality = self.edges[layer], self.manifest.layers[layer].modality
        ours = {"modality": modality, "weight": float(edges.weight[place]), "rank": int(edges.rank[place])}
        return ours | (self.attributes[layer][place] if layer in self.attributes else {})

    def to_bundles(self) -> dict[str, Bundle]:
        """All that is stored as pages. With the edges among it, a later load can tell what users have changed."""
        return {
            "nodes": self.nodes.to_bundle(),
            **{f"edges.{layer}": edges_bundle(edges, len(self.nodes)) for layer, edges in self.edges.items()},
            "attributes": dict(self.attributes),
            **self.bundles,
        }

    @cached_property
    def storage_order(self) -> np.ndarray:
        """The ids in the order in which nodes are created, and so in which a query with no ORDER BY meets them.

        A telling word comes first, with the words that its closest ties lead to; then the network's own language, from
        its commonest content words down; then the other nodes likewise.
        """
        ids, lang = np.arange(len(self.nodes)), self.manifest.lang
        words, first = common_words(self.nodes, lang), []
        if layer := self.manifest.default_layer:
            examples = self.nodes.find_words(["dog"], lang)
            first = list(islice((id for id in [*examples[examples >= 0], *words] if self.out_edges(layer, id)), 1))
            for word in islice(first, FIRST_LOOK):  # The list grows as it is walked.
                closest = self.edges[layer].target[list(self.out_edges(layer, word)[:3])]
                first += [id for id in closest if id not in first]
        others = np.argsort(-self.nodes.frequencies(ids), kind="stable")
        return np.array(list(dict.fromkeys(map(int, [*first, *words, *others]))))

    @cached_property
    def _starts(self) -> dict[str, np.ndarray]:
        return {layer: edges_bundle(edges, len(self.nodes))["starts"] for layer, edges in self.edges.items()}

    @classmethod
    def of(cls, net: BaseNetwork, layers: Names = None, n: int | None = None) -> Payload:
        """A network's chosen layers, n neighbours deep, with the features of these and of the layers they fuse."""
        store = in_memory(net.store)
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
            LoadedManifest.of(manifest, visible), _with_pictures(store), edges, {x: store.bundles[x] for x in names}
        )


def _with_pictures(store: BundleStore) -> Nodes:
    nodes = store.nodes
    if LINKS not in store.manifest.attachments:
        return nodes
    links = store.attachment(LINKS)
    pictures = word_pictures(BaseNetwork(store), links["words"], PICTURES_A_WORD)
    by_id = dict(zip(nodes.find_words(list(pictures), links["lang"]).tolist(), pictures.values()))
    return replace(nodes, columns={**nodes.columns, TAGGED_IN: [by_id.get(id) for id in range(len(nodes))]})


def common_words(nodes: Nodes, lang: str) -> np.ndarray:
    """A language's words by falling frequency, but with the very commonest, which say little, at the end."""
    ids = nodes.ids("word", lang)
    ids = ids[np.argsort(-nodes.frequencies(ids), kind="stable")]
    return np.roll(ids, -min(len(ids) // 20, 300))
