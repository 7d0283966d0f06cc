"""What every space offers: the scores of chosen pairs, and whole rows of scores."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.bundle import Bundle
from graphdsm.errors import StorageError

T = TypeVar("T")

BLOCK = 48
"""So many sources' rows are worked out together, at the least."""
TASK = 10 * BLOCK
"""So many sources go to a worker at a time."""

Rows = Callable[[np.ndarray], np.ndarray]
"""Source ids -> their scores against fixed targets, as a new float32 matrix."""


class Space(ABC):
    """Scores nodes from tables that have one row for each of ``ids``.

    Any selection of the rows is a space too, and gives the same scores, so a reader fetches only the rows it needs.
    """

    kind: ClassVar[str]
    tolerance: float = 0.0
    """How far ``rows`` may lie from ``scores``, which is the definition."""
    lowest: float = -np.inf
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

    def roughly(self) -> Space:
        """The same scores, with rows that are quicker for many sources but have a wider ``tolerance``."""
        return self.with_parts([part.roughly() for part in self.parts])

    def for_sources(self, sources: np.ndarray) -> Space:
        """The same scores for these sources, without the counts that only others need."""
        return self.with_parts([part.for_sources(sources) for part in self.parts])

    def with_parts(self, parts: Sequence[Space]) -> Space:
        """The same combination of other spaces over the same nodes."""
        return self.restore(self.ids, self.tables, self.settings, parts) if parts else self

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
        return np.concatenate(list(self.map_sources(partial(_moments_among, among, floor), ids, workers)))

    def map_sources(
        self, prepare: Callable[[Space], Callable[[np.ndarray], T]], sources: np.ndarray, workers: Workers
    ) -> Iterator[T]:
        """Yield ``prepare(space)(task)`` for runs of the sources. A cluster's worker gets only what its runs need."""

        def for_share(share: Sequence[np.ndarray]) -> Callable[[], Callable[[np.ndarray], T]]:
            return partial(prepare, self.for_sources(np.concatenate(share)))

        return workers.map_in_shares(for_share, tasks(sources))


def tasks(sources: np.ndarray) -> list[np.ndarray]:
    return batches(sources, TASK)


def blocks(sources: np.ndarray, width: int) -> list[np.ndarray]:
    """Split sources so that a block's rows of scores stay in the processor's cache."""
    return batches(sources, min(BLOCK * max(2_000_000 // BLOCK // max(width, 1), 1), TASK))


def places_among(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The column of each source's score with itself, or -1."""
    places = np.searchsorted(targets, sources)
    return np.where(targets.take(places, mode="clip") == sources, places, -1)


def _moments_among(among: np.ndarray, floor: float, space: Space) -> Callable[[np.ndarray], np.ndarray]:
    return partial(_task_moments, space.rows(among), among, np.float32(max(floor, -1e30)))


def _task_moments(rows: Rows, among: np.ndarray, floor: np.float32, sources: np.ndarray) -> np.ndarray:
    own = places_among(sources, among)
    sums = np.empty((len(sources), 2))
    for block in blocks(np.arange(len(sources)), len(among)):
        _row_sums(rows(sources[block]), own[block], floor, sums[block[0] :])
    mean, square = sums.T / np.maximum(len(among) - (own >= 0), 1)
    return np.column_stack([mean, np.sqrt(np.maximum(square - mean**2, 0))])


@compiled(fastmath=True)
def _row_sums(rows: np.ndarray, own: np.ndarray, floor: np.float32, out: np.ndarray) -> None:
    """The sum of each row's scores and of their squares, without that in its ``own`` column."""
    for i in range(len(rows)):
        if own[i] >= 0:
            rows[i, own[i]] = 0
        total = squares = 0.0
        for j in range(rows.shape[1]):
            score = np.float64(max(rows[i, j], floor))
            total += score
            squares += score * score
        out[i, 0], out[i, 1] = total, squares
