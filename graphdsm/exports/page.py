"""The explorer's page with a word's neighbourhood inside it, so that it needs no server and no connection."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass, field
from html import escape
from itertools import product

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.explorer.page import front_end
from graphdsm.explorer.routes.cypher import statements
from graphdsm.explorer.routes.evidence import why
from graphdsm.explorer.routes.network import network
from graphdsm.explorer.routes.words import shown
from graphdsm.explorer.session import Answer, Session
from graphdsm.exports.selection import Selection
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import sole_language
from graphdsm.store.protocol import layers_with_edges
from graphdsm.store.sounds import read_excerpts
from graphdsm.store.thumbnails import read_thumbnails

USUAL_N = 8
MOST_NODES = 1500
MOST_SOUNDS = 100
MOST_EVIDENCE = 100
"""The page has the evidence for so many of its words' own edges, the nearest first."""


@dataclass(frozen=True)
class View:
    """A page, which Jupyter shows in a frame."""

    html: str = field(repr=False)
    title: str
    nodes: int
    edges: int
    height: int

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{escape(self.title)}" sandbox="allow-scripts" srcdoc="{escape(self.html)}" '
            f'style="width: 100%; height: {self.height:d}px; border: 1px solid #8884"></iframe>'
        )


@reads
def view(
    net: BaseNetwork,
    words: Names,
    layers: Names,
    n: int | None,
    *,
    radius: int,
    lang: str | None,
    sentences: bool,
    height: int = 640,
) -> View:
    """The n (default 8) neighbours of a word or words in each layer, with their pictures and their evidence."""
    n = USUAL_N if n is None else n
    selection, session = Selection.of(net, layers, n, words, radius, lang), Session(net)
    if selection.centres is None:
        selection.centres = _showpiece(selection)
    centres, switched_on = selection.centres.tolist(), _switched_on(selection, chosen=bool(layers))
    if len(selection.properties) > MOST_NODES:
        raise InputError(
            f"The page would have {len(selection.properties):,} nodes, and more than {MOST_NODES:,} cannot be read. "
            "Lower n or the radius, choose fewer layers, or export to .gexf for Gephi."
        )
    graph = session.graph(selection.properties, [(layer.name, edges) for layer, edges in selection.blocks()])
    graph |= {"centres": [session.key(id) for id in centres], "radius": radius, "deepest": n}
    graph["layers"] = [layer.name for layer in switched_on]
    keys, evidence = [node["key"] for node in graph["nodes"]], _evidence(session, graph, sentences)
    pictures = [node["picture"] for node in graph["nodes"]] + [x["name"] for y in evidence for x in y["pictures"]]
    sounds = [x["label"] for x in graph["nodes"] if x["kind"] == "sound"]
    sounds = list(dict.fromkeys(sounds + [x["name"] for y in evidence for x in y["sounds"]]))[:MOST_SOUNDS]
    question = {"layers": ",".join(layer.name for layer in selection.layers), "n": str(n)}
    answers = {
        "network": network(session, {}) | {"views": ["word"], "name": ""},
        "graph": graph,
        "properties": [shown(properties) for properties in selection.properties.values()],
        "statements": [statements(session, {"w": key, **question}) for key in keys],
        "evidence": evidence,
        "pictures": {name: b64encode(jpeg).decode() for name, jpeg in read_thumbnails(net, pictures).items()},
        "sounds": {name: b64encode(mp3).decode() for name, mp3 in read_excerpts(net, sounds).items()},
    }
    title = ", ".join(net.nodes.names[id] for id in centres)
    return View(front_end(answers), title, len(keys), len(graph["edges"]), height)


def _switched_on(selection: Selection, chosen: bool) -> list[LayerInfo]:
    """Unless they were chosen, pictures and translations start switched off for a word that has other neighbours."""
    net, centres = selection.net, selection.centres
    assert centres is not None
    having = layers_with_edges(net.store, centres, selection.layers)
    if not having and (others := layers_with_edges(net.store, centres)):
        raise InputError(
            f"{net.nodes.names[centres[0]]!r} has no neighbours in {', '.join(x.name for x in selection.layers)}. "
            f"It has some in: {', '.join(x.name for x in others)}. Choose one of those with --layer."
        )
    return having if chosen else [layer for layer in having if sole_language([layer])] or having


def _evidence(session: Session, graph: Answer, sentences: bool) -> list[Answer]:
    """For each of the page's words, and for their edges. Sentences are in it only if they were asked for."""
    keys, centres = [node["key"] for node in graph["nodes"]], graph["centres"]
    nearest_first = sorted(graph["edges"], key=lambda edge: edge[-1])
    pairs = [(keys[a], keys[b]) for a, b, *_ in nearest_first if keys[a] in centres and a != b]
    asked = list(dict.fromkeys([(centre, "") for centre in centres] + pairs))[:MOST_EVIDENCE]
    found = [why(session, {"w": a, "with": b}, quote=sentences) for a, b in asked]
    if sentences and not any(x["sentences"] for x in found) and (note := found[0]["note"]):
        raise InputError(f"The page cannot have sentences. {note}")
    return [answer | {"note": None} for answer in found]


def _showpiece(selection: Selection) -> np.ndarray:
    """Of the fairly common words that the sparsest layer knows, the one on whose neighbours the layers agree most."""
    net, layers = selection.net, sorted(selection.layers, key=lambda layer: layer.edges)
    words, ids = net.nodes.ids("word", net.manifest.lang), np.empty(0, np.int32)
    for among, layer in product((words, None), layers):
        if len(ids := np.unique(net.store.edges(layer.name, among, 1).source)):
            break
    if not len(ids):
        raise InputError("These layers have no edges to draw. Choose others.")
    ids = ids[np.argsort(-net.nodes.frequencies(ids), kind="stable")][len(ids) // 50 :][:200]
    edges = Edges.concatenate(net.store.edges(x.name, np.sort(ids), x.max_rank(selection.n)) for x in layers)
    pairs, counts = np.unique([edges.source, edges.target], axis=1, return_counts=True)
    return ids[[np.bincount(pairs[0], counts * (counts - 1))[ids].argmax()]]
