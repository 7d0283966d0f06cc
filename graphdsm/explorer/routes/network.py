"""What the front end needs to know of a network before it draws anything."""

from __future__ import annotations

from collections import Counter

from graphdsm.core.manifest import LayerInfo
from graphdsm.explorer.routes import compare
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.palette import layer_colours, node_colours
from graphdsm.retrieval.index import MODEL
from graphdsm.store.lookup import sole_language
from graphdsm.store.thumbnails import THUMBNAILS

_MEANINGS = {
    "cooc": "meet in the same sentences",
    "context": "have the same words beside them",
    "latent": "are used alike in text",
    "visual": "have pictures that look alike",
    "audio": "have recordings that sound alike",
    "sounds": "between a word and the recordings that it tags",
    "translation": "name the same pictures in two languages",
    "pictures": "from a word to the pictures that fit it",
    "documents": "from a picture to the texts that fit it",
    "lookalikes": "from a picture to the pictures that look like it",
    "illustrations": "from a text to the pictures that fit it",
}


def network(session: Session, question: Question) -> Answer:
    net = session.net
    manifest, colours, folder = net.manifest, layer_colours(net.layers), getattr(net.store, "folder", None)
    counts = Counter(net.nodes.kinds)
    layers = [
        {
            "name": layer.name,
            "meaning": _meaning(layer),
            "colour": colours[layer.name],
            "depth": layer.depth,
            "share": layer.max_rank(2) / 2,
            "of_words": sole_language([layer]) is not None,
        }
        for layer in net.layer_infos()
    ]
    sides = compare.sides(net)
    offered = {"compare": len(sides) > 1, "search": MODEL in manifest.attachments}
    views = ["themes", "theme", "word", "senses", "pair", *(view for view in offered if offered[view])]
    return {
        "name": folder.name if folder else "",
        "lang": manifest.lang,
        "languages": net.nodes.languages,
        "counts": counts,
        "sentences": manifest.report.get("text", {}).get("sentences", 0),
        "kinds": {kind: node_colours(kind)[1] for kind in counts},
        "layers": layers,
        "default_layer": manifest.default_layer,
        "has_thumbnails": THUMBNAILS in manifest.attachments,
        "views": views if "word" in counts or not offered["search"] else ["search", "word"],
        "sides": sides,
    }


def _meaning(layer: LayerInfo) -> str:
    if layer.slice:
        return f"are used alike in {layer.slice}"
    if layer.has_given_edges:
        return "from a cue to its responses"
    return f"{' + '.join(layer.parts)} together" if layer.parts else _MEANINGS.get(layer.name, layer.modality)
