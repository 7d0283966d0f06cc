"""Dense vectors in cells of a few hundred, by spherical k-means (Dhillon and Modha 2001)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from graphdsm._runtime.progress import progress
from graphdsm._runtime.simd import Columns, rounded
from graphdsm._runtime.workers import LOCAL
from graphdsm.neighbors.ranking import best_columns
from graphdsm.spaces.base import tasks

SMALLEST_MEAN = 128
SAMPLED_A_CELL = 40
ROUNDS = 5


@dataclass(frozen=True)
class Cells:
    """Some unit vectors, and the centres of their cells."""

    vectors: np.ndarray
    centres: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> Cells:
        """Learn the centres from a seeded sample."""
        count = max(min(int(3 * len(vectors) ** 0.5), len(vectors) // SMALLEST_MEAN), 1)
        sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: count * SAMPLED_A_CELL]]
        centres = sample[:count]
        for _ in progress(range(ROUNDS), "Clustering"):
            entries = np.ones(len(sample), np.float32), (cls(sample, centres).of_row, np.arange(len(sample)))
            sums = csr_array(entries) @ sample
            lengths = np.linalg.norm(sums, axis=1, keepdims=True)
            kept = lengths[:, 0] > 1e-6
            centres = sums[kept] / lengths[kept] if kept.any() else centres
        return cls(vectors, centres)

    @cached_property
    def of_row(self) -> np.ndarray:
        """The cell of each vector."""
        nearest = LOCAL.map(lambda rows: self.closeness(rows).argmax(axis=1), tasks(np.arange(len(self.vectors))))
        return np.concatenate(list(nearest))

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Each cell's rows."""
        sizes = np.bincount(self.of_row, minlength=len(self.centres))
        return np.split(np.argsort(self.of_row, kind="stable").astype(np.int32), sizes.cumsum()[:-1])

    def closeness(self, rows: np.ndarray) -> np.ndarray:
        """The cosines of some of the vectors with every centre."""
        return self._rounded_centres.products(rounded(self.vectors[rows]), np.arange(len(rows)))

    def visitors(self, rows: np.ndarray, probes: int) -> list[np.ndarray]:
        """For each cell, the places of those of the rows that have it among their nearest few."""
        found = [best_columns(self.closeness(own), probes) for own in tasks(rows)]
        lengths, cells = map(np.concatenate, zip(*found))
        entries = np.ones(len(cells), bool), cells, np.append(0, lengths.cumsum())
        by_cell = csr_array(entries, shape=(len(rows), len(self.centres))).tocsc()
        return np.split(by_cell.indices.astype(np.int32), by_cell.indptr[1:-1])

    @cached_property
    def _rounded_centres(self) -> Columns:
        return Columns(rounded(self.centres), np.arange(len(self.centres)))
