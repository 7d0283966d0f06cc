"""Scores for lists of neighbours, which favour words that the corpus has much evidence for."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm.core.nodes import CONTENT
from graphdsm.spaces.base import Rows, Space

OUT_OF_CLASS = 0.6
ENOUGH = 20
"""A word that was seen this often has half the evidence that it could have."""
COMMON = 1e-3
"""A word with this share of the corpus is half as familiar as it could be."""


def salience(frequency: np.ndarray, tokens: int, other_evidence: np.ndarray | float = 0.0) -> np.ndarray:
    """Scores from a handful of uses are mostly chance, and people think of common words first."""
    evidence = np.maximum(frequency / (frequency + ENOUGH), other_evidence)
    familiarity = frequency / (frequency + COMMON * tokens)
    return (evidence**0.3 * familiarity**0.02).astype(np.float32)


class Favouring(Space):
    """W(a, b) = S(a, b) salience(b), times ``OUT_OF_CLASS`` if b is a function word or a symbol and a is not.

    S is the score of the one part. Saliences are at most 1.
    """

    kind = "favouring"

    def __init__(self, space: Space, salience: np.ndarray, word_class: np.ndarray) -> None:
        self._hold(space.ids, {"salience": np.asarray(salience), "word_class": np.asarray(word_class)}, {}, [space])

    @property
    def tolerance(self) -> float:  # type: ignore[override]
        return self.parts[0].tolerance

    @cached_property
    def _factors(self) -> np.ndarray:
        """By the source's class, and target."""
        word_class = self.tables["word_class"]
        factors = np.tile(self.tables["salience"], (3, 1))
        for own, row in enumerate(factors):
            row[(word_class != CONTENT) & (word_class != own)] *= np.float32(OUT_OF_CLASS)
        return factors

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        factors = self._factors[self.tables["word_class"][sources][:, None], lists]
        return self.parts[0]._scores(sources, lists) * factors

    def rows(self, targets: np.ndarray) -> Rows:
        return partial(self._rows, self.parts[0].rows(targets), self._factors.take(self.locate(targets), axis=1))

    def _rows(self, rows: Rows, factors: np.ndarray, sources: np.ndarray) -> np.ndarray:
        return _multiply(rows(sources), factors, self.tables["word_class"][self.locate(sources)])


@compiled()
def _multiply(rows: np.ndarray, factors: np.ndarray, classes: np.ndarray) -> np.ndarray:
    for i in range(len(rows)):
        row, own = rows[i], factors[classes[i]]
        for j in range(len(row)):
            row[j] *= own[j]
    return rows
