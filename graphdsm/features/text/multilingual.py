"""Word vectors for several languages in one space, from translations and from texts about one picture."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.nodes import Node
from graphdsm.features.text.documents import Texts, count_matrix
from graphdsm.loaders import Document, language_code, read_parallel

MARGIN = 0.65
DOCUMENT_MARGIN = 0.25
"""Texts of one picture or class say different things, so a translation's margin would blur their words together."""

Parallel = Location | Iterable[Mapping[str, str]]
"""A file, or rows that map language codes to one sentence."""


@dataclass(frozen=True)
class WordSpace:
    """Words of several languages with their frequencies and unit vectors, row by row."""

    words: list[Node]
    frequencies: np.ndarray
    vectors: np.ndarray


def as_parallel(given: Parallel | None) -> list[dict[str, str]]:
    """The rows of a file, or those given instead."""
    if isinstance(given, str | os.PathLike):
        return read_parallel(given)
    return [{language_code(lang): text for lang, text in row.items() if text} for row in given or ()]


def learn_word_space(
    parallel: Sequence[Mapping[str, str]],
    documents: Sequence[Document],
    dimensions: int,
    seed: int,
    document_margin: float,
) -> WordSpace:
    """Texts are aligned if they translate each other, describe one picture, or have one label."""
    from graphdsm.models.embeddings import Alignment, MarginEmbedding

    sentences = [(row, lang, text) for row, texts in enumerate(parallel) for lang, text in texts.items()]
    langs = [lang for _, lang, _ in sentences] + [document.lang for document in documents]
    texts = [text for _, _, text in sentences] + [document.text for document in documents]
    alignments = [
        Alignment(_groups([row for row, _, _ in sentences] + [None] * len(documents)), MARGIN),
        Alignment(_groups([None] * len(sentences) + [d.image or None for d in documents]), document_margin),
        Alignment(_groups([None] * len(sentences) + [d.label for d in documents]), document_margin),
    ]
    terms = Texts.of(texts, langs).terms()
    vocabulary = list(dict.fromkeys(chain.from_iterable(terms)))
    counts = count_matrix(terms, vocabulary)
    model = MarginEmbedding(dimensions, seed=seed).fit(counts, _groups(langs), alignments)
    kept = np.flatnonzero(model.trained_)
    words = [Node("word", word, lang) for lang, word in (vocabulary[i].split(" ", 1) for i in kept)]
    return WordSpace(words, counts.sum(axis=0)[kept], model.vectors_[kept])


def _groups(keys: Sequence[Hashable | None]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([-1 if key is None else numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
