"""Each node's best targets so far, while their rough scores arrive in any order."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.simd import SCALE, at_least, nth_largest
from graphdsm.core.edges import Edges
from graphdsm.neighbors.ranking import rank
from graphdsm.spaces import Space

UNIT = SCALE**2
"""A score of 1, among the integers that stand for scores here."""
NEVER = np.iinfo(np.int32).max


class Candidates:
    """Keeps all targets that could be among a row's n best, given that a score may be off by ``error``.

    Each row starts with a floor, which rises as better targets arrive. One that ties with too many gives up.
    """

    def __init__(self, floors: np.ndarray, n: int, error: int) -> None:
        targets, scores = np.empty((2, len(floors), 3 * n + 32), np.int32)
        self._n, self._state = n, (targets, scores, np.zeros(len(floors), np.int32), floors.copy(), n, error)

    def add_pairs(self, pairs: np.ndarray) -> None:
        """Offer each of two rows to the other. ``pairs`` has them and their score in its three columns."""
        _add_pairs(self._state, pairs)

    def add_scores(self, rows: np.ndarray, sources: np.ndarray, targets: np.ndarray, scores: np.ndarray) -> None:
        """Offer each of the rows all the targets but its own source, with float32 scores of at most 1."""
        _add_scores(self._state, rows, sources, targets, scores, np.empty(len(targets), np.int32))

    def edges(self, space: Space, rows: np.ndarray, sources: np.ndarray, ids: np.ndarray) -> tuple[Edges, np.ndarray]:
        """Score the rows' candidates exactly. Also gives the sources that may have lost one of their n best.

        ``sources`` are the ids of the rows, and ``ids`` those of all targets.
        """
        targets, _, counts, *_ = self._state
        sure = _settle(self._state, rows, np.empty(len(rows), bool))
        kept = targets[rows[sure], : counts[rows[sure]].max(initial=0)]
        lists = np.where(kept < 0, -1, ids[kept])
        return rank(sources[sure], lists, space.scores(sources[sure], lists), self._n), sources[~sure]


# These two allocate nothing, and counting references to their arrays would take most of their time.
@compiled(_nrt=False)
def _add_pairs(state: Any, pairs: np.ndarray) -> None:
    for p in range(len(pairs)):
        for side in range(2):
            _offer(state, pairs[p, side], pairs[p, 1 - side], pairs[p, 2])


@compiled(_nrt=False)
def _add_scores(state: Any, rows: Any, sources: Any, targets: Any, scores: np.ndarray, places: np.ndarray) -> None:
    floors = state[3]
    for i, row in enumerate(rows):
        for k in range(at_least(scores[i], np.float32(floors[row] / UNIT - 1e-6), places)):
            if targets[places[k]] != sources[i]:
                _offer(state, row, targets[places[k]], np.int32(np.float64(scores[i, places[k]]) * UNIT))


@subroutine(inline="always")
def _offer(state: Any, row: Any, target: Any, score: Any) -> None:
    targets, scores, counts, floors, n, error = state
    if score >= floors[row]:
        targets[row, counts[row]], scores[row, counts[row]] = target, score
        counts[row] += 1
        if counts[row] == targets.shape[1]:
            counts[row], floor = _prune(targets[row], scores[row], n, error)
            floors[row] = max(floors[row], floor) if counts[row] < targets.shape[1] else NEVER


@subroutine()
def _prune(targets: np.ndarray, scores: np.ndarray, n: int, error: int) -> tuple[int, Any]:
    """Move those that could be among the n best positive ones to the front; give their number and lower bound."""
    floor, count = max(nth_largest(scores, len(scores), n) - 2 * error, -error), 0
    for p in range(len(scores)):
        targets[count], scores[count] = targets[p], scores[p]
        count += scores[p] >= floor
    return count, floor


@compiled()
def _settle(state: Any, rows: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """Prune the rows for the last time, and say which certainly hold their n best."""
    targets, scores, counts, floors, n, error = state
    for i, row in enumerate(rows):
        counts[row], floor = _prune(targets[row, : counts[row]], scores[row, : counts[row]], n, error)
        targets[row, counts[row] :], sure[i] = -1, floor >= floors[row]
    return sure
