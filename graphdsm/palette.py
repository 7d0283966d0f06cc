"""The colours of layers and nodes, wherever they are drawn: Okabe and Ito's and Paul Tol's, for colour-blind eyes."""

from __future__ import annotations

import colorsys
import zlib
from collections.abc import Iterable
from itertools import cycle

NODE_COLOURS = {
    "word": ("#F3EEE2", "#B9AE92"),
    "image": ("#FBD9BF", "#D55E00"),
    "document": ("#CFE6F5", "#0072B2"),
    "sound": ("#C9EBDF", "#009E73"),
}
"""The fill and the border of the usual kinds of node."""

_LAYER_COLOURS = {"latent": "#0072B2", "cooc": "#56B4E9", "context": "#009E73", "visual": "#D55E00", "fused": "#CC79A7"}
_SPARE = ("#E69F00", "#332288", "#117733", "#882255", "#999933", "#44AA99")


def node_colours(kind: str) -> tuple[str, str]:
    """The fill and the border of any kind of node. A kind with no colours of its own gets some by its name."""
    border = _SPARE[zlib.crc32(kind.encode(errors="replace")) % len(_SPARE)]
    fill = "#" + bytes(255 - (255 - channel) // 4 for channel in bytes.fromhex(border[1:])).hex().upper()
    return NODE_COLOURS.get(kind, (fill, border))


def layer_colours(layers: Iterable[str]) -> dict[str, str]:
    """A colour for each of a network's layers. Give them all, in order: those with none of their own take turns."""
    spare = cycle(_SPARE)
    return {name: _LAYER_COLOURS.get(name) or next(spare) for name in layers}


def group_colour(number: int) -> str:
    """A light colour for a community. Hues a golden angle apart keep near numbers distinct."""
    channels = colorsys.hls_to_rgb((0.58 + number * 0.381966) % 1, 0.78, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex().upper()
