"""Boxes of text joined by lines. All measures are in points, and the figure grows until no box overlaps another."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from graphdsm.errors import InputError
from graphdsm.exports.layout import free_places
from graphdsm.exports.markup import legal

MOST_LABELS = 150
LONGEST_LINE = 40
INK = "#222222"
_FONT = "DejaVu Sans"
_PADDING = np.array([9.0, 5.0])
_GAP = 5.0


class Drawn(NamedTuple):
    figure: Figure
    labels: int
    lines: int


@dataclass(frozen=True)
class Label:
    text: str
    at: Sequence[float] | np.ndarray
    """Where it would like to be. Earlier labels have their way."""
    size: float = 9
    fill: str = "white"
    ink: str = INK
    bold: bool = False
    below: Sequence[str] = ()
    """Further lines, in smaller type."""


@dataclass(frozen=True)
class Line:
    ends: tuple[int, int]
    """Places in the list of labels."""
    width: float
    colour: str = "#888888"
    dashes: Any = "-"
    opacity: float = 1
    bend: float = 0


def diagram(labels: Sequence[Label], lines: Sequence[Line], legend: Mapping[str, Line] | None = None) -> Drawn:
    figure = Figure(dpi=72)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    fonts = fonts_for([*(legend or ()), *(text for label in labels for text in (label.text, *label.below))])
    texts = [_texts(axes, label, fonts) for label in labels]
    extents = [np.array([text.get_window_extent().size for text in own]) for own in texts]
    sizes = np.array([(own[:, 0].max(), own[:, 1].sum()) for own in extents]) + _PADDING
    places = free_places(np.array([label.at for label in labels], float), sizes + _GAP)

    for line in lines:
        start, end = places[list(line.ends)]
        across = np.array([start[1] - end[1], end[0] - start[0]]) / np.linalg.norm(end - start)
        curve = Path([start, (start + end) / 2 + line.bend * across, end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        axes.add_patch(PathPatch(curve, fill=False, **_stroke(line)))
    for label, own, extent, place, size in zip(labels, texts, extents, places, sizes):
        outline: dict[str, Any] = {"facecolor": label.fill, "edgecolor": "#555555", "linewidth": 0.5, "zorder": 2}
        axes.add_patch(FancyBboxPatch(place - size / 2, size[0], size[1], "round,pad=0,rounding_size=5", **outline))
        middles = extent[:, 1].sum() / 2 - extent[:, 1].cumsum() + extent[:, 1] / 2
        for text, middle in zip(own, middles):
            text.set_position((place[0], place[1] + middle))

    low, high = (places - sizes / 2).min(axis=0) - _GAP, (places + sizes / 2).max(axis=0) + _GAP
    figure.set_size_inches((high - low) / 72)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    if legend:
        samples = [Line2D([], [], label=printable(name), **_stroke(line)) for name, line in legend.items()]
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 4}
        axes.legend(handles=samples, frameon=False, handlelength=4, prop={"family": fonts}, **below)
    return Drawn(figure, len(labels), len(lines))


def check_count(labels: int) -> None:
    if labels > MOST_LABELS:
        raise InputError(
            f"This figure would have {labels:,} labels, and the limit is {MOST_LABELS}. "
            "Lower -n or --radius, or export a .gexf file for Gephi."
        )


def printable(text: str) -> str:
    line = legal(" ".join(text.split()))
    return line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 1] + "…"


def fonts_for(texts: Iterable[str]) -> list[str]:
    """Matplotlib's own font, and after it installed ones that have the letters which it lacks."""
    lacking, families = {ord(letter) for text in texts for letter in printable(text)}, []
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    for font in sorted(upright, key=lambda font: (font.name != _FONT, "Sans" not in font.name, font.name)):
        face = font_manager.get_font(font.fname)
        if face.scalable and "Last Resort" not in font.name and not lacking.isdisjoint(face.get_charmap()):
            lacking -= face.get_charmap().keys()
            families.append(font.name)
        if not lacking:
            break
    return [*dict.fromkeys([_FONT, *families]), "sans-serif"]


def _texts(axes: Axes, label: Label, fonts: list[str]) -> list[Text]:
    def line(text: str, size: float, weight: str) -> Text:
        style: dict[str, Any] = {"size": size, "weight": weight, "color": label.ink, "family": fonts}
        return axes.text(0, 0, printable(text), ha="center", va="center", zorder=3, **style)

    first = line(label.text, label.size, "bold" if label.bold else "normal")
    return [first, *(line(text, max(0.8 * label.size, 7), "normal") for text in label.below)]


def _stroke(line: Line) -> dict[str, Any]:
    return {"linewidth": line.width, "color": line.colour, "linestyle": line.dashes, "alpha": line.opacity}


def width_of(rank: int) -> float:
    return 0.5 + 2.2 / np.sqrt(rank)
