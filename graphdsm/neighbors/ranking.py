"""The ranking rule: positive scores only, never the node itself, best first, ties by id."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.simd import at_least, nth_largest
from graphdsm.core.edges import Edges
from graphdsm.spaces import Space
from graphdsm.spaces.base import blocks, places_among

_LAST = np.iinfo(np.int64).max


class Ranking:
    """Ranks fixed targets for any sources."""

    def __init__(self, space: Space, targets: np.ndarray) -> None:
        self.space = space.for_lists
        self.targets, self.rows = targets.astype(np.int32), self.space.rows(targets)

    def edges(self, n: int, sources: np.ndarray) -> Edges:
        found = [self._shortlists(block, self.rows(block), n) for block in blocks(sources, len(self.targets))]
        lengths, targets, scores = map(np.concatenate, zip(*found))
        return self._ranked(sources, lengths, targets, scores, n)

    def best(self, sources: np.ndarray, rows: np.ndarray, n: int) -> Edges:
        """The neighbours in the sources' rows."""
        return self._ranked(sources, *self._shortlists(sources, rows, n), n)

    def _shortlists(self, sources: np.ndarray, rows: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How many targets could be among each source's n best; and those targets and their scores, end to end."""
        lengths, columns = best_columns(rows, n, 2 * self.space.tolerance, places_among(sources, self.targets))
        return lengths, self.targets[columns], rows[np.repeat(np.arange(len(rows)), lengths), columns]

    def _ranked(
        self, sources: np.ndarray, lengths: np.ndarray, targets: np.ndarray, found: np.ndarray, n: int
    ) -> Edges:
        """Where rows are rounded, the shortlists are scored again."""
        listed = np.arange(lengths.max(initial=0)) < lengths[:, None]
        lists, scores = np.full(listed.shape, -1, np.int32), np.zeros(listed.shape, np.float32)
        lists[listed], scores[listed] = targets, found
        return rank(sources, lists, self.space.scores(sources, lists) if self.space.tolerance else scores, n)


def best_columns(rows: np.ndarray, n: int, slack: float = 0, own: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """How many columns of each row are within ``slack`` of its n best positive scores; and those, end to end.

    ``own`` gives a column of each row to pass over, or -1.
    """
    own = np.full(len(rows), -1) if own is None else own
    lengths = np.empty(len(rows), np.int64)
    columns, room = np.empty(rows.size, np.int32), np.empty(rows.shape[1], np.int32)
    _shortlists(rows, rows.view(np.int32), own, n, np.float32(slack), room, lengths, columns)
    return lengths, columns[: lengths.sum()].copy()


def rank(sources: np.ndarray, lists: np.ndarray, scores: np.ndarray, n: int) -> Edges:
    """Apply the ranking rule to each source's candidates and their float32 scores."""
    keys = np.where(scores > 0, _sort_keys(scores, lists), _LAST)
    keys.sort(axis=1)
    kept = keys[:, :n] != _LAST
    weights, targets = _from_sort_keys(keys[:, :n][kept])
    ranks = np.broadcast_to(np.arange(1, kept.shape[1] + 1, dtype=np.int32), kept.shape)[kept]
    return Edges(np.repeat(sources, kept.sum(axis=1)), targets, weights, ranks)


def _sort_keys(scores: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Integers that sort by falling score, then by id, which is far quicker than sorting by two keys.

    Positive floats order as their bits do. So the high half of a key is minus those bits, and the low half the id.
    """
    score_bits = scores.view(np.int32).astype(np.int64)
    return -(score_bits << 32) + ids


def _from_sort_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    score_bits = -(keys >> 32)
    return score_bits.astype(np.int32).view(np.float32), keys.astype(np.int32)


@compiled()
def _shortlists(
    rows: np.ndarray, bits: Any, own: Any, n: int, slack: np.float32, room: Any, lengths: Any, columns: Any
) -> None:
    """``bits`` is the rows' int32 view."""
    width, groups, done = rows.shape[1], 8 * n, 0
    for i in range(len(rows)):
        row, row_bits, places = rows[i], bits[i], columns[done:]
        if own[i] >= 0:
            row[own[i]] = -np.inf
        # The n-th largest of the maxima of disjoint groups is a lower bound on the n-th largest score.
        sampled = groups if 2 * groups <= width else 0
        for j in range(sampled):
            room[j] = 0
        for start in range(0, width if sampled else 0, groups):
            part = row_bits[start : start + groups]
            for j in range(len(part)):
                room[j] = max(room[j], part[j])
        count = at_least(row, _floor(nth_largest(room, sampled, n), slack), places)
        for j in range(count):
            room[j] = row_bits[places[j]]
        floor, length = _floor(nth_largest(room, count, n), slack), 0
        for j in range(count):
            places[length] = places[j]
            length += row[places[j]] >= floor
        lengths[i] = length
        done += length


@subroutine()
def _floor(score_bits: Any, slack: np.float32) -> np.float32:
    return max(np.int32(score_bits).view(np.float32), np.float32(1e-37)) - slack
