"""A corpus's vocabulary, and its three spaces."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from graphdsm._runtime.workers import Workers
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.counts import sentence_counts, window_counts
from graphdsm.features.text.factorisation import to_ppmi
from graphdsm.features.text.latent import default_dimensions, default_window, latent_vectors
from graphdsm.spaces import Cooccurrence, Cosine, Space, SparseCosine

WEIGHTINGS = ("binary", "count", "ppmi")


@dataclass(frozen=True)
class TextSettings:
    window: int
    weighting: str
    latent_window: int
    dimensions: int

    @classmethod
    def of(
        cls, tokens: int, window: int, weighting: str, latent_window: int | None, dimensions: int | None
    ) -> TextSettings:
        return cls(window, weighting, latent_window or default_window(tokens), dimensions or default_dimensions(tokens))


def default_min_count(tokens: int) -> int:
    """1 for a page, 3 for a million words, 20 for 36 million."""
    return max(1, round((tokens / 90_000) ** 0.5))


def vocabulary(corpus: Corpus, min_count: int, always: Collection[str] = ()) -> np.ndarray:
    """The corpus ids of words that are frequent enough or listed, commonest first."""
    listed = np.array([word in always for word in corpus.words], bool)
    ids = np.flatnonzero((corpus.counts >= min_count) | (listed & (corpus.counts > 0)))
    ids = np.array(sorted(ids.tolist(), key=corpus.words.__getitem__), np.int64)
    return ids[np.argsort(-corpus.counts[ids], kind="stable")]


def text_spaces(
    corpus: Corpus, words: np.ndarray, ids: np.ndarray, settings: TextSettings, workers: Workers
) -> Iterator[tuple[str, Space]]:
    """``cooc``, ``context`` and ``latent``. ``ids`` gives the node of each of the vocabulary ``words``, or -1."""
    kept = ids >= 0
    yield "cooc", cooccurrence(corpus, words[kept], ids[kept], workers)
    yield "context", _context(corpus, words[kept], ids[kept], settings, workers)
    yield (
        "latent",
        Cosine(ids[kept], latent_vectors(corpus, words, settings.latent_window, settings.dimensions, workers)[kept]),
    )


def cooccurrence(corpus: Corpus, words: np.ndarray, ids: np.ndarray, workers: Workers) -> Space:
    shared, order = sentence_counts(corpus, words, workers), np.argsort(ids)
    frequency = shared.data[shared.indptr[1:] - 1]  # The diagonal ends each row.
    return Cooccurrence(ids[order], shared[order], order, frequency[order], corpus.sentences)


def _context(corpus: Corpus, words: np.ndarray, ids: np.ndarray, settings: TextSettings, workers: Workers) -> Space:
    order, every_word = np.argsort(ids), np.argsort(-corpus.counts, kind="stable")
    # PMI compares a word with the whole corpus, so its marginals need every word's row.
    rows = np.arange(len(corpus.words)) if settings.weighting == "ppmi" else words[order]
    counts = window_counts(corpus, rows, every_word, np.ones(settings.window), workers=workers)
    if settings.weighting == "binary":
        counts.data[:] = 1
    elif settings.weighting == "ppmi":
        counts = to_ppmi(counts)[words[order]]
    return SparseCosine(ids[order], counts)
