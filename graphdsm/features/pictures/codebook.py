"""Visual words: k-means whose result does not depend on the number of cores."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy import sparse

from graphdsm._runtime.batches import batches
from graphdsm._runtime.workers import LOCAL

BLOCK = 1024


def nearest(centres: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The position of each point's closest centre."""
    closeness = points @ centres.T
    closeness -= 0.5 * np.einsum("ij,ij->i", centres, centres)
    return closeness.argmax(axis=1)


def kmeans(points: np.ndarray, size: int, rounds: int) -> np.ndarray:
    """At most ``size`` centres, by Lloyd's algorithm from seeded points. Centres that win no point are dropped."""
    centres = np.unique(points[np.random.default_rng(0).permutation(len(points))[: 4 * size]], axis=0)
    centres = centres[np.random.default_rng(0).permutation(len(centres))[:size]]
    blocks = batches(points, BLOCK)
    for _ in range(rounds):
        labels = np.concatenate(list(LOCAL.map(partial(nearest, centres), blocks)))
        members = sparse.csr_array((np.ones(len(labels), points.dtype), (labels, np.arange(len(labels)))))
        counts = members.sum(axis=1)
        centres = (members @ points)[counts > 0] / counts[counts > 0, None]
    return centres
