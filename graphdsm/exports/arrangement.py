"""A community and a place for every exported node, in a time that grows with the edges alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import linked, matrix
from graphdsm.analysis.partitions import inner_strengths, partition, ties
from graphdsm.core.edges import Edges
from graphdsm.exports.layout import by_distances, free_places, spiral
from graphdsm.exports.selection import Selection
from graphdsm.store.subgraphs import edges_among

NEIGHBOURS = 10
LARGEST_LAID_OUT = 150
"""So many nodes, or else communities, are placed by their distances. Further communities lie around them."""
SPACING = 30
"""Between near nodes, in Gephi's units."""


class Place(NamedTuple):
    community: int
    """From 0 for the largest. Nodes with no edge share the last."""
    x: float
    y: float


def arrange(selection: Selection) -> dict[int, Place]:
    """By node id. In a large network each community is a disc, with its most typical nodes in the middle."""
    ids = np.fromiter(selection.properties, np.int32)
    weights = _near_neighbours(selection, np.sort(ids))[ids][:, ids]
    groups, (having, among) = np.zeros(len(ids), int), linked(weights)
    if len(having):
        found = partition(among, resolution=1, runs=1, seed=0).groups
        groups[:] = found.max() + 1
        groups[having] = found
    if len(ids) > LARGEST_LAID_OUT:
        points = _in_discs(weights, groups)
    else:
        wanted = by_distances(weights.sign().toarray()) * 1.5 * np.sqrt(len(ids))
        points = free_places(wanted, np.ones((len(ids), 2)))
    return dict(zip(ids.tolist(), map(Place, groups.tolist(), *(SPACING * points).T.tolist())))


def _near_neighbours(selection: Selection, ids: np.ndarray) -> csr_array:
    """Each node's first edges, from the default layer if it has any there, or else from the next that has."""
    net, n = selection.net, min(selection.n or NEIGHBOURS, NEIGHBOURS)
    found = Edges.concatenate([])
    for layer in sorted(selection.layers, key=lambda layer: layer.name != net.manifest.default_layer):
        if len(np.unique(found.source)) < len(ids):
            edges = edges_among(net.store, layer, n, ids)
            found = Edges.concatenate([found, edges[~np.isin(edges.source, found.source)]])
    return matrix(found, len(net.nodes), "union")


def _in_discs(weights: csr_array, groups: np.ndarray) -> np.ndarray:
    counts, closeness = np.bincount(groups), ties(weights, groups, LARGEST_LAID_OUT)
    widths = 2 * np.sqrt(counts / np.pi) + 2
    large, small = widths[:LARGEST_LAID_OUT], widths[LARGEST_LAID_OUT:]
    lengths = np.divide(1, np.sqrt(closeness), out=np.zeros_like(closeness), where=closeness > 0)
    centres = free_places(by_distances(lengths) * 0.6 * np.linalg.norm(large), np.column_stack([large, large]))
    if len(small):
        inner = np.pi * ((np.linalg.norm(centres, axis=1) + large).max() / (1.2 * small.max())) ** 2
        centres = np.vstack([centres, 1.2 * small.max() * spiral(len(small), first=int(inner) + 1)])
    order = np.lexsort((-inner_strengths(weights, groups), groups))
    points = centres[groups]
    points[order] += np.vstack([spiral(count) for count in counts])
    return points
