"""Known pictures and the words that describe them: where a new picture has its neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphdsm.features.text.documents import count_matrix
from graphdsm.models.base import membership, unit

NEIGHBOURS = 20
_FUNCTION_WORD = 0.3
"""A word is a function word if pictures predict it less than this share as well as they do the average word."""


@dataclass(frozen=True)
class Gallery:
    """Pictures' vectors, and for each picture the share of its texts, in one language, that hold each word."""

    vectors: np.ndarray
    words: list[str]
    shares: sparse.csr_array

    @classmethod
    def of(cls, vectors: np.ndarray, owners: np.ndarray, texts: Sequence[Sequence[str]]) -> Gallery:
        """Text i, given as words, describes the picture in row ``owners[i]``."""
        words = sorted(set().union(*texts))
        counts = count_matrix(texts, words).minimum(1)
        weights = sparse.diags_array(1 / np.bincount(owners)[owners], dtype=np.float32)
        return cls(vectors, words, sparse.csr_array(membership(owners, len(vectors)) @ weights @ counts))

    def nearest(self, vector: np.ndarray) -> np.ndarray:
        """The rows of the most similar pictures that have a text: 20, or a tenth of a small gallery."""
        rows, centre, directions = self._described
        order = np.argsort(-(directions @ (vector - centre)), kind="stable")
        return rows[order[: np.clip(len(rows) // 10, 1, NEIGHBOURS)]]

    def neighbourhood(self, vector: np.ndarray) -> dict[str, float]:
        """The words of the nearest pictures' texts, each with the share of those texts that hold it."""
        shares = self.shares[self.nearest(vector)].mean(axis=0)
        return {self.words[column]: float(shares[column]) for column in np.flatnonzero(shares)}

    @cached_property
    def function_words(self) -> set[str]:
        """The words whose pictures are hardly more alike than any two: "a", "with", "der". No stop list is needed."""
        rows, _, directions = self._described
        shares = self.shares[rows]
        counts, squares = shares.sum(axis=0), shares.power(2).sum(axis=0)
        tested = np.flatnonzero(counts >= 3)
        if not len(tested):
            return set()
        lengths = np.square(shares[:, tested].T @ directions).sum(axis=1)
        mean_cosines = (lengths - squares[tested]) / (counts**2 - squares)[tested]
        bar = _FUNCTION_WORD * max(np.average(mean_cosines, weights=counts[tested]), 0)
        return {self.words[column] for column in tested[mean_cosines < bar]}

    @cached_property
    def _described(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows of the pictures that have a text, their mean vector, and their directions from it."""
        rows = np.flatnonzero(np.diff(self.shares.indptr))
        vectors = self.vectors[rows].astype(np.float32)
        centre = vectors.mean(axis=0)
        return rows, centre, unit(vectors - centre)
