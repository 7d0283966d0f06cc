"""Two words: the neighbours that they share, and the path between them."""

from __future__ import annotations

import numpy as np

from graphdsm.analysis.adjacency import layer_matrix
from graphdsm.analysis.paths import strongest_chain
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.explorer.routes.words import usual_layers
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.store.protocol import layers_with_edges

MOST_SHARED = 12
MOST_OWN = 6
PATH_DEPTH = 10
"""A chain through near neighbours is longer than one through all, but each step is plain to see."""


def shared(session: Session, question: Question) -> Answer:
    """The best of the neighbours that both words list at any rank, and of those that only one does."""
    ids, layer, available = _pair(session, question)
    edges = session.net.store.edges(layer.name, np.sort(ids))
    first, second = (dict(zip(x.target.tolist(), x.rank.tolist())) for x in (edges[edges.source == id] for id in ids))
    both = sorted((first.keys() & second.keys()) - set(ids), key=lambda id: (first[id] + second[id], id))
    own = [[id for id in ranks if id not in both and id not in ids][:MOST_OWN] for ranks in (first, second)]
    return session.graph([*ids, *both[:MOST_SHARED], *own[0], *own[1]], [(layer.name, edges)]) | {
        "count": len(both),
        "layer": layer.name,
        "available": [layer.name for layer in available],
    }


def path(session: Session, question: Question) -> Answer:
    """The strongest chain between the words, along edges in either direction; no nodes if there is none."""
    net, (ids, layer, _) = session.net, _pair(session, question)
    weights = session.kept(("near", layer.name), lambda: layer_matrix(net, layer, PATH_DEPTH, "union"))
    return {"nodes": session.nodes(strongest_chain(weights.__getitem__, len(net.nodes), *ids)), "n": PATH_DEPTH}


def _pair(session: Session, question: Question) -> tuple[list[int], LayerInfo, list[LayerInfo]]:
    """The two nodes, the layer to show, and the layers in which both have neighbours."""
    net, ids = session.net, [session.find(question, name) for name in ("w", "with")]
    if ids[0] == ids[1]:
        raise InputError(f"Both words are {session.key(ids[0])!r} in this network. Choose another.")
    available = net.layer_infos()
    for id in ids:
        available = layers_with_edges(net.store, np.array([id]), available)
    asked = [layer for layer in session.layers(question) if layer in available]
    return ids, [*asked, *usual_layers(net, available), net.manifest.layer()][0], available
