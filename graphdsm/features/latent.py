"""Dense word vectors from a corpus."""

from __future__ import annotations

import numpy as np

from graphdsm.features.corpus import Corpus
from graphdsm.features.counts import window_counts
from graphdsm.features.factorisation import ppmi, truncated_svd
from graphdsm.workers import LOCAL, Workers


def latent_vectors(corpus: Corpus, words: np.ndarray, dimensions: int = 400, workers: Workers = LOCAL) -> np.ndarray:
    """A vector for each of the words, which are also the contexts."""
    counts = window_counts(corpus, words, words, np.linspace(1, 0.2, 5), workers=workers)
    u, s, v = truncated_svd(ppmi(counts), dimensions)
    return (u + v) * np.sqrt(s)
