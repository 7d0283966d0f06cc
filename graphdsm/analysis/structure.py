"""Statistics of each layer, and the overlap between layers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphdsm._runtime.progress import progress
from graphdsm.analysis.adjacency import in_degrees, layer_matrix, linked, names
from graphdsm.analysis.topology import NOISE_NODES, Topology, noise_topology, random_topology, topology_of
from graphdsm.core.manifest import LayerInfo
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import node_groups

HUBS = 10
_USUAL_DIMENSIONS = 300
_MOST_DIMENSIONS = 1024


@reads
def stats(net: BaseNetwork, layers: Names, n: int, *, samples: int, seed: int) -> dict[str, Any]:
    """The structure of each layer's neighbourhoods of size n, under ``layers``, and each pair's ``overlap``."""
    chosen, kinds = net.layer_infos(layers or None), np.array(net.nodes.kinds)
    existing = Counter(net.nodes.groups[id] for id in net.store.existing().tolist())
    noise = cache(partial(noise_topology, samples=samples, seed=seed))
    matrices, found = {}, {}
    for layer, matrix in zip(progress(chosen, "Layers"), _read_ahead(net, chosen, n)):
        matrices[layer.name] = matrix.sign()
        ids, directed = linked(matrices[layer.name])
        nodes = sum(existing[group] for group in node_groups(net.nodes, [layer]))
        figures: dict[str, Any] = {"nodes": nodes, "isolates": nodes - len(ids), "edges": directed.nnz}
        if len(ids):
            graph = directed.maximum(directed.T)
            own = topology_of(graph, samples, seed)
            figures |= _degrees(net, ids, directed, graph) | _components(graph) | own._asdict()
            if len(set(kinds[ids])) == 1:
                figures["random"] = _against(own, random_topology(len(ids), graph.nnz // 2, samples, seed))
                figures["noise"] = _against_noise(own, directed, _dimensions(net, layer), noise)
        found[layer.name] = figures
    pairs = [{"a": a, "b": b, **overlap(matrices[a], matrices[b])} for a, b in combinations(matrices, 2)]
    return {"n": n, "seed": seed, "layers": found, "overlap": [pair for pair in pairs if pair["nodes"]]}


def _read_ahead(net: BaseNetwork, layers: Sequence[LayerInfo], n: int) -> Iterator[csr_array]:
    """Each layer's matrix. A database can send the next while this one is measured."""
    with ThreadPoolExecutor(1) as reader:
        yield from reader.map(lambda layer: layer_matrix(net, layer, n), layers)


def overlap(a: csr_array, b: csr_array) -> dict[str, Any]:
    """Among the nodes with edges out in both layers: the edges in both, and their share of those in either."""
    both = np.flatnonzero(np.minimum(np.diff(a.indptr), np.diff(b.indptr)))
    a, b = a[both], b[both]
    shared = a.multiply(b).nnz
    return {"nodes": len(both), "shared": shared, "jaccard": shared / max(a.nnz + b.nnz - shared, 1)}


def _degrees(net: BaseNetwork, ids: np.ndarray, directed: csr_array, graph: csr_array) -> dict[str, Any]:
    inward = in_degrees(directed)
    hubs, spread = np.argsort(-inward, kind="stable")[: min(HUBS, np.count_nonzero(inward))], inward - inward.mean()
    degrees = {"out_degree": np.diff(directed.indptr), "in_degree": inward, "degree": np.diff(graph.indptr)}
    return {
        **{
            name: {"min": int(x.min()), "median": float(np.median(x)), "mean": float(x.mean()), "max": int(x.max())}
            for name, x in degrees.items()
        },
        "reciprocity": 2 - graph.nnz / directed.nnz,
        "hubness": float((spread**3).mean() / spread.std() ** 3) if spread.any() else 0.0,
        "hubs": dict(zip(names(net, ids[hubs]), inward[hubs].tolist())),
        "never_listed": int((inward == 0).sum()),
    }


def _components(graph: csr_array) -> dict[str, int]:
    sizes = np.bincount(connected_components(graph, directed=False)[1])
    return {"components": len(sizes), "largest_component": int(sizes.max())}


def _against(own: Topology, other: Topology) -> dict[str, Any]:
    return other._asdict() | {"sigma": own.sigma(other)}


def _against_noise(
    own: Topology, directed: csr_array, dimensions: int, noise: Callable[..., Topology]
) -> dict[str, Any]:
    nodes = directed.shape[0]
    other = noise(nodes, max(round(directed.nnz / nodes), 1), dimensions)
    return _against(own, other) | {"dimensions": dimensions, "extrapolated": nodes > NOISE_NODES}


def _dimensions(net: BaseNetwork, layer: LayerInfo) -> int:
    """Of the layer's dense vectors, or of all that it fuses."""
    if layer.space == "cosine":
        size = net.store.tables(layer.name, np.empty(0, np.int32))[1]["vectors"].shape[1]
    else:
        parts = [net.manifest.layers[name] for name in layer.parts if name in net.manifest.layers]
        size = sum(_dimensions(net, part) for part in parts) or _USUAL_DIMENSIONS
    return min(size, _MOST_DIMENSIONS)
