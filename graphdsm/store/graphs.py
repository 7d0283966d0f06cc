"""Layers as networkx graphs, and neighbourhoods back from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.garbage import no_collection
from graphdsm.core.edges import Edges, check_view
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import Nodes, with_plain_values
from graphdsm.errors import InputError
from graphdsm.store.edge_keys import EdgeKey
from graphdsm.store.lookup import node_groups, node_keys, sole_language
from graphdsm.store.protocol import Store
from graphdsm.store.subgraphs import edges_among, undirected

BYTES_AN_EDGE = 740
"""What networkx takes for one of our edges, measured on 64-bit CPython."""
_EDGES_A_STEP = 1 << 15


def multigraph(store: Store, layers: Sequence[LayerInfo], n: int | None, ids: np.ndarray | None) -> nx.MultiDiGraph:
    """One edge a layer, keyed by the layer's name."""
    if ids is None:
        _check_memory(layers, n)
    with no_collection():
        graph = _nodes_only(nx.MultiDiGraph(), store, layers, n, ids)
        # Filling the adjacency dicts directly skips the checks that add_edges_from repeats for every edge.
        keys = node_keys(store.nodes, layers)
        successors, predecessors = list(map(graph._succ.get, keys)), list(map(graph._pred.get, keys))
        for layer in layers:
            for number, (source, target, data) in enumerate(_records(layer, edges_among(store, layer, n, ids))):
                out, key, name = successors[source], keys[target], EdgeKey(layer.name)
                name.number = number
                if key in out:
                    out[key][name] = data
                else:
                    out[key] = predecessors[target][keys[source]] = {name: data}
    return graph


def simple_graph(store: Store, layer: LayerInfo, n: int | None, ids: np.ndarray | None, edges: str) -> nx.Graph:
    """One layer. An undirected edge joins words of which either (``union``) or each (``mutual``) lists the other.

    It has the larger weight and the better rank of the two directions.
    """
    check_view(edges)
    if ids is None:
        _check_memory([layer], n)
    found = edges_among(store, layer, n, ids)
    with no_collection():
        graph = _nodes_only(nx.DiGraph() if edges == "directed" else nx.Graph(), store, [layer], n, ids)
        keys, backwards = node_keys(store.nodes, [layer]), graph._pred if edges == "directed" else graph._adj
        successors, predecessors = [graph._adj.get(key) for key in keys], [backwards.get(key) for key in keys]
        for source, target, data in _records(layer, found if edges == "directed" else undirected(found, edges)):
            successors[source][keys[target]] = predecessors[target][keys[source]] = data
    return graph


def graph_edges(graph: nx.Graph, nodes: Nodes, layer: LayerInfo, ids: np.ndarray, n: int) -> Edges:
    """The nodes' out-edges in a layer as they now stand in a graph. An edge with no rank counts as rank 1."""
    if not graph.is_directed():
        raise InputError("An undirected graph no longer says whose neighbour a word is. Pass a directed one.")
    if layer.name not in graph.graph.get("layers", layer.name).split():
        raise InputError(f"The graph was made without the layer {layer.name!r}. Include it, or select another.")
    if layer.max_rank(n) > layer.max_rank(graph.graph.get("n", n)):
        raise InputError(f"The graph holds {graph.graph['n']} neighbours a word, fewer than n={n}. Lower n.")
    plain, rows = graph.graph.get("lang"), {}
    for id in ids.tolist():
        key = nodes.names[id] if nodes.langs[id] == plain else nodes.keys[id]
        for _, target, data in graph.out_edges(key, data=True) if key in graph else ():
            other = nodes.by_key.get(target, -1 if plain is None else nodes.by_key.get(f"word:{plain}:{target}", -1))
            if other >= 0 and data.get("layer") == layer.name and data.get("rank", 1) <= layer.max_rank(n):
                rows[id, other] = data.get("weight", 1), data.get("rank", 1)
    return Edges.of(*np.array([(*pair, *values) for pair, values in rows.items()]).reshape(-1, 4).T)


def _nodes_only(graph: Any, store: Store, layers: Sequence[LayerInfo], n: int | None, ids: np.ndarray | None) -> Any:
    nodes, keys = store.nodes, node_keys(store.nodes, layers)
    facts = {"build": store.manifest.build, "layers": " ".join(x.name for x in layers), "lang": sole_language(layers)}
    graph.graph.update({key: value for key, value in (facts | {"n": n}).items() if value is not None})
    groups = node_groups(nodes, layers)
    for id, properties in store.properties(ids).items():
        if nodes.groups[id] in groups:
            kind, name, lang = nodes[id]
            identity = {"kind": kind, "name": name, "lang": lang} if lang else {"kind": kind, "name": name}
            graph.add_nodes_from([(keys[id], with_plain_values(properties) | identity)])
    return graph


def _records(layer: LayerInfo, edges: Edges) -> Iterator[tuple[int, int, dict[str, Any]]]:
    template = {"layer": layer.name, "modality": layer.modality, "weight": 0.0, "rank": 0, "distance": 0.0}
    for part in batches(edges, _EDGES_A_STEP):
        records = []
        for weight, rank in zip(part.weight.tolist(), part.rank.tolist()):
            data = template.copy()
            data["weight"], data["rank"], data["distance"] = weight, rank, 1 / weight
            records.append(data)
        yield from zip(part.source.tolist(), part.target.tolist(), records)


def _check_memory(layers: Sequence[LayerInfo], n: int | None) -> None:
    import psutil

    def size(n: int | None) -> float:
        return BYTES_AN_EDGE * sum(x.edges * min(x.max_rank(n) / x.max_rank(None), 1) for x in layers)

    free = psutil.virtual_memory().available
    if size(n) > free:
        fits = max((k for k in range(1, max(layer.depth for layer in layers)) if size(k) < 0.8 * free), default=0)
        raise InputError(
            f"This graph needs about {size(n) / 1e9:.1f} GB in networkx, and {free / 1e9:.1f} GB are free. "
            f"Ask for {f'n={fits}, ' if fits else ''}fewer layers, or only the part around some words."
        )
