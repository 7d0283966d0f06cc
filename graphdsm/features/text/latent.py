"""Dense word vectors from a corpus: positive PMI, factorised."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.counts import window_counts
from graphdsm.features.text.factorisation import eigenpairs, margins, to_ppmi

EIGENVALUE_POWER = 0.4


def default_window(tokens: int) -> int:
    """A large corpus can afford a narrower window, which tells similar words from merely related ones."""
    return 5 if tokens < 10_000_000 else 3


def default_dimensions(tokens: int) -> int:
    return int(np.clip(1.75 * tokens ** (1 / 3), 32, 576))


class Window(NamedTuple):
    """How words count each other.

    Frequent words count for less and take up less of the window. This is word2vec's subsampling, taken in
    expectation, so that no evidence is thrown away and no chance is involved.
    """

    by_distance: np.ndarray
    widths: np.ndarray
    weights: np.ndarray
    say: np.ndarray
    """Rare words have less say in the factors: half, if seen 100 times in 36 million words."""

    @classmethod
    def of(cls, counts: np.ndarray, tokens: int, reach: int) -> Window:
        widths, weights = (np.minimum(1, np.sqrt(share * tokens / counts)) for share in (1e-4, 1e-5))
        say = np.sqrt(counts / (counts + tokens**0.5 / 60)).astype(np.float32)
        return cls(np.linspace(1, 1 / reach, reach), widths, weights, say)

    @property
    def counting(self) -> tuple[np.ndarray, np.ndarray]:
        return self.by_distance, self.widths


@dataclass(frozen=True)
class Factors:
    """The leading eigenvectors of a corpus's positive PMI."""

    window: Window
    margins: np.ndarray
    values: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, counts: Any, window: Window, dimensions: int) -> Factors:
        """From the words' counts of each other, which are used up."""
        totals = margins(counts, window.weights, window.weights)[0]
        matrix = to_ppmi(counts, window.weights)
        matrix.data *= window.say.take(matrix.indices) * np.repeat(window.say, np.diff(matrix.indptr))
        values, vectors = eigenpairs(matrix, dimensions, keys=totals)
        vectors[np.diff(matrix.indptr) == 0] = 0
        return cls(window, totals, values, vectors)

    def word_vectors(self) -> np.ndarray:
        return self.vectors * self.values**EIGENVALUE_POWER

    def project(self, draws: np.ndarray, counts: Any) -> np.ndarray:
        """A word's vector, up to its length, for each row of ``draws`` times the rows of its context ``counts``."""
        used = np.unique(counts.indices)
        drawn, weights = draws @ counts[:, used], self.window.weights
        expected = np.outer(drawn @ weights[used], self.margins[used]) / (self.margins @ weights)
        ppmi = np.log(np.maximum(drawn / np.maximum(expected, 1e-30), 1)).astype(np.float32)
        return (ppmi * self.window.say[used]) @ self.vectors[used] * self.values ** (EIGENVALUE_POWER - 1)


def latent_vectors(
    corpus: Corpus, words: np.ndarray, reach: int, dimensions: int, workers: Workers = LOCAL
) -> np.ndarray:
    """A vector for each of the words, which are also the contexts."""
    window = Window.of(corpus.counts[words], int(corpus.counts.sum()), reach)
    return Factors.of(window_counts(corpus, words, words, *window.counting, workers), window, dimensions).word_vectors()
