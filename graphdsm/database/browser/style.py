"""Browser's style sheet, in GraSS: what each node is called, and a colour-blind-safe colour for each layer."""

from __future__ import annotations

import re

from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import label
from graphdsm.database.schema import USUAL_KINDS
from graphdsm.palette import layer_colours, node_colours
from graphdsm.store.protocol import Store

_DEFAULTS = (
    "node { diameter: 50px; color: #A5ABB6; border-color: #9AA1AC; border-width: 2px; "
    "text-color-internal: #FFFFFF; font-size: 10px; }",
    "relationship { color: #A5ABB6; shaft-width: 1px; font-size: 8px; padding: 3px; "
    "text-color-external: #000000; text-color-internal: #FFFFFF; caption: '<type>'; }",
)
_BOOKKEEPING = {"Data": "stored data", "Layer": "{name}", "Network": "network", "Vector": "{name}"}
_GREY = ("#E4E6EA", "#9AA1AC")


def style(store: Store, patched: bool) -> str:
    """Only the local server's ``patched`` Browser can leave the network's own language out of a caption."""
    word = "{name}"
    if len(store.nodes.languages) > 1:
        word += f" {{lang unless {_plain(store.manifest.lang)}}}" if patched else " ({lang})"
    captions = {"word": word, "document": "{text}"}
    rules = [*_DEFAULTS, _node("GraphDSM", "{name}", node_colours("word"))]
    for kind in dict.fromkeys([*USUAL_KINDS, *store.nodes.kinds]):
        rules.append(_node(label(kind), captions.get(kind, "{name}"), node_colours(kind)))
    rules += [_node(f"GraphDSM{name}", caption, _GREY) for name, caption in _BOOKKEEPING.items()]
    for name, colour in layer_colours(store.manifest.layers).items():
        caption = _caption(store.manifest.layers[name], store.manifest.default_layer)
        look = f"color: {colour}; shaft-width: 2px; padding: {3 if caption else 0}px"
        # A caption cannot be empty, but a property that no edge has comes out as nothing.
        rules.append(f"relationship.{name.upper()} {{ {look}; caption: '{caption or '{no_caption}'}'; }}")
    return "\n".join(rules) + "\n"


def _node(name: str, caption: str, colours: tuple[str, str]) -> str:
    fill, border = colours
    return (
        f"node.{name} {{ caption: '{caption}'; diameter: 65px; color: {fill}; border-color: {border}; "
        "text-color-internal: #1A1A1A; font-size: 12px; }"
    )


def _caption(layer: LayerInfo, default: str) -> str:
    """The default layer's many edges go without."""
    if layer.name == default:
        return ""
    if layer.slice:
        return _plain(layer.slice)
    return layer.name if layer.modality in (layer.name, "crossmodal") else f"{layer.name} ({_plain(layer.modality)})"


def _plain(text: str) -> str:
    return re.sub(r"[^\w -]", "", text)
