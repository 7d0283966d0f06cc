"""A word's neighbourhood as one interactive page that needs no connection, drawn by vis-network."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from dataclasses import dataclass, field
from html import escape
from importlib import metadata, resources
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.errors import InputError
from graphdsm.exports.selection import Selection
from graphdsm.palette import NODE_COLOURS, layer_colours
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import sole_language
from graphdsm.store.picture_links import word_pictures
from graphdsm.store.thumbnails import read_thumbnails

USUAL_N = 8
MOST_NODES = 1500
_LIBRARY = "pyvis/lib/vis-9.1.2/vis-network.min.js"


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
            f'style="width: 100%; height: {self.height:d}px; border: 1px solid #ddd"></iframe>'
        )


@reads
def view(
    net: BaseNetwork, words: Names, layers: Names, n: int | None, *, radius: int, lang: str | None, height: int = 640
) -> View:
    """The n (default 8) neighbours of a word or words in each layer, with the words' pictures."""
    selection = Selection.of(net, layers, USUAL_N if n is None else n, words, radius, lang)
    if selection.centres is None:
        selection.centres = _showpiece(selection)
    if len(selection.properties) > MOST_NODES:
        raise InputError(
            f"The page would have {len(selection.properties):,} nodes, and more than {MOST_NODES:,} cannot be read. "
            "Lower n or the radius, choose fewer layers, or export to .gexf for Gephi."
        )
    colours, centres = layer_colours(net.layers), selection.centres.tolist()
    title = ", ".join(net.nodes.names[id] for id in centres)
    edges = [
        [source, target, layer.name, round(weight, 4), rank]
        for layer, block in selection.blocks()
        for source, target, weight, rank in zip(*(column.tolist() for column in block.columns))
    ]
    drawn = [layer for layer in selection.layers if any(edge[2] == layer.name for edge in edges)]
    # Pictures and translations would crowd out a word's own neighbours, so unless asked for they start switched off.
    plain = [] if layers else [layer for layer in drawn if sole_language([layer])]
    legend = [
        {"name": x.name, "modality": x.modality, "colour": colours[x.name], "on": x in (plain or drawn)} for x in drawn
    ]
    data = {
        "title": title,
        "centres": centres,
        "radius": radius,
        "kinds": NODE_COLOURS,
        "layers": legend,
        "nodes": _nodes(selection, net.nodes.langs[centres[0]]),
        "edges": edges,
    }
    slots = {
        "DATA": json.dumps(data).replace("<", "\\u003c"),
        "LIBRARY": re.sub("//# sourceMappingURL=.*", "", _library()),
        "SCRIPT": _own_file("page.js"),
    }
    html = re.sub(r"/\*([A-Z]+)\*/", lambda slot: slots[slot[1]], _own_file("page.html"))
    return View(html, title, len(selection.properties), len(edges), height)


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


def _nodes(selection: Selection, lang: str) -> list[dict[str, Any]]:
    net, nodes = selection.net, {id: selection.net.nodes[id] for id in selection.properties}
    own = {id: node.name for id, node in nodes.items() if (node.kind, node.lang) == ("word", net.manifest.lang)}
    typical = word_pictures(net, list(own.values()))
    pictures = {id: typical[name][0] for id, name in own.items() if name in typical}
    pictures |= {id: node.name for id, node in nodes.items() if node.kind == "image"}
    jpegs = read_thumbnails(net, list(pictures.values()))
    found = []
    for id, node in nodes.items():
        properties, jpeg = selection.properties[id], jpegs.get(pictures.get(id, ""))
        label = str(properties.get("text", node.name)) if node.kind == "document" else node.name
        details = {key: f"{x:.4g}" if isinstance(x, float) else str(x) for key, x in properties.items()}
        found.append(
            node._asdict()
            | {"id": id, "label": label if node.lang in (lang, "") else f"{label} ({node.lang})", "details": details}
            | ({"picture": "data:image/jpeg;base64," + b64encode(jpeg).decode()} if jpeg else {})
        )
    return found


def _library() -> str:
    """Importing pyvis would load IPython, and only its copy of the script is wanted."""
    return Path(str(metadata.distribution("pyvis").locate_file(_LIBRARY))).read_text(encoding="utf-8")


def _own_file(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
