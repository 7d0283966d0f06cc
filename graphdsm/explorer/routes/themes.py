"""A map of the network: the communities of its words, and the ties between those."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import linked, matrix
from graphdsm.analysis.partitions import Partition, inner_strengths, partition
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.explorer.routes.words import usual_layers
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.features.text.function_words import function_words, is_symbol
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import node_groups

MOST_WORDS = 20_000
"""The commonest so many make the map."""
NEIGHBOURS = 10
MOST_THEMES = 48
LABEL_WORDS = 6
DRAWN_WORDS = 60
LISTED_WORDS = 150


@dataclass(frozen=True)
class Map:
    members: list[np.ndarray]
    """Each theme's nodes, most typical first. The largest theme is the first."""
    ties: np.ndarray
    """For each two themes, the weight between them over what their sizes would give by chance."""

    @classmethod
    def of(cls, net: BaseNetwork, layer: LayerInfo) -> Map:
        ids, weights = _common_words(net, layer)
        if not len(ids):
            raise InputError(f"The layer {layer.name!r} has no edges to make a map of. Search for a word instead.")
        found = _readable_partition(weights)
        typical = inner_strengths(weights, found.groups) * net.nodes.frequencies(ids).clip(1) ** 0.25
        belongs = csr_array((np.ones(len(ids)), (np.arange(len(ids)), found.groups)))[:, :MOST_THEMES]
        between = (belongs.T @ weights @ belongs).toarray()
        ties = between / np.sqrt(np.outer(between.sum(axis=1), between.sum(axis=1)))
        np.fill_diagonal(ties, 0)
        return cls([ids[places] for places in found.members(typical)], ties)


def _readable_partition(weights: csr_array) -> Partition:
    """Leiden's communities, at a resolution that gives about as many as a screen can show."""
    wanted, resolution = min(0.8 * MOST_THEMES, np.sqrt(weights.shape[0]) / 2), 1.0
    for _ in range(3):
        found = partition(weights, resolution, runs=1, seed=0)
        if (count := found.groups.max() + 1) > 0.8 * wanted:
            break
        resolution *= wanted / count
    return found


def _common_words(net: BaseNetwork, layer: LayerInfo) -> tuple[np.ndarray, csr_array]:
    """The layer's commonest content words, and the undirected weights between near neighbours among them."""
    nodes, grammar, groups = net.nodes, function_words(net.manifest.lang), node_groups(net.nodes, [layer])
    known = [id for id, group in enumerate(nodes.groups) if group in groups]
    content = [id for id in known if nodes.names[id] not in grammar and not is_symbol(nodes.names[id])]
    shuffled = np.random.default_rng(0).permutation(np.array(content if len(content) > 1 else known, np.int32))
    ids = np.sort(shuffled[np.argsort(-nodes.frequencies(shuffled), kind="stable")[:MOST_WORDS]])
    n = round(min(NEIGHBOURS * len(shuffled) / max(len(ids), 1), len(ids) // 4 + 1))
    edges = net.store.edges(layer.name, ids, layer.max_rank(max(n, 1)))
    return linked(matrix(edges[np.isin(edges.target, ids)], len(nodes), "union"))


def themes(session: Session, question: Question) -> Answer:
    layer, found = _map(session, question)
    shown = found.members[:MOST_THEMES]
    labels = iter(session.nodes(id for members in shown for id in members[:LABEL_WORDS].tolist()))
    strongest = [(a, b) for a, row in enumerate(found.ties) for b in np.argsort(-row)[:3].tolist() if row[b] > 0]
    return {
        "layer": layer.name,
        "words": sum(map(len, found.members)),
        "count": len(found.members),
        "themes": [{"size": len(x), "nodes": [next(labels) for _ in x[:LABEL_WORDS]]} for x in shown],
        "ties": [[a, b, found.ties[a, b]] for a, b in sorted({(min(pair), max(pair)) for pair in strongest})],
    }


def theme(session: Session, question: Question) -> Answer:
    """One theme's most typical words, and the edges among the first of them."""
    (layer, found), number = _map(session, question), question.get("id", "")
    if number not in map(str, range(len(found.members))):
        raise InputError("There is no such theme. Choose one on the map.")
    members = found.members[int(number)]
    edges = session.net.store.edges(layer.name, np.sort(members[:DRAWN_WORDS]), layer.max_rank(5 * NEIGHBOURS))
    graph = session.graph(members[:LISTED_WORDS].tolist(), [(layer.name, edges)])
    return graph | {"layer": layer.name, "size": len(members)}


def _map(session: Session, question: Question) -> tuple[LayerInfo, Map]:
    net = session.net
    layer = [*session.layers(question), *usual_layers(net, net.layer_infos())][0]
    return layer, session.kept(("themes", layer.name), lambda: Map.of(net, layer))
