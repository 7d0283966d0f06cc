"""Edges that join the same two nodes, as when several layers or both directions are merged."""

from __future__ import annotations

import numpy as np

from graphdsm.core.edges import pair_keys


class Repeats:
    """The distinct pairs among some edges, sorted by ``source`` and then ``target``, and each one's ``count``."""

    def __init__(self, source: np.ndarray, target: np.ndarray) -> None:
        keys = pair_keys(source, target)
        self._order = np.argsort(keys)
        self._firsts = np.flatnonzero(np.diff(keys[self._order], prepend=-1))
        examples = self._order[self._firsts]
        self.source, self.target = source[examples], target[examples]
        self.count = np.diff(self._firsts, append=len(keys))

    def smallest(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the smallest of its edges' values."""
        return np.minimum.reduceat(values[self._order], self._firsts)

    def largest(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the largest of its edges' values."""
        return np.maximum.reduceat(values[self._order], self._firsts)
