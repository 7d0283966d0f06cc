"""Gather lists of neighbours as they are found, in any order, without ever holding them twice."""

from __future__ import annotations

import numpy as np

from graphdsm.core.edges import Edges


class Lists:
    """A row for each of the sorted sources. Threads may add different sources' edges at once."""

    def __init__(self, sources: np.ndarray, n: int) -> None:
        self.sources, self._lengths = sources.astype(np.int32), np.zeros(len(sources), np.int64)
        self._targets, self._weights = np.empty((len(sources), n), np.int32), np.empty((len(sources), n), np.float32)

    def add(self, edges: Edges) -> None:
        """Take some sources' whole lists, whose ranks run from 1, in the place of any that they had."""
        firsts = np.flatnonzero(edges.rank == 1)
        rows, lengths = self.sources.searchsorted(edges.source[firsts]), np.diff(firsts, append=len(edges))
        places = np.repeat(rows * self._targets.shape[1] - 1, lengths) + edges.rank
        self._targets.reshape(-1)[places], self._weights.reshape(-1)[places] = edges.target, edges.weight
        self._lengths[rows] = lengths

    def short(self) -> np.ndarray:
        """The sources whose lists are not full."""
        return self.sources[self._lengths < self._targets.shape[1]]

    def have(self, edges: Edges) -> np.ndarray:
        """Whether each of some edges is in its source's list."""
        rows = self.sources.searchsorted(edges.source)
        pairs = zip(rows.tolist(), edges.target.tolist())
        listed = {row: set(self._targets[row, : self._lengths[row]].tolist()) for row in np.unique(rows).tolist()}
        return np.array([target in listed[row] for row, target in pairs], bool)

    def edges(self) -> Edges:
        ranks = np.arange(1, self._targets.shape[1] + 1, dtype=np.int32)
        listed = ranks <= self._lengths[:, None]
        targets, weights = (x.reshape(-1) if listed.all() else x[listed] for x in (self._targets, self._weights))
        return Edges(
            np.repeat(self.sources, self._lengths), targets, weights, np.broadcast_to(ranks, listed.shape)[listed]
        )
