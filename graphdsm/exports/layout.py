"""Places on a plane: near for what is linked, and with no two boxes overlapping."""

from __future__ import annotations

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_TRIED_AT_ONCE = 512


def by_distances(lengths: np.ndarray) -> np.ndarray:
    """Points whose distances follow the shortest paths through these edge lengths, where 0 is no edge.

    They fill -1 to 1, and are wider than high (Kamada and Kawai 1989).
    """
    if len(lengths) < 3:
        return np.array([[-1.0, 0.0], [1.0, 0.0]])[: len(lengths)] * (len(lengths) - 1)
    paths = shortest_path(lengths, directed=False)
    paths[np.isinf(paths)] = 1.2 * paths[np.isfinite(paths)].max() or 1
    distances = {a: dict(enumerate(row)) for a, row in enumerate(paths / paths.max())}
    points = np.array(list(nx.kamada_kawai_layout(nx.empty_graph(len(lengths)), distances).values()))
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    return points / np.abs(points).max()


def spiral(count: int, first: int = 0) -> np.ndarray:
    """Points outward from the centre, each with an area of 1, as a sunflower's seeds lie."""
    turns = np.arange(first, first + count)
    angles = turns * _GOLDEN_ANGLE
    return np.sqrt(turns / np.pi)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def free_places(wanted: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Centres for boxes of these widths and heights. Each in turn takes the free place nearest to the one it wants."""
    places = np.array(wanted, float)
    for box in range(1, len(places)):
        step, apart, first = sizes[box].min() / 4, (sizes[:box] + sizes[box]) / 2, 0
        while True:
            tried = wanted[box] + step * spiral(_TRIED_AT_ONCE, first)
            overlaps = (np.abs(tried[:, None] - places[:box]) < apart).all(axis=2).any(axis=1)
            if not overlaps.all():
                break
            first += _TRIED_AT_ONCE
        places[box] = tried[np.argmin(overlaps)]
    return places
