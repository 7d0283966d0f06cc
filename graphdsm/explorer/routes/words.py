"""One node: its neighbourhood, and what is known of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import Node
from graphdsm.errors import GraphDSMError
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.retrieval.translation import translate
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import sole_language
from graphdsm.store.protocol import layers_with_edges

DEEPEST = 40
"""The front end gets so many ranks at once, and its slider chooses among them."""
TRANSLATIONS = 3
MOST_LANGUAGES = 12


def around(session: Session, question: Question) -> Answer:
    """A node's neighbours and the edges among them: in the layers asked for, or else in one that has any."""
    net, centre = session.net, session.find(question)
    ids, asked = np.array([centre]), session.layers(question)
    available = layers_with_edges(net.store, ids)
    layers = [layer for layer in asked if layer in available] or usual_layers(net, available)[:1]
    spokes = [net.store.edges(layer.name, ids, layer.max_rank(DEEPEST)) for layer in layers]
    members = np.unique(np.concatenate([ids, *(edges.target for edges in spokes)]))
    edges = [(layer.name, net.store.edges(layer.name, members, layer.max_rank(DEEPEST))) for layer in layers]
    return session.graph(members.tolist(), edges) | {
        "centres": [session.key(centre)],
        "radius": 1,
        "deepest": min(DEEPEST, max((layer.depth for layer in layers), default=1)),
        "layers": [layer.name for layer in layers],
        "available": [layer.name for layer in available],
    }


def usual_layers(net: BaseNetwork, layers: Sequence[LayerInfo]) -> list[LayerInfo]:
    """The default layer first, then those of one language's words, and those with other kinds of node last."""

    def order(layer: LayerInfo) -> tuple[bool, ...]:
        mixed = any(not group.startswith("word:") for group in layer.among)
        return layer.name != net.manifest.default_layer, sole_language([layer]) is None, mixed

    return sorted(layers, key=order)


def details(session: Session, question: Question) -> Answer:
    id = session.find(question)
    properties = session.net.store.properties(np.array([id])).get(id, {})
    return {"properties": shown(properties), "translations": _translations(session, id)}


def shown(properties: Answer) -> dict[str, str]:
    """Properties of any type, as short texts."""

    def text(value: object) -> str:
        if isinstance(value, list | tuple):
            return ", ".join(map(text, value[:12])) + (", …" if len(value) > 12 else "")
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    return {name: f"{x:,}" if name == "frequency" and isinstance(x, int) else text(x) for name, x in properties.items()}


def _translations(session: Session, id: int) -> list[Answer]:
    net, found = session.net, []
    others = [lang for lang in net.nodes.languages if lang != net.nodes.langs[id]]
    for lang in others[:MOST_LANGUAGES] if net.nodes.kinds[id] == "word" else ():
        with suppress(GraphDSMError):
            words = translate(net, session.key(id), lang, None, None, TRANSLATIONS)
            ids = net.nodes.find(Node("word", x.word, lang) for x in words)
            found.append({"lang": lang, "nodes": session.nodes(ids.tolist())})
    return found
