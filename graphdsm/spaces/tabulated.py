"""A few nodes' scores, worked out once for a caller that asks for them again and again."""

from __future__ import annotations

from functools import partial

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.workers import LOCAL
from graphdsm.spaces.base import Rows, Space, blocks


class Tabulated(Space):
    """Another space's ``rows`` for the sorted ``sources``, and only they may be asked for scores.

    It knows those of the sorted ``targets`` that the other space knows. They must include the sources.
    """

    kind = "tabulated"

    def __init__(self, space: Space, sources: np.ndarray, targets: np.ndarray) -> None:
        self._hold(np.intersect1d(space.ids, targets), {}, {})
        sources, self.lowest = np.intersect1d(self.ids, sources), space.lowest
        # The last row and the last column, which -1 leads to, stand for an unknown node.
        self._table = np.empty((len(sources) + 1, len(self.ids) + 1), np.float32)
        self._table[-1] = self._table[:, -1] = np.nan
        self._place = np.full(len(self.ids) + 1, -1)
        self._place[self.locate(sources)] = np.arange(len(sources))
        rows = space.rows(self.ids)

        def fill(places: np.ndarray) -> None:
            self._table[places, :-1] = rows(sources[places])

        list(LOCAL.map(fill, blocks(np.arange(len(sources)), len(self.ids))))
        self._table[np.arange(len(sources)), self.locate(sources)] = space.scores(sources, sources[:, None])[:, 0]

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        return _look_up(self._table, self._place[sources], lists, np.empty(lists.shape, np.float32))

    def rows(self, targets: np.ndarray) -> Rows:
        return partial(self._rows, None if len(targets) == len(self.ids) else self.locate(targets))

    def _rows(self, columns: np.ndarray | None, sources: np.ndarray) -> np.ndarray:
        rows = self._table[self._place[self.locate(sources)], :-1]
        return rows if columns is None else rows.take(columns, axis=1)


@compiled(steps=lambda table, rows, lists, out: lists.size)
def _look_up(table: np.ndarray, rows: np.ndarray, lists: np.ndarray, out: np.ndarray) -> np.ndarray:
    for i, row in enumerate(rows):
        for j in range(lists.shape[1]):
            out[i, j] = table[row, lists[i, j]]
    return out
