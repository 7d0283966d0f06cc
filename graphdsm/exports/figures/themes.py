"""The whole network as its themes, each named by its most typical words."""

from __future__ import annotations

import numpy as np

from graphdsm.analysis.adjacency import names
from graphdsm.analysis.themes import MOST_THEMES, Themes
from graphdsm.core.manifest import LayerInfo
from graphdsm.exports.figures.diagram import Drawn, Label, Line, diagram
from graphdsm.exports.layout import by_distances
from graphdsm.palette import node_colours
from graphdsm.store.base import BaseNetwork

WORDS = 4


def themes_figure(net: BaseNetwork, layer: LayerInfo) -> Drawn:
    """Larger type is a larger theme, and a wider line a closer tie."""
    themes = Themes.of(net, layer)
    shown, pairs = themes.members[:MOST_THEMES], themes.strongest_ties(2)
    closeness = themes.ties / max(themes.ties.max(), 1e-12)
    lengths = np.zeros_like(closeness)
    for a, b in themes.strongest_ties(3):
        lengths[a, b] = 2 - closeness[a, b]
    points, labels = by_distances(lengths) * 38 * np.sqrt(len(shown)), []
    for members, at in zip(shown, points):
        first, *others = names(net, members[:WORDS])
        size = 8 + 3 * len(members) / len(shown[0])
        labels.append(Label(first, at, size, node_colours("word")[0], bold=True, below=others))
    return diagram(labels, [Line((a, b), 0.4 + 2.6 * closeness[a, b]) for a, b in pairs])
