"""Two slices or layers: the words that differ most, or one word's neighbours on each side."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from graphdsm.analysis.comparing.ranking import ranked_changes
from graphdsm.analysis.comparing.word import Stage, word_change
from graphdsm.core.manifest import LayerInfo
from graphdsm.exports.figures.diagram import INK, Drawn, Label, Line, check_count, diagram, fonts_for, printable
from graphdsm.store.base import BaseNetwork

_COLOURS = ("#0072B2", "#E69F00")
_FILLS = ("#A9CFE8", "#FBEBC8")
"""The first side is the darker."""
_ROW, _COLUMN = 21, 92
_STAGES_A_ROW = 5


def ranking_figure(net: BaseNetwork, a: LayerInfo, b: LayerInfo, n: int) -> Drawn:
    """A row a word: its change, and beside that its frequency on each side."""
    check_count(n)
    rows, sides = ranked_changes(net, a, b, seed=0)[:n], [printable(layer.title) for layer in (a, b)]
    fonts, places = fonts_for([*sides, *(row.word for row in rows)]), np.arange(len(rows))
    frequencies = np.array([(row.frequency_a, row.frequency_b) for row in rows])
    columns = [3, 2] if frequencies.all() and np.ptp(frequencies, axis=1).any() else [3]
    figure = Figure(figsize=(1.2 * sum(columns), 1.1 + 0.18 * len(rows)), layout="constrained")
    changes, *beside = figure.subplots(1, len(columns), sharey=True, width_ratios=columns, squeeze=False)[0]

    for significant, name, fill in ((True, "significant", INK), (False, "not significant", "white"), (None, "", INK)):
        if own := [place for place in places if rows[place].significant is significant]:
            changes.scatter([rows[x].change for x in own], own, 22, fill, edgecolors=INK, label=name, zorder=2)
    changes.set_yticks(places, [printable(row.word) for row in rows], family=fonts)
    changes.set_ylim(len(rows) - 0.4, -0.6)
    changes.set_xlabel(f"Change from {sides[0]} to {sides[1]}", family=fonts)
    for axes in beside:
        for counts, name, colour, marker in zip(frequencies.T, sides, _COLOURS, "s^"):
            axes.scatter(counts, places, 18, colour, marker=marker, label=name, zorder=2)
        axes.set(xscale="log", xlabel="Uses")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.tick_params(which="minor", labelbottom=False)
    for axes in figure.axes:
        axes.grid(axis="y", color="#DDDDDD", linewidth=0.5)
        axes.spines[["top", "right"]].set_visible(False)
        if axes.get_legend_handles_labels()[1]:
            axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, prop={"family": fonts})
    return Drawn(figure, len(rows), 0)


def word_figure(net: BaseNetwork, a: LayerInfo, b: LayerInfo, id: int, n: int) -> Drawn:
    """Columns from left to right: neighbours lost, the word before, neighbours kept, the word after, those gained."""
    change = word_change(net, a, b, id, n, quote=False)
    labels, lines = [], []
    for side, x in zip(change["sides"], (-_COLUMN, _COLUMN)):
        uses = [f"{side['frequency']:,} uses"] if change["course"] else []
        labels.append(Label(change["word"], (x, 0), 12, INK, "white", bold=True, below=[side["name"], *uses]))
    columns = [(change["lost"], -2.2, _FILLS[0], [0]), (change["kept"], 0, "white", [0, 1])]
    columns.append((change["gained"], 2.2, _FILLS[1], [1]))
    for words, column, fill, sides in columns:
        for row, word in enumerate(words):
            lines += [Line((side, len(labels)), 0.9, _COLOURS[side]) for side in sides]
            labels.append(Label(word, (column * _COLUMN, _ROW * ((len(words) - 1) / 2 - row)), fill=fill))
    if len(change["course"]) > 2:
        top = min(label.at[1] for label in labels) - 75
        labels += [_stage(stage, number, len(change["course"]), top) for number, stage in enumerate(change["course"])]
    check_count(len(labels))
    return diagram(labels, lines)


def _stage(stage: Stage, number: int, count: int, top: float) -> Label:
    row, column = divmod(number, _STAGES_A_ROW)
    at = (_COLUMN * (column - (min(count, _STAGES_A_ROW) - 1) / 2), top - 80 * row)
    return Label(stage["slice"], at, bold=True, below=[f"{stage['per_million']:,.0f} per million", *stage["neighbors"]])
