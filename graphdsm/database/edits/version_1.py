"""Version 1 of the graph kept no copy of the edges that it loaded. They are found again from its features."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.database.connection import Database
from graphdsm.database.payload import Payload
from graphdsm.database.schema import EDGE_KEYS, Published
from graphdsm.database.store import DatabaseStore
from graphdsm.store.protocol import read_space

_BETWEEN_KINDS = {
    "pictures": ("pictures", "word", "image"),
    "documents": ("documents", "image", "document"),
    "illustrations": ("documents", "document", "image"),
}
"""An alignment's layers: whose features score each, and the kinds of its sources and targets."""
_UNWEIGHTED = ("captions", "mentions")
_AS_THEY_STAND = """
MATCH (a:GraphDSM {{_load: $load}})-[r:`{type}`]->(b:GraphDSM {{_load: $load}})
WHERE r.modality IS NOT NULL AND r.weight IS :: INTEGER NOT NULL | FLOAT NOT NULL AND r.rank IS :: INTEGER NOT NULL
RETURN a._id, b._id, properties(r) ORDER BY a._id, r.rank, b._id
"""


def recover_payload(db: Database, network: Published) -> tuple[Payload, dict[str, int]]:
    """What was loaded; and, for layers that can only be taken as they stand, how many edges they have gained."""
    store, edges, attributes, gained = DatabaseStore(db, network), {}, {}, {}
    for name, info in network.manifest.layers.items():
        if (found := _search_again(store, info)) is not None:
            edges[name] = found
        else:
            edges[name], attributes[name] = _as_they_stand(db, network, name)
            gained[name] = len(edges[name]) - info.edges
    return Payload(network.manifest, store.nodes, edges, attributes=attributes), gained


def _search_again(store: DatabaseStore, info: LayerInfo) -> Edges | None:
    from graphdsm.neighbors.fusion import LOCAL_SCHEMES
    from graphdsm.neighbors.search import top_n

    nodes = store.nodes
    if info.settings.get("how") in LOCAL_SCHEMES:
        if not all(map(store.has_features, info.parts)):
            return None
        return LOCAL_SCHEMES[info.settings["how"]]([read_space(store, part) for part in info.parts], info.depth)
    if info.name in _BETWEEN_KINDS and info.modality == "crossmodal" and not info.parts:
        scorer, sources, targets = _BETWEEN_KINDS[info.name]
        if not store.has_features(scorer):
            return None
        return top_n(read_space(store, scorer), info.depth, nodes.ids(sources), nodes.ids(targets))
    if not info.space:
        return None
    space = read_space(store, info.name)
    if info.settings.get("ranks") != "by language":
        return top_n(space, info.depth)
    languages = [nodes.ids("word", lang) for lang in nodes.languages]
    return Edges.concatenate(top_n(space, info.depth, np.setdiff1d(space.ids, own), own) for own in languages)


def _as_they_stand(db: Database, network: Published, layer: str) -> tuple[Edges, list[dict[str, Any]]]:
    rows = db.read(_AS_THEY_STAND.format(type=layer.upper()), load=network.load)
    columns = [(a, b, 1 if layer in _UNWEIGHTED else found["weight"], found["rank"]) for a, b, found in rows]
    loaded = set(network.record["edge_keys"]) - set(EDGE_KEYS)
    attributes = [{key: found[key] for key in loaded & found.keys()} for _, _, found in rows]
    return Edges.of(*(zip(*columns) if columns else [()] * 4)), attributes
