"""A word's counterparts in another language."""

from __future__ import annotations

import numpy as np

from graphdsm.core.edges import Neighbor
from graphdsm.errors import InputError, UnknownWordError
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import language, require_words

TRANSLATION = "translation"
_LAYERS = (TRANSLATION, "multilingual")


@reads
def translate(net: BaseNetwork, word: str, to: str, lang: str | None, layer: str | None, n: int) -> list[Neighbor]:
    """The n words of the language ``to`` that are closest to a word."""
    layer = layer or next((name for name in _LAYERS if name in net.manifest.layers), None)
    if layer is None:
        raise InputError(
            "This network links no languages. Run `graphdsm align` with documents in several, or `graphdsm embed`."
        )
    info, to, nodes = net.manifest.layer(layer), language(net.store, to), net.nodes
    source = require_words(net.store, [word], lang)
    if nodes.langs[source[0]] == to:
        raise InputError(f"{word!r} is read as a word of {to!r} already. Give its language with --lang.")
    if info.settings.get("ranks") == "by language" and n <= info.depth:
        edges = net.store.edges(info.name, source, info.max_rank(n))
        edges = edges[np.array([nodes.langs[target] == to for target in edges.target], bool)]
    else:
        from graphdsm.neighbors.search import top_n

        targets = nodes.ids("word", to)
        edges = top_n(net.space(info.name, np.union1d(source, targets)), info.max_rank(n), source, targets)
    if not len(edges):
        raise UnknownWordError(
            f"The layer {info.name!r} links {word!r} to no word of {to!r}. "
            "It needs documents in both languages, and more that use this word, or a lower --min-count."
        )
    return edges.as_neighbors(nodes)
