"""Layers as sparse matrices, and node ids back as the words that users type."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from graphdsm.core.edges import Edges, check_view
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import language


def matrix(edges: Edges, size: int, view: str = "directed") -> csr_array:
    """The weights, with a row and a column for each node, in one of the views of ``Network.layer_graph``.

    An edit can leave loops, repeats and weights that are not positive: the strongest repeat stays, the others go.
    """
    check_view(view)
    edges = edges[(edges.source != edges.target) & (edges.weight > 0)]
    weights = csr_array((edges.weight.astype(float), (edges.source, edges.target)), (size, size))
    if weights.nnz < len(edges):
        edges = edges[np.argsort(-edges.weight)]
        first = np.unique(edges.pair_keys, return_index=True)[1]
        return matrix(edges[first], size, view)
    if view == "directed":
        return weights
    either = weights.maximum(weights.T)
    return csr_array(either if view == "union" else either.multiply(weights.minimum(weights.T) > 0))


def layer_matrix(
    net: BaseNetwork, layer: LayerInfo, n: int | None, view: str = "directed", ids: np.ndarray | None = None
) -> csr_array:
    """A layer's neighbourhoods of size n: all of them, or those of the given nodes."""
    return matrix(net.store.edges(layer.name, ids, layer.max_rank(n)), len(net.nodes), view)


def linked(weights: csr_array) -> tuple[np.ndarray, csr_array]:
    """The nodes that have an edge, and the matrix of those alone."""
    ids = np.flatnonzero(np.diff(weights.indptr) + in_degrees(weights))
    return ids, weights[ids][:, ids]


def linked_layer(net: BaseNetwork, layer: LayerInfo, n: int, view: str) -> tuple[np.ndarray, csr_array]:
    """``linked`` for a layer, which must have edges."""
    ids, weights = linked(layer_matrix(net, layer, n, view))
    if not len(ids):
        raise InputError(f"The layer {layer.name!r} has no edges within n={n}. Choose another layer or a larger n.")
    return ids, weights


def in_degrees(weights: csr_array) -> np.ndarray:
    return np.bincount(weights.indices, minlength=weights.shape[1])


def names(net: BaseNetwork, ids: Iterable[int], lang: str | None = None) -> list[str]:
    """Words of the language as themselves, and any other node by its key, such as ``word:de:hund``."""
    nodes, lang = net.nodes, language(net.store, lang)
    return [nodes.names[id] if (nodes.kinds[id], nodes.langs[id]) == ("word", lang) else nodes.keys[id] for id in ids]


def generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    return np.random.default_rng(seed)


def sample(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Up to ``most`` distinct positions below ``size``, in order."""
    if most < 1:
        raise InputError(f"samples must be at least 1, not {most}.")
    return np.sort(rng.choice(size, min(size, most), replace=False))
