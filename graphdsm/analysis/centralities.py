"""How central each node is in a layer."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL
from graphdsm.analysis.adjacency import generator, in_degrees, linked_layer, names, sample
from graphdsm.analysis.write_back import write_back
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.sparse_rows import row_shares
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import node_keys

MEASURES = ("pagerank", "degree", "strength", "betweenness", "closeness", "density", "mean_similarity")
_VISITS = 20_000_000
"""By default, shortest paths start from as many nodes as keeps sources x nodes below this."""


@reads
def centrality(
    net: BaseNetwork,
    layer: str | None,
    n: int,
    measures: str | Sequence[str],
    *,
    edges: str,
    samples: int | None,
    seed: int,
    write: bool | str,
) -> list[dict[str, Any]]:
    """A row for each node that has an edge, with ``word``, ``node`` and the measures, best first by the first one."""
    measures = [measures] if isinstance(measures, str) else list(measures)
    if not measures or set(measures) - set(MEASURES):
        raise InputError(f"Choose measures from {', '.join(MEASURES)}, not {measures}.")
    info = net.manifest.layer(layer)
    ids, weights = linked_layer(net, info, n, edges)
    values = {"degree": in_degrees(weights), "strength": weights.sum(axis=0)}
    if "pagerank" in measures:
        values["pagerank"] = pagerank(weights)
    if {"betweenness", "closeness"} & set(measures):
        sources = sample(len(ids), max(_VISITS // len(ids), 100) if samples is None else samples, generator(seed))
        values["betweenness"], values["closeness"] = path_centralities(weights, sources)
    if "density" in measures:
        values["density"] = _density(net, info, n, ids)
    if "mean_similarity" in measures:
        space = net.space(info.name)
        values["mean_similarity"] = np.append(space.moments()[:, 0], 0)[space.locate(ids)]
    order = np.argsort(-values[measures[0]], kind="stable")
    ids, keys, columns = ids[order], node_keys(net.nodes, [info]), {x: values[x][order].tolist() for x in measures}
    write_back(net, write, ids, columns)
    table = {"word": names(net, ids), "node": [keys[id] for id in ids], **columns}
    return [dict(zip(table, row)) for row in zip(*table.values())]


def _density(net: BaseNetwork, layer: LayerInfo, n: int, ids: np.ndarray) -> np.ndarray:
    """Each node's mean similarity with its n nearest neighbours; 0 if it has none."""
    lists = net.store.edges(layer.name, ids, layer.max_rank(n)).lists(ids)
    scores = net.space(layer.name).scores(ids.astype(np.int32), lists)
    return np.nansum(scores, axis=1, dtype=float) / np.maximum((~np.isnan(scores)).sum(axis=1), 1)


def pagerank(weights: csr_array, damping: float = 0.85) -> np.ndarray:
    """Where a walker is, who follows edges by weight, and jumps anywhere with chance 1 - damping or at a dead end."""
    inflow, size = row_shares(weights).T, weights.shape[0]
    ranks, change = np.full(size, 1 / size), 1.0
    while change > 1e-10:
        walked = damping * (inflow @ ranks)
        walked += (1 - walked.sum()) / size
        ranks, change = walked, np.abs(walked - ranks).sum()
    return ranks


def path_centralities(weights: csr_array, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Betweenness and harmonic closeness under the distance 1 / weight, averaged over paths from the sources.

    Betweenness is the share of shortest paths between two other nodes that pass through a node (Brandes 2001).
    Closeness is the mean of 1 / distance from the other nodes to it.
    """
    size, batches = weights.shape[0], np.array_split(sources, len(sources) // 16 + 1)
    work = partial(_brandes, weights.indptr.astype(np.int64), weights.indices.astype(np.int32), 1 / weights.data)
    through, nearness = sum(progress(LOCAL.map(work, batches), "Shortest paths", len(batches)), np.zeros((2, size)))
    others = np.maximum(len(sources) - np.isin(np.arange(size), sources), 1)
    return through / others / max(size - 2, 1), nearness / others


@compiled()
def _brandes(starts: np.ndarray, targets: np.ndarray, lengths: np.ndarray, sources: np.ndarray) -> np.ndarray:
    size = len(starts) - 1
    totals, order = np.zeros((2, size)), np.empty(size, np.int64)
    for source in sources:
        distance, paths, owed = np.full(size, np.inf), np.zeros(size), np.zeros(size)
        distance[source], paths[source], settled = 0.0, 1.0, 0
        heap = [(0.0, np.int64(source))]
        while heap:
            far, node = heapq.heappop(heap)
            if far > distance[node]:
                continue
            order[settled] = node
            settled += 1
            for edge in range(starts[node], starts[node + 1]):
                target, offer = targets[edge], far + lengths[edge]
                if offer < distance[target]:
                    distance[target], paths[target] = offer, paths[node]
                    heapq.heappush(heap, (offer, np.int64(target)))
                elif offer == distance[target]:
                    paths[target] += paths[node]
        for node in order[1:settled][::-1]:
            for edge in range(starts[node], starts[node + 1]):
                target = targets[edge]
                if distance[node] + lengths[edge] == distance[target]:
                    owed[node] += paths[node] / paths[target] * (1 + owed[target])
            totals[0, node] += owed[node]
            totals[1, node] += 1 / distance[node]
    return totals
