"""Write captions into a network, as documents linked to their pictures and words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePath

import numpy as np
from PIL import Image

from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.features.text.documents import Texts
from graphdsm.loaders import decode_picture
from graphdsm.retrieval.spelling import node_spelling
from graphdsm.store.base import BaseNetwork
from graphdsm.store.thumbnails import add_thumbnails, read_thumbnails
from graphdsm.store.word_names import own_words

CAPTIONS = "captions"
"""The layer from a picture to its generated captions."""
MENTIONS = "mentions"
"""The layer from a generated caption to its words."""
_SAME_PICTURE = 6
"""The mean difference in grey levels up to which two thumbnails show one picture."""


def add_captions(net: BaseNetwork, lang: str, captions: Mapping[str, str], thumbnails: Mapping[str, bytes]) -> None:
    """Add a caption for each picture's path. It replaces an earlier generated one of that picture and language."""
    names = _node_names(net, {path: thumbnails[path] for path in captions})
    earlier = [id for id in net.nodes.ids("document") if net.nodes.properties(id).get("generated")]
    documents = {net.nodes[id]: net.nodes.properties(id) for id in earlier}
    for path, text in captions.items():
        node = Node("document", f"{names[path]}#{lang}-generated", lang)
        documents[node] = {"text": text, "image": names[path], "generated": True}
    documents = dict(sorted(documents.items()))
    net.revise(spelling=node_spelling(net))
    raw, langs = [properties["text"] for properties in documents.values()], [node.lang for node in documents]
    texts = Texts.of(raw, langs, net.manifest.spelling)
    own = own_words(
        net, Counter(Node("word", x, lang) for lang, words in zip(texts.langs, texts.tokens) for x in words)
    )
    links: dict[str, dict[Node, list[Node]]] = {CAPTIONS: {}, MENTIONS: {}}
    for (node, properties), words in zip(documents.items(), texts.tokens):
        links[CAPTIONS].setdefault(Node("image", properties["image"]), []).append(node)
        links[MENTIONS][node] = list(dict.fromkeys(own[Node("word", word, node.lang)] for word in words))

    for layer in links if earlier else ():
        net.remove_layer(layer)
    linked = [*links[CAPTIONS], *(word for words in links[MENTIONS].values() for word in words)]
    net.add_nodes({node: {} for node in linked} | documents, removing=documents)
    for layer, modality in ((CAPTIONS, "crossmodal"), (MENTIONS, "text")):
        edges = _edges(net, links[layer])
        net.add_layer(layer, modality, int(edges.rank.max()), edges)
    add_thumbnails(net, {names[path]: thumbnails[path] for path in captions} | read_thumbnails(net))


def _edges(net: BaseNetwork, links: Mapping[Node, Iterable[Node]]) -> Edges:
    rows = [(source, target, rank) for source, targets in links.items() for rank, target in enumerate(targets, 1)]
    sources, targets, ranks = zip(*rows)
    return Edges.of(net.nodes.find(sources), net.nodes.find(targets), np.ones(len(rows)), ranks)


def _node_names(net: BaseNetwork, thumbnails: Mapping[str, bytes]) -> dict[str, str]:
    """The node for each path: the network's picture of that file name if it looks the same, else a new one."""
    namesakes: dict[str, dict[str, bytes]] = {}
    for name, thumbnail in read_thumbnails(net).items():
        namesakes.setdefault(PurePath(name).name.partition("~")[0], {})[name] = thumbnail
    names = {}
    for path, thumbnail in thumbnails.items():
        file = PurePath(path).name
        known = namesakes.setdefault(file.partition("~")[0], {})
        same = (name for name, other in known.items() if _difference(thumbnail, other) <= _SAME_PICTURE)
        names[path] = next(same, None) or (f"{file}~{len(known) + 1}" if file in known else file)
        known.setdefault(names[path], thumbnail)
    return names


def _difference(first: bytes, second: bytes) -> float:
    frames = (decode_picture(jpeg, "A thumbnail")[0] for jpeg in (first, second))
    a, b = (np.array(Image.fromarray(frame).resize((16, 16)), float) for frame in frames)
    return float(np.abs(a - b).mean())
