"""Neighbours among very many words, sought only in the cells that are nearest to each word (an inverted file).

A sample of words is ranked exactly. One half says how many cells to visit, and the other measures what was missed.
Weights are exact, and so is the order of all that a list has. A word whose list comes out short is ranked exactly.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import Workers
from graphdsm.core.edges import Edges
from graphdsm.neighbors.candidates import UNIT, Candidates
from graphdsm.neighbors.cells import Cells
from graphdsm.neighbors.lists import Lists
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine, Space
from graphdsm.spaces.base import blocks, tasks

SEARCHES = ("auto", "exact", "approximate")
EXACT_UP_TO = 300_000
"""Under ``auto``, a layer of so many words is still searched exactly."""
AIMED_RECALL = 0.96
LEAST_SHARE = 0.01
"""Of the cells, which a word visits in any case: that costs little."""
SAMPLE = 1000
"""Words in each half of the sample."""
GROUP = 32_000
"""About so many words are searched for together."""
WIDEST = 0.3
"""If a search would have to cover more than this share of the words, the exact one is as quick."""


class Recall(TypedDict, total=False):
    """Empty for exact neighbours."""

    recall: float
    """The share of the sampled words' true neighbours that their lists have."""
    sampled: int
    compared: int
    """With about how many others each word was compared."""


def layer_edges(space: Space, n: int, search: str, workers: Workers, label: str) -> tuple[Edges, Recall]:
    """Every word's n neighbours by one of ``SEARCHES``, and their recall.

    Only dense vectors, and fusions that have some, are searched approximately. Their scores must be at most 1.
    """
    dense = [part for part in (space, *space.parts) if isinstance(part, Cosine) and len(part.ids)]
    if dense and (search == "approximate" or (search == "auto" and len(space.ids) > EXACT_UP_TO)):
        guide = max(dense, key=lambda part: len(part.ids))
        if found := _approximate(space.roughly(), guide, n, workers, label):
            return found
    return top_n(space, n, workers=workers, label=label), {}


def _approximate(space: Space, guide: Cosine, n: int, workers: Workers, label: str) -> tuple[Edges, Recall] | None:
    """None where it would save nothing, as among vectors that form no clusters."""
    outsiders = np.setdiff1d(space.ids, guide.ids)
    if len(outsiders) > WIDEST * len(space.ids):
        return None
    cells, sample = Cells.of(guide.vectors), np.random.default_rng(1).permutation(space.ids)[: 2 * SAMPLE]
    exact = top_n(space, n, sample, workers=workers, label="Exact neighbours of a sample")
    is_held_out = np.isin(exact.source, sample[::2])
    probes, compared = _probes(cells, guide, exact[~is_held_out], n)
    if compared + len(outsiders) > WIDEST * len(space.ids) or not is_held_out.any():
        return None
    # Words of one cell visit much the same cells, so they go together.
    groups = np.array_split(np.concatenate(cells.members), max(len(guide.ids) // GROUP, 8))
    search = _Search(space.for_lists, n, guide.ids, cells, probes, outsiders)
    lists = Lists(space.ids, min(n, len(space.ids)))
    for found in progress(workers.map(search, [rows for rows in groups if len(rows)]), label, len(groups)):
        for edges in found:
            lists.add(edges)
    lists.add(top_n(space, n, lists.short(), workers=workers, label=label))
    recall = round(float(lists.have(exact[is_held_out]).mean()), 4)
    return lists.edges(), Recall(recall=recall, sampled=len(sample[::2]), compared=compared + len(outsiders))


def _probes(cells: Cells, guide: Cosine, exact: Edges, n: int) -> tuple[int, int]:
    """How many cells a word must visit to find nearly all of these edges, and how many words those have on average."""
    exact = exact[(guide.locate(exact.source) >= 0) & (guide.locate(exact.target) >= 0)]
    if not len(exact):
        return len(cells.centres), len(guide.ids)
    sources, source_of_edge = np.unique(guide.locate(exact.source), return_inverse=True)
    nearest_first = np.argsort(-cells.closeness(sources), axis=1, kind="stable")
    turns = np.argsort(nearest_first, axis=1)[source_of_edge, cells.of_row[guide.locate(exact.target)]]
    probes = int(np.quantile(turns, AIMED_RECALL, method="higher")) + 1
    least = max(LEAST_SHARE, 4 * n / len(guide.ids))  # With fewer words to choose from, many lists would be short.
    probes = max(probes, math.ceil(least * len(cells.centres)))
    sizes = np.array([len(rows) for rows in cells.members])
    return probes, int(sizes[nearest_first[:, :probes]].sum(axis=1).mean())


@dataclass(frozen=True)
class _Search:
    space: Space
    n: int
    ids: np.ndarray
    """Of the cells' rows."""
    cells: Cells
    probes: int
    outsiders: np.ndarray
    """The ids of words that have no dense vector, and so no cell. Every word is compared with them."""

    def __call__(self, rows: np.ndarray) -> list[Edges]:
        """The edges of some of the cells' rows, but for those that tie with too many others."""
        rows = np.sort(rows)
        sources, everyone = self.ids[rows], np.arange(len(rows), dtype=np.int32)
        error = int((self.space.tolerance + 1e-6) * UNIT)
        candidates = Candidates(np.full(len(rows), -error, np.int32), self.n, error)
        visits = zip(self.cells.visitors(rows, self.probes), (self.ids[own] for own in self.cells.members))
        # The most visited cells hold most of the neighbours. Taken first, they leave few others to consider.
        for visitors, targets in sorted([*visits, (everyone, self.outsiders)], key=lambda visit: -len(visit[0])):
            if len(visitors) and len(targets):
                self._visit(candidates, visitors, sources, targets)
        ids = np.arange(self.space.ids[-1] + 1, dtype=np.int32)
        return [candidates.edges(self.space, places, sources[places], ids)[0] for places in tasks(everyone)]

    def _visit(self, candidates: Candidates, visitors: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> None:
        rows = self.space.rows(targets)
        for block in blocks(visitors, len(targets)):
            visiting = sources[block]
            candidates.add_scores(block, visiting, targets, rows(visiting))
