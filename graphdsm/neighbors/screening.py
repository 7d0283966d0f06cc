"""Exact neighbours among many dense vectors, from a cheap pass over each pair.

1. A sample of columns gives each row a floor that its n-th best score very probably exceeds.
2. One pass in 16-bit integers, over half of the symmetric matrix, keeps the pairs that reach a floor.
3. Rounding has a known bound, so all that could be among the n best are scored again exactly.

A row whose floor proves too high, or that ties with too many others, is handed back to be ranked whole.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.simd import SCALE, STRIP, RoundedVectors, nth_largest, rounding_error
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.neighbors.lists import Lists
from graphdsm.neighbors.ranking import rank
from graphdsm.spaces import Cosine
from graphdsm.spaces.base import blocks, tasks

_SAMPLE = 32
"""One column in so many is sampled."""
_NEVER = np.iinfo(np.int32).max


def worth_screening(size: int, n: int) -> bool:
    return size >= max(4000, 40 * n)


def screen(space: Cosine, n: int, lists: Lists, workers: Workers, label: str) -> np.ndarray:
    """Add the edges of most nodes to the lists, and give the ids of the rest."""
    size, dimensions = space.vectors.shape
    error = int((rounding_error(dimensions) + 2 * space.tolerance) * SCALE**2)
    floors = _floors(space, n, error)
    targets, scores = np.empty((2, size, 3 * n + 32), np.int32)
    counts, raised = np.zeros(size, np.int32), floors.copy()
    work = partial(RoundedVectors(space.vectors, np.arange(size)).pairs_reaching, floors)
    strips = range(0, size, STRIP)
    pairs = [STRIP * (size - first) for first in strips]
    with progress(None, label, sum(pairs), unit=" pairs", unit_scale=True) as bar:
        for strip, found in enumerate(workers.map(work, strips)):
            _collect(found, targets, scores, counts, raised, n, error)
            bar.update(pairs[strip])

    def finish(rows: np.ndarray) -> np.ndarray:
        sure = _settle(rows, targets, scores, counts, raised, n, error)
        kept = targets[rows[sure], : counts[rows[sure]].max(initial=0)]
        sources, shortlists = space.ids[rows[sure]], np.where(kept < 0, -1, space.ids[kept])
        lists.add(rank(sources, shortlists, space.scores(sources, shortlists), n))
        return space.ids[rows[~sure]]

    return np.concatenate(list(LOCAL.map(finish, tasks(np.arange(size)))))


def _floors(space: Cosine, n: int, error: int) -> np.ndarray:
    size = len(space.ids)
    sample = np.sort(np.random.default_rng(0).choice(size, size // _SAMPLE, replace=False))
    expected = (n + 1) / _SAMPLE
    place, rows = int(expected + 3 * expected**0.5 + 2), space.rows(space.ids[sample])

    def floors(block: np.ndarray) -> np.ndarray:
        return _sample_floors(rows(block), place, error)

    return np.concatenate(list(LOCAL.map(floors, blocks(space.ids, len(sample)))))


@compiled()
def _sample_floors(rows: np.ndarray, place: int, error: int) -> np.ndarray:
    floors = np.empty(len(rows), np.int32)
    for i in range(len(rows)):
        row = rows[i]
        sampled = np.int32(nth_largest(row.view(np.int32), len(row), place)).view(np.float32)
        floor, reached = sampled - np.float32(error / SCALE**2), 0
        for j in range(len(row)):
            reached += row[j] >= floor
        floors[i] = floor * SCALE**2 - 256 if reached <= 4 * place else _NEVER
    return floors


@compiled()
def _collect(found: np.ndarray, targets: Any, scores: Any, counts: Any, floors: Any, n: int, error: int) -> None:
    for p in range(len(found)):
        for side in range(2):
            row, score = found[p, side], found[p, 2]
            if score >= floors[row]:
                targets[row, counts[row]], scores[row, counts[row]] = found[p, 1 - side], score
                counts[row] += 1
                if counts[row] == targets.shape[1]:
                    counts[row], floor = _prune(targets[row], scores[row], n, error)
                    floors[row] = max(floors[row], floor) if counts[row] < targets.shape[1] else _NEVER


@compiled()
def _prune(targets: np.ndarray, scores: np.ndarray, n: int, error: int) -> tuple[int, Any]:
    """Move those that could be among the n best positive ones to the front; give their number and lower bound."""
    nth = nth_largest(scores, len(scores), n)
    floor, count = max(nth - 2 * error, -error), 0
    for p in range(len(scores)):
        targets[count], scores[count] = targets[p], scores[p]
        count += scores[p] >= floor
    return count, floor


@compiled()
def _settle(rows: np.ndarray, targets: Any, scores: Any, counts: Any, floors: Any, n: int, error: int) -> np.ndarray:
    """Prune the rows for the last time, and say which certainly hold their n best."""
    sure = np.empty(len(rows), np.bool_)
    for i, row in enumerate(rows):
        counts[row], floor = _prune(targets[row, : counts[row]], scores[row, : counts[row]], n, error)
        targets[row, counts[row] :], sure[i] = -1, floor >= floors[row]
    return sure
