"""Put a layer's scores on one scale for all words, so that layers can be fused."""

from __future__ import annotations

import numpy as np

from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.edges import Edges
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Space
from graphdsm.spaces.fused import Standardiser, standardiser

NEAREST = 10
FEWEST_ORDINARY = 100


def local_standardiser(
    space: Space, ordinary: np.ndarray, nearest: Edges | None = None, workers: Workers = LOCAL
) -> Standardiser:
    """z is 0 at a word's mean score with the ordinary words, and the same for every word at that of its ten nearest.

    This is local scaling (Zelnik-Manor and Perona 2004): a score counts for less in a crowded region, such as that of
    the birds. z there is the median of what plain standardising gives. ``nearest`` are those edges, if at hand.
    """
    ordinary = np.intersect1d(space.ids, ordinary)
    ordinary = ordinary if len(ordinary) >= FEWEST_ORDINARY else space.ids
    nearest = top_n(space, NEAREST, workers=workers) if nearest is None else nearest
    near = np.bincount(space.locate(nearest.source), nearest.weight, len(space.ids)) / NEAREST
    scale, shift = standardiser(space.moments(workers, among=ordinary))
    near_z = np.maximum(near * scale - shift, 1)
    factor = np.median(near_z[space.locate(ordinary)]) / near_z
    return scale * factor, shift * factor
