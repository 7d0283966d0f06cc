"""What each layer says of two words, and its part in their fused score."""

from __future__ import annotations

import math
from typing import Any, TypedDict

import numpy as np

from graphdsm.core.manifest import LayerInfo
from graphdsm.spaces import Fused
from graphdsm.store.base import BaseNetwork


class LayerScore(TypedDict):
    layer: str
    score: float | None
    rank: int | None
    """The second word's among the first's neighbours."""
    reverse_rank: int | None
    z: float | None
    """The score in standard deviations above the words' usual scores, for a layer that is fused."""
    part: float | None
    """What the layer adds to the fused z, or, in a fusion by ``multiply``, its factor."""


def layer_scores(net: BaseNetwork, ids: np.ndarray, explained: LayerInfo) -> list[LayerScore]:
    """A row for each layer that scores or links the two nodes, with the explained one first."""
    (a, b), both = ids.tolist(), np.unique(ids)
    groups = {f"{net.nodes.kinds[id]}:{net.nodes.langs[id]}" for id in (a, b)}
    rows: list[LayerScore] = []
    terms: dict[str, tuple[float, float]] = {}
    for info in net.layer_infos([explained.name, *net.layers]):
        if info.among and not groups <= set(info.among):
            continue
        edges = net.store.edges(info.name, both)
        forward, back = (edges[(edges.source == x) & (edges.target == y)] for x, y in ((a, b), (b, a)))
        score = _first(np.append(forward.weight, back.weight))
        # A layer between other kinds of node, or other languages, may score the two as well, but that means little.
        if info.space and (score is not None or len(info.among) <= len(groups) or info.name == explained.name):
            space = net.space(info.name, both)
            score = _number(space.scores(ids[:1], ids[None, 1:]).item())
            if info.name == explained.name and isinstance(space, Fused):
                terms = dict(zip(info.parts, space.terms(a, b).tolist()))
        if score is not None or len(forward) or len(back):
            z, part = map(_number, terms.get(info.name, (math.nan, math.nan)))
            ranks = _first(forward.rank), _first(back.rank)
            rows.append(LayerScore(layer=info.name, score=score, rank=ranks[0], reverse_rank=ranks[1], z=z, part=part))
    return rows


def source_layers(net: BaseNetwork, layer: LayerInfo) -> list[LayerInfo]:
    """The layers that a fusion is made from in the end, or else the layer itself."""
    parts = [net.manifest.layer(part) for part in layer.parts if part in net.layers]
    sources = {source.name: source for part in parts for source in source_layers(net, part)}
    return list(sources.values()) or [layer]


def _first(values: np.ndarray) -> Any:
    return values[0].item() if len(values) else None


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
