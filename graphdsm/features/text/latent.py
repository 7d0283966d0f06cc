"""Dense word vectors from a corpus: positive PMI, factorised."""

from __future__ import annotations

import numpy as np

from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.counts import window_counts
from graphdsm.features.text.factorisation import eigenpairs, to_ppmi

EIGENVALUE_POWER = 0.4


def default_window(tokens: int) -> int:
    """A large corpus can afford a narrower window, which tells similar words from merely related ones."""
    return 5 if tokens < 10_000_000 else 3


def default_dimensions(tokens: int) -> int:
    return int(np.clip(1.75 * tokens ** (1 / 3), 32, 576))


def latent_vectors(
    corpus: Corpus, words: np.ndarray, reach: int, dimensions: int, workers: Workers = LOCAL
) -> np.ndarray:
    """A vector for each of the words, which are also the contexts.

    Frequent words count for less and take up less of the window. This is word2vec's subsampling, taken in
    expectation, so that no evidence is thrown away and no chance is involved.
    """
    counts, tokens = corpus.counts[words], int(corpus.counts.sum())
    window = np.linspace(1, 1 / reach, reach)
    weights, widths = (np.minimum(1, np.sqrt(share * tokens / counts)) for share in (1e-5, 1e-4))
    matrix = to_ppmi(window_counts(corpus, words, words, window, widths, workers), weights)
    # Rare words have less say in the factors: half, if seen 100 times in 36 million words.
    say = np.sqrt(counts / (counts + tokens**0.5 / 60)).astype(np.float32)
    matrix.data *= say.take(matrix.indices) * np.repeat(say, np.diff(matrix.indptr))
    values, vectors = eigenpairs(matrix, dimensions)
    vectors[np.diff(matrix.indptr) == 0] = 0
    return vectors * values**EIGENVALUE_POWER
