"""What every space offers: the scores of chosen pairs, and whole rows of scores."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.bundle import Bundle
from graphdsm.errors import StorageError

Rows = Callable[[np.ndarray], np.ndarray]
"""Source ids -> their scores against fixed targets, as a new float32 matrix."""


class Space(ABC):
    """Scores nodes from tables that have one row for each of ``ids``.

    Any selection of the rows is a space too, and gives the same scores, so a reader fetches only the rows it needs.
    """

    kind: ClassVar[str]
    tolerance: float = 0.0
    """How far ``rows`` may lie from ``scores``, which is the definition."""
    lowest: ClassVar[float] = -np.inf
    """No score is lower."""

    ids: np.ndarray
    tables: Bundle
    settings: Mapping[str, Any]
    parts: Sequence[Space] = ()

    @classmethod
    def restore(cls, ids: np.ndarray, tables: Bundle, settings: Mapping[str, Any], parts: Sequence[Space] = ()) -> Self:
        """The space over stored tables."""
        space = cls.__new__(cls)
        space._hold(ids, tables, settings, parts)
        return space

    def _hold(self, ids: np.ndarray, tables: Bundle, settings: Mapping[str, Any], parts: Sequence[Space] = ()) -> None:
        self.ids, self.tables, self.settings, self.parts = np.asarray(ids, np.int32), dict(tables), settings, parts
        if any(table.shape[0] != len(ids) for table in self.tables.values()):
            raise StorageError("A layer's features do not match its nodes. Build the network again.")

    def locate(self, ids: np.ndarray) -> np.ndarray:
        """The row of each id in the tables; -1 for an unknown one, and for -1."""
        return self._rows_by_id.take(ids + 1, mode="clip")

    @cached_property
    def _rows_by_id(self) -> np.ndarray:
        rows = np.full(self.ids.max(initial=0) + 3, -1, np.int32)
        rows[self.ids + 1] = np.arange(len(self.ids))
        return rows

    def scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        """S(sources[i], lists[i, j]) as float32, with NaN where the space does not know both."""
        return self._scores(self.locate(sources), self.locate(lists))

    @abstractmethod
    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        """The same, by row in the tables."""

    @abstractmethod
    def rows(self, targets: np.ndarray) -> Rows:
        """Prepare to score sources against the sorted targets. The space must know them all."""

    @property
    def for_lists(self) -> Space:
        """What ranks a node's neighbours, and gives their edges' weights."""
        return self

    def moments(self, workers: Workers = LOCAL, floor: float = -np.inf, among: np.ndarray | None = None) -> np.ndarray:
        """Mean and standard deviation of each node's scores, raised to at least ``floor``, with the other nodes.

        Those are all that the space knows, or the sorted ids ``among`` them.
        """
        floor = floor if floor > self.lowest else -np.inf
        if among is not None:
            return self._moments(workers, floor, among)
        if floor not in self._known_moments:
            self._known_moments[floor] = self._moments(workers, floor, self.ids)
        return self._known_moments[floor]

    @cached_property
    def _known_moments(self) -> dict[float, np.ndarray]:
        return {}

    def _moments(self, workers: Workers, floor: float, among: np.ndarray) -> np.ndarray:
        return self.moments_of(self.ids, among, workers, floor)

    def moments_of(self, ids: np.ndarray, among: np.ndarray, workers: Workers, floor: float) -> np.ndarray:
        """``moments`` for some of the nodes, from their rows."""
        if not len(ids):
            return np.empty((0, 2))
        work = partial(_block_moments, self.rows(among), among, floor)
        return np.concatenate(list(workers.map(work, blocks(ids, len(among)))))


def blocks(sources: np.ndarray, width: int) -> list[np.ndarray]:
    """Split sources so that a block's rows of scores take some tens of megabytes at most."""
    size = int(np.clip(8_000_000 // max(width, 1), 32, 512))
    return [sources[start : start + size] for start in range(0, len(sources), size)]


def _block_moments(rows: Rows, among: np.ndarray, floor: float, block: np.ndarray) -> np.ndarray:
    places = np.searchsorted(among, block)
    own = np.where(among.take(places, mode="clip") == block, places, -1)
    return _row_moments(rows(block), own, np.float32(max(floor, -1e30)))


@compiled(fastmath=True)
def _row_moments(rows: np.ndarray, own: np.ndarray, floor: np.float32) -> np.ndarray:
    """``own`` is the column of each row's score with itself, or -1."""
    out = np.empty((len(rows), 2))
    for i in range(len(rows)):
        row, others = rows[i], rows.shape[1]
        if own[i] >= 0:
            row[own[i]], others = 0, max(others - 1, 1)
        total = squares = 0.0
        for j in range(len(row)):
            score = np.float64(max(row[j], floor))
            total += score
            squares += score * score
        out[i, 0] = total / others
        out[i, 1] = np.sqrt(max(squares / others - out[i, 0] ** 2, 0.0))
    return out
