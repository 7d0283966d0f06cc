"""The ranking rule: positive scores only, never the node itself, best first, ties by id."""

from __future__ import annotations

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.simd import at_least, nth_largest
from graphdsm.core.edges import Edges
from graphdsm.spaces import Space

_LAST = np.iinfo(np.int64).max


class Ranking:
    """Ranks fixed targets for any sources."""

    def __init__(self, space: Space, targets: np.ndarray) -> None:
        self.space = space.for_lists
        self.targets, self.rows = targets.astype(np.int32), self.space.rows(targets)

    def edges(self, n: int, sources: np.ndarray) -> Edges:
        return self.best(sources, self.rows(sources), n)

    def best(self, sources: np.ndarray, rows: np.ndarray, n: int) -> Edges:
        """The neighbours in the sources' rows. Where rows are rounded, all that could belong are scored again."""
        places, scores = _shortlists(rows, sources, self.targets, n, np.float32(2 * self.space.tolerance))
        lists = np.append(self.targets, np.int32(-1))[places]
        return rank(sources, lists, self.space.scores(sources, lists) if self.space.tolerance else scores, n)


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
    rows: np.ndarray, sources: np.ndarray, targets: np.ndarray, n: int, slack: np.float32
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the columns within ``slack`` of its n best positive scores, and those scores."""
    width = rows.shape[1]
    peaks, found = np.empty(width // 2 + 1, np.float32), []
    places = np.empty(width + 1, np.int32)
    for i in range(len(rows)):
        row, own = rows[i], np.searchsorted(targets, sources[i])
        if own < width and targets[own] == sources[i]:
            row[own] = -np.inf
        # The n-th largest of the maxima of disjoint groups is a lower bound on the n-th largest score.
        floor, groups = np.float32(1e-37), 8 * n
        if 2 * groups <= width:
            peaks[:groups] = row[:groups]
            for start in range(groups, width, groups):
                part = row[start : start + groups]
                for j in range(len(part)):
                    peaks[j] = part[j] if part[j] > peaks[j] else peaks[j]
            floor = max(floor, nth_largest(peaks[:groups], n))
        count = at_least(row, floor - slack, places)
        if count > n + n // 4:
            count = at_least(row, max(floor, nth_largest(row[places[:count]], n)) - slack, places)
        found.append(places[:count].copy())
    columns = np.full((len(rows), max([len(f) for f in found] + [0])), -1, np.int32)
    scores = np.zeros(columns.shape, np.float32)
    for i, chosen in enumerate(found):
        for j, column in enumerate(chosen):
            columns[i, j], scores[i, j] = column, rows[i, column]
    return columns, scores
