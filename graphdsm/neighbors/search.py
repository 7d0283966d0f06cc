"""The activation layer: each node's n best neighbours, exactly, without ever holding all scores."""

from __future__ import annotations

from functools import partial

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.edges import Edges
from graphdsm.neighbors.ranking import Ranking
from graphdsm.neighbors.screening import screen, worth_screening
from graphdsm.spaces import Cosine, Space
from graphdsm.spaces.base import blocks


def top_n(
    space: Space,
    n: int,
    sources: np.ndarray | None = None,
    targets: np.ndarray | None = None,
    workers: Workers = LOCAL,
    label: str = "Neighbours",
) -> Edges:
    """The n best targets of each source. Both default to all that the space knows; unknown ids are left out."""
    found: list[Edges] = []
    if sources is None and targets is None and isinstance(space, Cosine) and worth_screening(len(space.ids), n):
        found, sources = screen(space, n, workers, label)
    sources, targets = (space.ids if ids is None else np.intersect1d(space.ids, ids) for ids in (sources, targets))
    if len(sources) and len(targets):
        pieces = blocks(sources.astype(np.int32), len(targets))
        found += progress(workers.map(partial(Ranking(space, targets).edges, n), pieces), label, len(pieces))
    return Edges.concatenate(found)
