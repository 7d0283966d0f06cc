"""Clustering and path length of an undirected graph, and of the two graphs that it is compared with."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphdsm._runtime.compiling import compiled
from graphdsm.analysis.adjacency import generator, linked, matrix, sample
from graphdsm.core.edges import Edges
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine

NOISE_NODES = 10_000
"""The largest graph of noise that is made, since its cost grows with the square."""


class Topology(NamedTuple):
    clustering: float
    path_length: float

    def sigma(self, other: Topology) -> float | None:
        """Small-worldness (Humphries and Gurney 2008): (C / C') / (L / L'); None if the other has no triangle."""
        if not other.clustering:
            return None
        return self.clustering / other.clustering / (self.path_length / other.path_length)


def topology_of(graph: csr_array, samples: int, seed: int) -> Topology:
    """The mean local clustering, and the mean steps from sampled nodes to the rest of the largest component."""
    parts = connected_components(graph, directed=False)[1]
    largest = np.flatnonzero(parts == np.bincount(parts).argmax())
    sources = largest[sample(len(largest), samples, generator(seed))]
    starts, targets = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    steps = sum(_total_steps(starts, targets, sources[i : i + 64]) for i in range(0, len(sources), 64))
    degrees = np.diff(starts)
    clustering = 2 * _triangles(starts, targets) / np.maximum(degrees * (degrees - 1), 1)
    return Topology(float(clustering.mean()), steps / len(sources) / (len(largest) - 1))


def random_topology(nodes: int, edges: int, samples: int, seed: int) -> Topology:
    """Of a graph whose edges join pairs chosen uniformly. Its clustering is the expected one: the density."""
    pairs = nodes * (nodes - 1) // 2
    chosen = generator(seed).choice(pairs, edges, replace=False)
    high = ((1 + np.sqrt(1 + 8 * chosen)) // 2).astype(np.int64)
    drawn = Edges.of(high, chosen - high * (high - 1) // 2, np.ones(edges), np.ones(edges))
    return Topology(edges / pairs, topology_of(matrix(drawn, nodes, "union"), samples, seed).path_length)


def noise_topology(nodes: int, n: int, dimensions: int, samples: int, seed: int) -> Topology:
    """Of the graph that joins Gaussian vectors to their n nearest. Beyond NOISE_NODES, a power law extends it."""
    if nodes > NOISE_NODES:
        small, large = (np.array(noise_topology(NOISE_NODES // x, n, dimensions, samples, seed)) for x in (4, 1))
        return Topology(*(large * (large / small) ** (np.log(nodes / NOISE_NODES) / np.log(4))).tolist())
    # A stream of its own: vectors that a user drew from the same seed must not come out again.
    vectors = generator(seed).spawn(1)[0].standard_normal((nodes, dimensions), np.float32)
    graph = linked(matrix(top_n(Cosine(np.arange(nodes), vectors), n, label="Noise"), nodes, "union"))[1]
    return topology_of(graph, samples, seed) if graph.nnz else Topology(0.0, 1.0)


@compiled()
def _triangles(starts: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each node's triangles. Edges are followed only towards higher degrees, so a hub costs little."""
    size = len(starts) - 1
    height = (starts[1:] - starts[:-1]) * size + np.arange(size)
    ends, upward = starts[:-1].copy(), np.empty_like(targets)
    for a in range(size):
        for b in targets[starts[a] : starts[a + 1]]:
            if height[b] > height[a]:
                upward[ends[a]] = b
                ends[a] += 1
    counts, marked = np.zeros(size, np.int64), np.full(size, -1)
    for a in range(size):
        marked[upward[starts[a] : ends[a]]] = a
        for b in upward[starts[a] : ends[a]]:
            for c in upward[starts[b] : ends[b]]:
                if marked[c] == a:
                    counts[a] += 1
                    counts[b] += 1
                    counts[c] += 1
    return counts


@compiled()
def _total_steps(starts: np.ndarray, targets: np.ndarray, sources: np.ndarray) -> int:
    """The sum of the steps from up to 64 sources to all that they reach: one search, with a bit for each source."""
    one, seen = np.uint64(1), np.zeros(len(starts) - 1, np.uint64)
    for bit, source in enumerate(sources):
        seen[source] = one << np.uint64(bit)
    front, depth, total = seen.copy(), 0, 0
    while front.any():
        arrived, depth = np.zeros_like(seen), depth + 1
        for node in np.flatnonzero(front):
            for target in targets[starts[node] : starts[node + 1]]:
                arrived[target] |= front[node]
        front = arrived & ~seen
        seen |= front
        for bits in front:
            while bits:
                bits &= bits - one
                total += depth
    return total
