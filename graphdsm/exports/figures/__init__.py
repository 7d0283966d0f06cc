"""Figures for print. Colour never carries a meaning alone, so they survive grey."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib

from graphdsm.errors import InputError
from graphdsm.exports.figures.comparison import ranking_figure, word_figure
from graphdsm.exports.figures.neighbourhood import neighbourhood_figure
from graphdsm.exports.figures.themes import themes_figure
from graphdsm.exports.selection import Selection

NEIGHBOURS = 12
RANKED_WORDS = 30
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
"""Words stay text, which a drawing program can edit and in which "$" is no formula."""


def write_figure(selection: Selection, compare: Sequence[str] | None, path: Path, kind: str) -> tuple[int, int]:
    """Draw a comparison, the selection's words, or else the themes. Gives the numbers of labels and of lines."""
    net, centres, n = selection.net, selection.centres, selection.n
    with matplotlib.rc_context(_STYLE):
        if compare:
            first, second = net.manifest.sides(compare)
            if centres is None:
                drawn = ranking_figure(net, first, second, n or RANKED_WORDS)
            elif len(centres) == 1:
                drawn = word_figure(net, first, second, int(centres[0]), n or NEIGHBOURS)
            else:
                raise InputError("A figure compares one word at a time. Give one --word, or none for the ranking.")
        elif centres is None:
            drawn = themes_figure(net, selection.layers[0])
        else:
            drawn = neighbourhood_figure(net, selection.layers, centres, n or NEIGHBOURS, selection.radius)
        drawn.figure.savefig(path, format=kind, dpi=300, bbox_inches="tight", facecolor="white")
    return drawn.labels, drawn.lines
