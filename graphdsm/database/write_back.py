"""Add properties, nodes and relationships to the network that is loaded. Nothing is removed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import networkx as nx

from graphdsm.core.nodes import label
from graphdsm.database.bolt import element_ids, write_rows
from graphdsm.database.from_networkx import directed_edges, edge_attributes, identity, layer_of, node_attributes
from graphdsm.database.schema import EDGE_KEYS, NODE_KEYS
from graphdsm.database.store import DatabaseStore
from graphdsm.database.values import properties_of
from graphdsm.errors import InputError


def set_node_properties(store: DatabaseStore, properties: Mapping[int, Mapping[str, Any]]) -> int:
    """Set properties by node id, where None removes one. Returns how many of the nodes were found."""
    if taken := {key for own in properties.values() for key in own} & {*NODE_KEYS}:
        raise InputError(f"The property {min(taken)!r} identifies a node and cannot be set. Choose another name.")
    names, stored = store.nodes.names, store.stored_ids().tolist()
    rows = [
        {"name": names[id], "id": stored[id], "set": dict.fromkeys(map(str, own)) | properties_of(own)}
        for id, own in properties.items()
        if own
    ]
    query = "MATCH (n:GraphDSM {name: row.name}) WHERE n._id = row.id AND n._load = $load SET n += row.set"
    return write_rows(store.db, query, rows, load=store.load)


def add_graph(store: DatabaseStore, graph: nx.Graph) -> None:
    """Write what a graph of the loaded build has beyond that build."""
    keys = _add_nodes(store, graph)
    built = set(str(graph.graph.get("layers", "")).split())
    annotated, added = defaultdict(list), defaultdict(list)
    for a, b, data in directed_edges(graph):
        layer = layer_of(data)
        if a not in keys or b not in keys:
            continue
        row = {"a": keys[a], "b": keys[b]}
        if layer in built and "rank" in data and "modality" in data:
            if len(data) > 5 or not data.keys() <= {"layer", "distance", *EDGE_KEYS}:
                own = {key: value for key, value in edge_attributes(data, layer).items() if key not in EDGE_KEYS}
                annotated[layer].append(row | {"set": own})
        else:
            # An edge added to a layer takes its place by its weight. With none, it is a first neighbour.
            start = {"rank": 1, "weight": 1.0} if layer in store.manifest.layers and "weight" not in data else {}
            added[layer].append(row | {"start": start, "set": edge_attributes(data, layer)})
    ends = "MATCH (a) WHERE elementId(a) = row.a MATCH (b) WHERE elementId(b) = row.b "
    for layer, rows in annotated.items():
        write_rows(store.db, ends + f"MATCH (a)-[r:`{layer.upper()}`]->(b) SET r += row.set", rows)
    for layer, rows in added.items():
        merge = f"MERGE (a)-[r:`{layer.upper()}`]->(b) ON CREATE SET r = row.start SET r += row.set"
        write_rows(store.db, ends + merge, rows)


def _add_nodes(store: DatabaseStore, graph: nx.Graph) -> dict[Any, str]:
    """Write the nodes' attributes, and return the element id of each that is in the database."""
    nodes = store.nodes
    identities = [identity(graph, key) for key in graph]
    ids = [nodes.by_key.get(key, id) for key, id in zip(graph, nodes.find(identities).tolist())]
    changed, keys = {}, {}
    for key, node, id in zip(graph, identities, ids):
        if id >= 0:
            own, built = node_attributes(nodes[id], graph.nodes[key]), nodes.properties(id)
            changed[id] = {name: value for name, value in own.items() if built.get(name) != value}
        else:  # The user's own node, which no load or drop will touch.
            query = (
                f"OPTIONAL MATCH (old:`{label(node.kind)}` {{name: $name}}) WHERE NOT old:GraphDSM "
                f"WITH collect(old)[0] AS old CALL (old) {{ WITH old WHERE old IS NULL "
                f"CREATE (new:`{label(node.kind)}` {{name: $name}}) RETURN collect(new)[0] AS new }} "
                "WITH coalesce(old, new) AS n SET n += $set RETURN elementId(n)"
            )
            keys[key] = store.db.write(query, name=node.name, set=node_attributes(node, graph.nodes[key]))[0][0]
    set_node_properties(store, changed)
    elements, stored = element_ids(store.db, store.load), store.stored_ids().tolist()
    return keys | {key: elements[stored[id]] for key, id in zip(graph, ids) if id >= 0 and stored[id] in elements}
