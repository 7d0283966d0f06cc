"""The activation layer: each node's n best neighbours, exactly, without ever holding all scores."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.edges import Edges
from graphdsm.neighbors.lists import Lists
from graphdsm.neighbors.ranking import Ranking
from graphdsm.neighbors.screening import screen, worth_screening
from graphdsm.spaces import Cosine, Space
from graphdsm.spaces.base import tasks

MANY = 4000
"""From so many sources and targets on, rough rows repay their preparation."""


def top_n(
    space: Space,
    n: int,
    sources: np.ndarray | None = None,
    targets: np.ndarray | None = None,
    workers: Workers = LOCAL,
    label: str = "Neighbours",
) -> Edges:
    """The n best targets of each source. Both default to all that the space knows; unknown ids are left out."""
    every_pair = sources is None and targets is None
    sources, targets = (space.ids if ids is None else np.intersect1d(space.ids, ids) for ids in (sources, targets))
    found = Lists(sources, min(n, len(targets)))
    if every_pair and isinstance(space, Cosine) and worth_screening(len(space.ids), n):
        sources = screen(space, n, found, workers, label)
    if len(sources) and len(targets):
        space = space.roughly() if min(len(sources), len(targets)) >= MANY else space
        parts = space.map_sources(partial(_ranker, targets, n), sources.astype(np.int32), workers)
        for edges in progress(parts, label, len(tasks(sources))):
            found.add(edges)
    return found.edges()


def _ranker(targets: np.ndarray, n: int, space: Space) -> Callable[[np.ndarray], Edges]:
    return partial(Ranking(space, targets).edges, n)
