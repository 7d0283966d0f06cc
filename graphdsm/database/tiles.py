"""Write or delete a layer's edges in tiles, each of which joins two blocks of nodes.

Neo4j's cost lies in finding and locking an edge's ends, and the edges that it stores next to it. A tile has few nodes
for its edges, and tiles that have no block in common are worked on side by side, and seldom wait for each other.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import combinations_with_replacement

import numpy as np

from graphdsm.core.edges import Edges

FULLNESS = 0.8
"""Tiles differ in size. With so much of a statement's edges on average, nearly all need only one."""
WRITERS = 3

Tile = tuple[int, int]
"""Its two blocks, the lower first."""


class Tiling:
    """That of a layer with so many edges. A node's block is its id modulo ``blocks``."""

    def __init__(self, edges: int, edges_a_statement: int) -> None:
        self.blocks = int(np.sqrt(2 * edges / (FULLNESS * edges_a_statement))) + 1
        # Tiles with the same sum of blocks have no block in common.
        pairs = combinations_with_replacement(range(self.blocks), 2)
        self.tiles: list[Tile] = sorted(pairs, key=lambda tile: (sum(tile) % self.blocks, tile))

    def places(self, edges: Edges) -> dict[Tile, np.ndarray]:
        """Where each tile's edges are among the layer's."""
        low, high = np.sort([edges.source % self.blocks, edges.target % self.blocks], axis=0)
        cells = low * self.blocks + high
        sizes = np.bincount(cells, minlength=self.blocks**2)
        by_cell = np.split(np.argsort(cells, kind="stable"), sizes.cumsum()[:-1])
        return {(a, b): by_cell[a * self.blocks + b] for a, b in self.tiles}

    def run(self, work: Callable[[Tile], Iterable[int]], tiles: Iterable[Tile]) -> Iterator[int]:
        """Each tile's number of edges. ``work`` makes one statement at a time, and yields how many edges it had.

        After a failure, no writer starts another statement.
        """
        locks, stopped = [threading.Lock() for _ in range(self.blocks)], threading.Event()

        def run_one(tile: Tile) -> int:
            statements, done = iter(work(tile)), 0
            with ExitStack() as held:
                for block in sorted(set(tile)):
                    held.enter_context(locks[block])
                try:
                    while not stopped.is_set() and (edges := next(statements, None)) is not None:
                        done += edges
                except BaseException:
                    stopped.set()
                    raise
            return done

        with ThreadPoolExecutor(WRITERS) as pool:
            try:
                yield from pool.map(run_one, tiles)
            finally:
                stopped.set()
