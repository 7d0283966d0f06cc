"""The similarity layer: the subgraph around pairs of words, and the metrics as pure functions of it.

The metrics are those of Iosif and Potamianos (2015, 2016). Arrays have a row for each pair; NaN marks no neighbour.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.workers import LOCAL
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo

WALK_NEIGHBOURS = 20
_SIDES_A_TASK = 2048


class Scores(Protocol):
    """All that a metric needs of a space."""

    def scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Side:
    """One word of each pair with its neighbours, and both words' scores with those neighbours."""

    space: Scores
    word: np.ndarray
    partner: np.ndarray
    neighbors: np.ndarray

    def across(self) -> np.ndarray:
        """The partner's scores."""
        return self.space.scores(self.partner, self.neighbors)

    def both(self) -> tuple[np.ndarray, np.ndarray]:
        """The word's scores and the partner's. A run of one word is scored once, just before its partners."""
        starts = np.flatnonzero(np.diff(self.word, prepend=-1))
        run = np.searchsorted(starts, np.arange(len(self.word)), side="right") - 1
        rows = np.insert(np.arange(len(self.word)), starts, starts)
        scores = self.space.scores(np.insert(self.partner, starts, self.word[starts]), self.neighbors[rows])
        return scores[starts[run] + run], scores[np.arange(len(run)) + run + 1]


class Metric(NamedTuple):
    """A value for each side of a pair, and the rule that joins the two. A side with no neighbour gives NaN."""

    side: Callable[[Side], np.ndarray]
    join: Callable[[np.ndarray, np.ndarray], np.ndarray]


def _largest(side: Side) -> np.ndarray:
    """M_n: the largest of S(a, x) for x in N_b and S(b, y) for y in N_a."""
    return np.fmax.reduce(side.across(), axis=1, initial=np.nan)


def _correlation(side: Side) -> np.ndarray:
    """R_n: the larger of the Pearson correlations between a's and b's scores over N_a and over N_b."""
    return _pearson(*side.both())


def _length(side: Side) -> np.ndarray:
    """E_n: the square root of the summed squares of the scores that M_n ranges over."""
    return np.sqrt(np.nansum(np.square(side.across(), dtype=np.float64), axis=1))


METRICS = {
    "max": Metric(_largest, np.fmax),
    "correlation": Metric(_correlation, np.fmax),
    "sum": Metric(_length, np.hypot),
}


def direct(space: Scores, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """S(a, b), or NaN where the space cannot score the pair."""
    return space.scores(a, b[:, None])[:, 0].astype(np.float64)


def walk_similarity(edges: Edges, size: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cosine of damped random walks from a and from b, over all of a layer's edges among ``size`` nodes.

    It is NaN where no edge touches one of the two. ``spaces.walk`` has the formula.
    """
    from graphdsm.spaces.walk import Walk

    return direct(Walk(edges, size).space(np.union1d(a, b)), a, b)


def usual_size(metric: str, layer: LayerInfo) -> int:
    """The default n. A walk takes all of the edges that a user gave, and of a layer's own lists only the top."""
    if metric == "walk":
        return layer.depth if layer.has_given_edges else min(WALK_NEIGHBOURS, layer.depth)
    return min(100, layer.depth)


def neighbourhood_similarity(metric: str, space: Scores, edges: Edges, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The metric for each pair of ids, given their out-edges. It is 0 where neither word has a neighbour to score."""
    words, partners = np.concatenate([a, b]), np.concatenate([b, a])
    order = np.argsort(words, kind="stable")  # Pairs that share a word find its neighbours' features in the cache.
    owners = np.flatnonzero(np.bincount(np.concatenate([words, edges.source]))).astype(np.int32)
    work = partial(_sides, METRICS[metric], space, words, partners, owners, edges.lists(owners))
    pieces = batches(order, _SIDES_A_TASK)
    values = np.empty(len(words))
    for piece, found in zip(pieces, LOCAL.map(work, pieces) if len(pieces) > 1 else map(work, pieces)):
        values[piece] = found
    return np.nan_to_num(METRICS[metric].join(values[: len(a)], values[len(a) :]))


def _sides(
    metric: Metric,
    space: Scores,
    words: np.ndarray,
    partners: np.ndarray,
    owners: np.ndarray,
    lists: np.ndarray,
    piece: np.ndarray,
) -> np.ndarray:
    return metric.side(Side(space, words[piece], partners[piece], lists[np.searchsorted(owners, words[piece])]))


@compiled(steps=lambda xs, _: 10 * xs.size)
def _pearson(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """Row by row, over the places where both are numbers. A constant row gives 0, and an empty one NaN."""
    out = np.full(len(xs), np.nan)
    for i in range(len(xs)):
        count, x0, y0, sx, sy, sxx, syy, sxy = 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for j in range(xs.shape[1]):
            x, y = np.float64(xs[i, j]), np.float64(ys[i, j])
            if x == x and y == y:
                if count == 0:
                    x0, y0 = x, y
                x, y, count = x - x0, y - y0, count + 1
                sx, sy, sxx, syy, sxy = sx + x, sy + y, sxx + x * x, syy + y * y, sxy + x * y
        if count:
            spread = (sxx - sx * sx / count) * (syy - sy * sy / count)
            out[i] = min(max((sxy - sx * sy / count) / np.sqrt(spread), -1.0), 1.0) if spread > 0 else 0.0
    return out
