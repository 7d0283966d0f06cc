"""Leiden partitions of a symmetric matrix, and how well they agree over seeds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from graspologic_native import leiden_csr
from scipy.sparse import coo_array, csr_array

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL
from graphdsm.analysis.adjacency import generator
from graphdsm.errors import InputError


@dataclass(frozen=True)
class Partition:
    """The best of several runs. With one run, the agreement with the others is None."""

    groups: np.ndarray
    """Each node's group, from 0 for the largest."""
    modularity: float
    others: list[np.ndarray]
    """The groups of the other runs."""

    @cached_property
    def agreement(self) -> float | None:
        """The mean adjusted Rand index with the other runs."""
        if not self.others:
            return None
        return float(np.mean([_adjusted_rand(self.groups, other) for other in self.others]))

    @cached_property
    def stabilities(self) -> list[float | None]:
        """For each group, the mean over the other runs of its Jaccard overlap with its best match there."""
        if not self.others:
            return [None] * (self.groups.max() + 1)
        return np.mean([_best_jaccard(self.groups, other) for other in self.others], axis=0).tolist()

    def members(self, scores: np.ndarray) -> list[np.ndarray]:
        """Each group's nodes by falling score."""
        return np.split(np.lexsort((-scores, self.groups)), np.bincount(self.groups).cumsum()[:-1])


def partition(weights: csr_array, resolution: float, runs: int, seed: int) -> Partition:
    """Maximise modularity with the Leiden algorithm (Traag, Waltman and van Eck 2019), from ``runs`` seeds."""
    if not (0 < resolution < np.inf and runs >= 1):
        raise InputError(f"The resolution must be above 0 and runs at least 1, not {resolution} and {runs}.")
    seeds = generator(seed).integers(1 << 32, size=runs).tolist()
    found = list(progress(LOCAL.map(partial(_leiden, weights, resolution), seeds), "Communities", runs))
    qualities = [modularity(weights, groups, resolution) for groups in found]
    best = found.pop(int(np.argmax(qualities)))
    return Partition(best, max(qualities), found)


def modularity(weights: csr_array, groups: np.ndarray, resolution: float = 1.0) -> float:
    """The share of the weight that lies within groups, less ``resolution`` times the share expected by chance."""
    total = weights.sum()
    chance = ((np.bincount(groups, weights.sum(axis=1)) / total) ** 2).sum()
    return float(inner_strengths(weights, groups).sum() / total - resolution * chance)


def inner_strengths(weights: csr_array, groups: np.ndarray) -> np.ndarray:
    """The weight that joins each node to its own group."""
    found = weights.tocoo()
    return np.bincount(found.row, found.data * (groups[found.row] == groups[found.col]), len(groups))


def ties(weights: csr_array, groups: np.ndarray, most: int) -> np.ndarray:
    """For each two of the first ``most`` groups, the weight between them over the root of their own totals."""
    belongs = csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))[:, :most]
    between = (belongs.T @ weights @ belongs).toarray()
    totals = between.sum(axis=1).clip(1e-12)
    relative = between / np.sqrt(np.outer(totals, totals))
    np.fill_diagonal(relative, 0)
    return relative


def _contingency(groups: np.ndarray, other: np.ndarray) -> csr_array:
    """How many nodes each group shares with each of the other partition's."""
    return coo_array((np.ones(len(groups)), (groups, other))).tocsr()


def _adjusted_rand(groups: np.ndarray, other: np.ndarray) -> float:
    """Hubert and Arabie's index. scikit-learn has it too, but takes as long to import as Leiden does to run."""

    def pairs(sizes: np.ndarray) -> float:
        return float(sizes @ (sizes - 1) / 2)

    table = _contingency(groups, other)
    in_both, in_first, in_second = pairs(table.data), pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    if in_both == in_first == in_second:
        return 1.0
    by_chance = in_first * in_second / pairs(np.array([len(groups)]))
    return (in_both - by_chance) / ((in_first + in_second) / 2 - by_chance)


def _best_jaccard(groups: np.ndarray, other: np.ndarray) -> np.ndarray:
    table = _contingency(groups, other)
    cells = table.tocoo()
    unions = table.sum(axis=1)[cells.row] + table.sum(axis=0)[cells.col] - cells.data
    return np.maximum.reduceat(cells.data / unions, table.indptr[:-1])


def _leiden(weights: csr_array, resolution: float, seed: int) -> np.ndarray:
    size = weights.shape[0]
    # Leiden's randomness is absolute, so weights of any scale are brought to one.
    arrays = weights.indptr.astype(np.int64), weights.indices.astype(np.int32), weights.data / weights.data.mean()
    found = leiden_csr(*arrays, size, resolution=resolution, iterations=2, seed=seed)[1]
    labels = np.unique_all(np.array([found[node] for node in range(size)]))
    largest_first = np.lexsort((labels.indices, -labels.counts))
    numbers = np.argsort(largest_first)
    return numbers[labels.inverse_indices]
