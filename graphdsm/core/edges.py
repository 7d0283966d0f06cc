"""The edges of one layer, as parallel arrays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphdsm.core.nodes import Nodes
from graphdsm.errors import InputError


class _Ranked(NamedTuple):
    word: str
    weight: float
    rank: int


class Neighbor(_Ranked):
    """Unpacks to ``word``, ``weight`` and ``rank``. ``frequency`` is its count in the corpus, if it has one."""

    frequency: int | None = None

    def __new__(cls, word: str, weight: float, rank: int, frequency: int | None = None) -> Neighbor:
        neighbor = super().__new__(cls, word, weight, rank)
        neighbor.frequency = frequency
        return neighbor

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | {"frequency": self.frequency}


@dataclass(frozen=True)
class Edges:
    """Edges sorted by source, then rank, then target. Ids and ranks are int32 and weights float32."""

    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    rank: np.ndarray

    @classmethod
    def of(cls, source: Iterable[int], target: Iterable[int], weight: Iterable[float], rank: Iterable[int]) -> Edges:
        """Edges from columns in any order."""
        edges = cls(*map(np.asarray, (source, target, weight, rank), (np.int32, np.int32, np.float32, np.int32)))
        return edges[np.lexsort((edges.target, edges.rank, edges.source))]

    @classmethod
    def concatenate(cls, parts: Iterable[Edges]) -> Edges:
        """Join edges. Where several parts share a source, each keeps its own ranks."""
        columns = [np.concatenate(c) for c in zip(*(part.columns for part in parts if len(part)))] or [np.empty(0)] * 4
        edges = cls(*columns)
        if len(edges) and (edges.source[1:] < edges.source[:-1]).any():
            edges = edges[np.argsort(edges.source, kind="stable")]
        ranks_fall = (
            len(edges) and ((edges.source[1:] == edges.source[:-1]) & (edges.rank[1:] <= edges.rank[:-1])).any()
        )
        return cls.of(*edges.columns) if ranks_fall or not len(edges) else edges

    @property
    def columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.source, self.target, self.weight, self.rank

    @property
    def pair_keys(self) -> np.ndarray:
        return pair_keys(self.source, self.target)

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: np.ndarray | slice) -> Edges:
        return Edges(*(column[which] for column in self.columns))

    def as_neighbors(self, nodes: Nodes) -> list[Neighbor]:
        rows = zip(self.target.tolist(), self.weight.tolist(), self.rank.tolist())
        return [
            Neighbor(nodes.names[id], weight, rank, nodes.properties(id).get("frequency")) for id, weight, rank in rows
        ]

    def lists(self, sources: np.ndarray) -> np.ndarray:
        """A row of targets for each of the sorted sources, which must include all of ours; -1 ends a short row."""
        starts = np.searchsorted(self.source, sources)
        lengths = np.diff(starts, append=len(self))
        lists = np.full((len(sources), lengths.max(initial=0)), -1, np.int32)
        lists[np.arange(lists.shape[1]) < lengths[:, None]] = self.target
        return lists


def ranks_in_order(source: np.ndarray) -> np.ndarray:
    """For edges that are sorted by source: each one's place among its source's, from 1."""
    return (np.arange(1, len(source) + 1) - np.searchsorted(source, source)).astype(np.int32)


def pair_keys(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """One number for each pair of ids. The numbers sort by source, then by target."""
    return source.astype(np.int64) * 2**32 + target


def check_view(view: str) -> None:
    """A layer is seen as it is, or undirected: joining nodes of which either, or each, lists the other."""
    if view not in ("directed", "union", "mutual"):
        raise InputError(f"edges must be 'directed', 'union' or 'mutual', not {view!r}.")
