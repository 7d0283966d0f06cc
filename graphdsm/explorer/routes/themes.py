"""The map of the network's themes, and one theme's words."""

from __future__ import annotations

import numpy as np

from graphdsm.analysis.themes import MOST_THEMES, NEIGHBOURS, Themes
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.explorer.routes.words import usual_layers
from graphdsm.explorer.session import Answer, Question, Session

LABEL_WORDS = 6
DRAWN_WORDS = 60
LISTED_WORDS = 150


def themes(session: Session, question: Question) -> Answer:
    layer, found = _map(session, question)
    shown = found.members[:MOST_THEMES]
    labels = iter(session.nodes(id for members in shown for id in members[:LABEL_WORDS].tolist()))
    return {
        "layer": layer.name,
        "words": sum(map(len, found.members)),
        "count": len(found.members),
        "themes": [{"size": len(x), "nodes": [next(labels) for _ in x[:LABEL_WORDS]]} for x in shown],
        "ties": [[a, b, found.ties[a, b]] for a, b in found.strongest_ties()],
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


def _map(session: Session, question: Question) -> tuple[LayerInfo, Themes]:
    net = session.net
    layer = [*session.layers(question), *usual_layers(net, net.layer_infos())][0]
    return layer, session.kept(("themes", layer.name), lambda: Themes.of(net, layer))
