"""networkx graphs into Neo4j: as attributes of the build that they came from, or as networks of their own."""

from __future__ import annotations

import json
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import networkx as nx
import numpy as np

from graphdsm.core.bundle import digest
from graphdsm.core.edges import Edges, ranks_in_order
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import Node, Nodes
from graphdsm.core.spelling import Spelling
from graphdsm.database.payload import Payload
from graphdsm.database.schema import LoadedManifest
from graphdsm.database.values import properties_of
from graphdsm.errors import InputError

DEFAULT_LAYER = "link"
_Edge = tuple[int, int, dict[str, Any]]


def graph_payload(graph: nx.Graph) -> Payload:
    """Any graph as a network without features. An undirected edge is stored in both directions."""
    identities = {key: identity(graph, key) for key in graph}
    table: dict[Node, dict[str, Any]] = {}
    for key, node in identities.items():
        if node in table:
            raise InputError(f"Two nodes of the graph would both be named {node.name!r} in Neo4j. Rename one.")
        table[node] = node_attributes(node, graph.nodes[key])
    nodes = Nodes.of(table)
    ids = dict(zip(identities, nodes.find(identities.values()).tolist()))
    rows: dict[str, list[_Edge]] = defaultdict(list)
    for a, b, data in directed_edges(graph):
        rows[layer_of(data)].append((ids[a], ids[b], data))
    layers, edges, attributes = {}, {}, {}
    for name in sorted(rows):
        layers[name], edges[name], attributes[name] = _layer(name, rows[name], graph)
    if not layers:
        layers[DEFAULT_LAYER] = LayerInfo(DEFAULT_LAYER, DEFAULT_LAYER, 1, 0)
        edges[DEFAULT_LAYER] = Edges.of([], [], [], [])
    attributes = {name: found for name, found in attributes.items() if any(found)}
    content = [json.dumps([nodes.to_bundle(), attributes, list(layers)]).encode()]
    lang = "en" if "en" in nodes.languages else min(nodes.languages, default="")
    usual = all(Spelling()(name, own) == name for kind, name, own in table if kind == "word")
    manifest = LoadedManifest(
        build=digest(content + [column.tobytes() for layer in edges.values() for column in layer.columns]),
        layers=layers,
        default_layer="fused" if "fused" in layers else min(layers),
        lang=lang,
        spelling=Spelling() if usual else Spelling(None, lower=False),
    )
    return Payload(manifest, nodes, edges, attributes=attributes)


def identity(graph: nx.Graph, key: Hashable) -> Node:
    """A node of a graph that graphdsm made says what it is; any other is a word, named by its key."""
    data = graph.nodes[key]
    if "build" not in graph.graph:
        return Node("word", str(key))
    if isinstance(data.get("name"), str) and re.fullmatch(r"[a-z][a-z0-9_-]*", str(data.get("kind", ""))):
        return Node(data["kind"], data["name"], data.get("lang", ""))
    return Node("word", str(key), graph.graph.get("lang", ""))


def node_attributes(node: Node, data: Mapping[Any, Any]) -> dict[str, Any]:
    """A node's attributes beyond its identity. One that contradicts the identity gets a name of its own."""
    found = properties_of(data)
    ours = {"name": node.name, "_id": None, "_load": None} | ({"lang": node.lang} if node.lang else {})
    if found.get("kind") == node.kind:
        del found["kind"]
    if isinstance(found.get("forms"), str):  # A graph has them as one string, which its file formats can hold.
        found["forms"] = found["forms"].split(", ")
    return _set_aside(found, ours)


def directed_edges(graph: nx.Graph) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    for a, b, data in graph.edges(data=True):
        yield a, b, data
        if not graph.is_directed() and a != b:
            yield b, a, data


def layer_of(data: Mapping[str, Any]) -> str:
    """An edge's ``layer`` attribute as a layer name."""
    name = re.sub(r"[^a-z0-9_]+", "_", str(data.get("layer", "")).lower()).strip("_")
    return (name if name[:1].isalpha() else f"{DEFAULT_LAYER}_{name}".rstrip("_"))[:64]


def edge_attributes(data: Mapping[Any, Any], layer: str) -> dict[str, Any]:
    """An edge's attributes, less those that its type and weight imply."""
    found = properties_of(data)
    if found.get("layer") == layer:
        del found["layer"]
    if _is_number(weight := found.get("weight")) and weight and found.get("distance") == 1 / weight:
        del found["distance"]
    return found


def _layer(name: str, rows: list[_Edge], graph: nx.Graph) -> tuple[LayerInfo, Edges, list[dict[str, Any]]]:
    """Edges keep their ranks if all have one and the graph is directed; otherwise they are ranked by weight."""
    source, target = np.array([row[:2] for row in rows], np.int32).T
    attributes = [edge_attributes(data, name) for _, _, data in rows]
    weight = np.array([found["weight"] if _is_number(found.get("weight")) else 1 for found in attributes], float)
    if weak := int((weight <= 0).sum()):
        warnings.warn(
            f"{weak} edges have no positive weight: Cypher sees them, but neighbourhoods do not.", stacklevel=5
        )
    given = [found.get("rank") for found in attributes]
    if graph.is_directed() and all(type(rank) is int and 1 <= rank < 2**31 for rank in given):
        rank = np.array(given, np.int32)
    else:
        order, rank = np.lexsort((target, -weight, source)), np.empty(len(rows), np.int32)
        rank[order] = ranks_in_order(source[order])
    modality = str(attributes[0].get("modality", name))
    order = np.lexsort((target, rank, source))
    edges = Edges(source, target, weight.astype(np.float32), rank)[order]
    kept = []
    for i, stored in zip(order.tolist(), edges.weight.tolist()):
        found = attributes[i]
        if "build" in graph.graph:
            found.pop("rank", None)
        found = _set_aside(found, {"weight": weight[i], "rank": rank[i]})
        if found.get("modality") == modality:
            del found["modality"]
        kept.append(found if stored == weight[i] else found | {"weight": float(weight[i])})
    return LayerInfo(name, modality, int(rank.max()), len(edges)), edges, kept


def _set_aside(found: dict[str, Any], ours: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the attributes that repeat our own values, and rename those that differ from them."""
    for key, value in ours.items():
        if key in found and not _same(own := found.pop(key), value):
            found[f"{key}_attribute"] = own
    return found


def _same(a: Any, b: Any) -> bool:
    return not isinstance(a, list) and bool(a == b)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
