"""Damped random walks over a layer's edges, after De Deyne, Navarro, Perfors and Storms (2016).

1. A word's strengths are raised to the power ``SHARPNESS`` and scaled to shares, p(b | a).
2. A link weighs P(a, b) = log(1 + p(b | a) / p(b)), so a response that every cue gets counts for little.
3. A step goes from a to b in proportion to P(a, b) + ``BACKWARD`` P(b, a).
4. G(a, b) adds up the chances of being at b after 1 to ``STEPS`` steps, each ``DAMPING`` times the one before, and
   ``START`` for a itself.
5. With r = G(a, b) / the mean of G(., b), a word's vector has log(1 + r^2) for the ``KEPT`` words b of largest r.
   That is nearly positive PMI, but in a small graph it keeps a trace of every word that the walk can reach.

Two words score the cosine of their vectors, which needs no edge between them.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, vstack

from graphdsm._runtime.batches import batches
from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.edges import Edges
from graphdsm.core.sparse_rows import row_shares
from graphdsm.spaces.sparse_cosine import SparseCosine

SHARPNESS = 2
BACKWARD = 0.5
STEPS = 5
DAMPING = 0.7
START = 0.3
KEPT = 400

LARGE = 10_000
FEWEST_CUES = 3
"""Among more than ``LARGE`` words, a walk enters a word that is no cue only if this many cues lead to it."""

_FAINTEST = np.float32(1e-6)
_LANES = 64
"""Walks that are taken together, so that each edge is read once for all of them."""


class Walk:
    """Walks over edges between ``size`` nodes. ``core`` are the sorted ids of those that a walk can enter."""

    def __init__(self, edges: Edges, size: int) -> None:
        edges = edges[(edges.weight > 0) & (edges.source != edges.target)]
        responses, cues = np.bincount(edges.source, minlength=size), np.bincount(edges.target, minlength=size)
        self.links = responses + cues
        """How many edges each node has, in and out."""
        fewest = FEWEST_CUES if np.count_nonzero(self.links) > LARGE else 1
        self.core = np.flatnonzero((responses > 0) | (cues >= fewest)).astype(np.int32)
        forward = _link_weights(edges, size)
        self._first_step = row_shares(csr_array(forward + BACKWARD * forward.T)[:, self.core]).astype(np.float32)
        self._arrivals = csr_array(self._first_step[self.core].T)
        everywhere = np.full(len(self.core), 1 / max(len(self.core), 1), np.float32)
        self._usual = self._visits(everywhere[None], (self._arrivals @ everywhere)[None])[0]

    def space(self, ids: np.ndarray, workers: Workers = LOCAL) -> SparseCosine:
        """The scores among the sorted ids. It leaves out those from which no walk reaches the core."""
        starts = batches(ids, _LANES)
        vectors = list(progress(workers.map(self._vectors, starts), "Random walks", len(starts)))
        return SparseCosine(ids, vstack(vectors, format="csr") if vectors else csr_array((0, len(self.core))))

    def _vectors(self, ids: np.ndarray) -> csr_array:
        ratios = self._visits(ids[:, None] == self.core, self._first_step[ids].toarray()) / self._usual
        floor = np.partition(ratios, -KEPT - 1, axis=1)[:, [-KEPT - 1]] if len(self.core) > KEPT else 0
        rows, columns = np.nonzero(ratios > np.maximum(floor, _FAINTEST))
        places = rows.astype(np.int32), columns.astype(np.int32)
        return csr_array((np.log1p(ratios[rows, columns] ** 2), places), shape=ratios.shape)

    def _visits(self, start: np.ndarray, after_one_step: np.ndarray) -> np.ndarray:
        """G, with a row for each walk."""
        chances = np.zeros((len(self.core), _LANES), np.float32)
        chances[:, : len(start)] = after_one_step.T
        total = _damped_sum(self._arrivals.indptr, self._arrivals.indices, self._arrivals.data, chances)
        return np.float32(START) * start + np.ascontiguousarray(total.T[: len(start)])


def _link_weights(edges: Edges, size: int) -> csr_array:
    """P. Plain PMI would give no weight at all to the edges of a graph with one cue."""
    strengths = edges.weight.astype(np.float64) ** SHARPNESS
    weights = row_shares(csr_array((strengths, (edges.source, edges.target)), shape=(size, size)))
    overall = weights.sum(axis=0) / max(weights.sum(), 1)
    weights.data = np.log1p(weights.data / overall[weights.indices])
    return weights


@compiled(fastmath={"contract"})
def _damped_sum(starts: np.ndarray, origins: np.ndarray, shares: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The CSR matrix has a row of incoming steps for each word. Words that no walk has reached yet are passed over."""
    total, following = chances.copy(), np.empty_like(chances)
    reached, arriving = np.empty(len(chances), np.bool_), np.empty(_LANES, np.float32)
    for _ in range(STEPS - 1):
        for word in range(len(chances)):
            reached[word] = chances[word].any()
        for word in range(len(chances)):
            arriving[:] = 0
            for edge in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                origin, share = np.uint64(origins[edge]), shares[edge]
                if reached[origin]:
                    for lane in range(_LANES):
                        arriving[lane] += share * chances[origin, lane]
            for lane in range(_LANES):
                following[word, lane] = np.float32(DAMPING) * arriving[lane]
                total[word, lane] += following[word, lane]
        chances, following = following, chances
    return total
