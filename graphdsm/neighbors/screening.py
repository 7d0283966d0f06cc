"""Exact neighbours among many dense vectors, from a cheap pass over each pair.

1. A sample of columns gives each row a floor that its n-th best score very probably exceeds.
2. One pass in 16-bit integers, over half of the symmetric matrix, keeps the pairs that reach a floor.
3. Rounding has a known bound, so all that could be among the n best are scored again exactly.

A row whose floor proves too high, or that ties with too many others, is handed back to be ranked whole.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.simd import STRIP, Columns, nth_largest, rounded, rounding_error
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.neighbors.candidates import NEVER, UNIT, Candidates
from graphdsm.neighbors.lists import Lists
from graphdsm.spaces import Cosine
from graphdsm.spaces.base import blocks, tasks

_SAMPLE = 32
"""One column in so many is sampled."""


def worth_screening(size: int, n: int) -> bool:
    return size >= max(4000, 40 * n)


def screen(space: Cosine, n: int, lists: Lists, workers: Workers, label: str) -> np.ndarray:
    """Add the edges of most nodes to the lists, and give the ids of the rest."""
    size, dimensions = space.vectors.shape
    error = int((rounding_error(dimensions) + 2 * space.tolerance) * UNIT)
    floors = _floors(space, n, error)
    candidates = Candidates(floors, n, error)
    work = partial(Columns(rounded(space.vectors), np.arange(size)).pairs_reaching, floors)
    strips = range(0, size, STRIP)
    pairs = [STRIP * (size - first) for first in strips]
    with progress(None, label, sum(pairs), unit=" pairs", unit_scale=True) as bar:
        for strip, found in enumerate(workers.map(work, strips)):
            candidates.add_pairs(found)
            bar.update(pairs[strip])

    def finish(rows: np.ndarray) -> np.ndarray:
        edges, unsure = candidates.edges(space, rows, space.ids[rows], space.ids)
        lists.add(edges)
        return unsure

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
        floor, reached = sampled - np.float32(error / UNIT), 0
        for j in range(len(row)):
            reached += row[j] >= floor
        floors[i] = floor * UNIT - 256 if reached <= 4 * place else NEVER
    return floors
