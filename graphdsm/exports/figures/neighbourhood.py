"""Words with their nearest neighbours. Neighbours that are near each other too stand together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from graphdsm.analysis.adjacency import matrix, names
from graphdsm.core.edges import Edges, ranks_in_order
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.exports.figures.diagram import INK, Drawn, Label, Line, check_count, diagram, width_of
from graphdsm.exports.layout import by_distances
from graphdsm.palette import layer_colours, node_colours
from graphdsm.store.base import BaseNetwork
from graphdsm.store.protocol import layers_with_edges
from graphdsm.store.subgraphs import around, edges_among, undirected

CROSS_LINKS = 2
"""Each neighbour shows so many of its own edges, faintly."""
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (9, 2)), (0, (4, 1, 1, 1, 1, 1)))


def neighbourhood_figure(
    net: BaseNetwork, layers: Sequence[LayerInfo], centres: np.ndarray, n: int, radius: int
) -> Drawn:
    """A line's dashes and colour give its layer, and its width the rank."""
    members = around(net.store, layers, n, centres, radius)
    if radius and len(members) == len(set(centres.tolist())) == 1:
        having = [layer.name for layer in layers_with_edges(net.store, members)]
        raise InputError(f"The word has no neighbours there. Give --layer one of: {', '.join(having) or 'none'}.")
    check_count(len(members))
    ids = list(dict.fromkeys([*centres.tolist(), *members.tolist()]))
    place, colours = {id: number for number, id in enumerate(ids)}, layer_colours(net.layers)
    legend = {x.title: Line((0, 0), 1.5, colours[x.name], dashes) for x, dashes in zip(layers, cycle(_DASHES))}

    lines, drawn = [], []
    for number, layer in enumerate(layers):
        edges = edges_among(net.store, layer, n, members)
        is_spoke = np.isin(edges.source, centres)
        among = edges[~is_spoke & ~np.isin(edges.target, centres)]
        spokes, cross = undirected(edges[is_spoke], "union"), undirected(_best_of_each(among), "union")
        style = replace(legend[layer.title], bend=9 * (number - (len(layers) - 1) / 2))
        for a, b in zip(cross.source.tolist(), cross.target.tolist()):
            lines.append(replace(style, ends=(place[a], place[b]), width=0.5, opacity=0.5))
        for a, b, rank in zip(spokes.source.tolist(), spokes.target.tolist(), spokes.rank.tolist()):
            lines.append(replace(style, ends=(place[a], place[b]), width=width_of(rank)))
        drawn += [spokes, cross]

    linked = matrix(Edges.concatenate(drawn), len(net.nodes), "union")[ids][:, ids].sign().toarray()
    is_centre = np.isin(ids, centres)
    lengths = linked * np.where(is_centre[:, None] | is_centre, 1.6, 1)
    points = by_distances(lengths) * (38, 29) * np.sqrt(len(ids))
    labels = [
        Label(name, at, 12, INK, "white", bold=True) if centre else Label(name, at, fill=node_colours(kind)[0])
        for name, at, centre, kind in zip(names(net, ids), points, is_centre, (net.nodes.kinds[id] for id in ids))
    ]
    return diagram(labels, [x for x in lines if x.ends[0] != x.ends[1]], legend if len(layers) > 1 else None)


def _best_of_each(edges: Edges) -> Edges:
    edges = edges[np.lexsort((edges.rank, edges.source))]
    return edges[ranks_in_order(edges.source) <= CROSS_LINKS]
