"""The multilingual word space: learn it, and make it a layer of a network."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from graphdsm.changes import check_new_layer, nodes_of
from graphdsm.errors import InputError
from graphdsm.features.documents import Texts, count_matrix
from graphdsm.loaders import Document, language_code, read_parallel
from graphdsm.network import Location, Network
from graphdsm.nodes import Node
from graphdsm.retrieval.pairs import Documents, as_documents

LAYER = "multilingual"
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


def embed(
    parallel: Parallel | None = None,
    documents: Documents | None = None,
    network: Network | None = None,
    n: int = 50,
    dimensions: int = 256,
    min_count: int | None = None,
    seed: int = 0,
    force: bool = False,
) -> Network:
    """Learn word vectors for several languages, and add them to a network (default: a new one) as ``multilingual``.

    ``parallel`` is sentence-aligned text, and ``documents`` are aligned by their labels and pictures: give either or
    both. ``min_count`` defaults to 1, and to 2 from 200,000 tokens on. ``force`` replaces an earlier such layer.
    """
    from graphdsm.activation import top_n
    from graphdsm.spaces import Cosine

    if parallel is None and documents is None:
        raise InputError("There is nothing to learn from. Give --parallel, --documents or both.")
    net = network or Network()
    if not force:
        check_new_layer(net.store, LAYER)
    rows, aligned = as_parallel(parallel), as_documents(documents or ())
    learned = learn_word_space(rows, aligned, dimensions, seed, DOCUMENT_MARGIN)
    min_count = min_count or (1 if learned.frequencies.sum() < 200_000 else 2)
    kept = np.flatnonzero(learned.frequencies >= min_count)
    if len(kept) < 2:
        raise InputError(f"Fewer than two words occur {min_count} times. Lower --min-count.")
    words = {learned.words[i]: {"frequency": int(learned.frequencies[i])} for i in kept}
    languages = Counter(word.lang for word in words)
    if lost := sorted({*(lang for row in rows for lang in row), *(d.lang for d in aligned)} - set(languages)):
        warnings.warn(f"No word of {', '.join(lost)} is kept: its texts are too few or not aligned.", stacklevel=2)

    earlier = nodes_of(net.store, [LAYER]) if LAYER in net.layers else set()
    net.remove_layer(LAYER)
    net.add_nodes(words, removing=earlier and earlier - nodes_of(net.store, net.layers))
    space = Cosine(net.nodes.find(words), learned.vectors[kept])
    net.add_layer(LAYER, "text", n, top_n(space, n), space)
    summary = {"rows of translations": len(rows), "documents": len(aligned), "words kept": len(kept)}
    summary[f"seen under {min_count} times"] = len(learned.words) - len(kept)
    net.revise(report={**net.manifest.report, "word space": {key: value for key, value in summary.items() if value}})
    if net.manifest.lang not in net.nodes.languages:
        net.revise(lang=next(iter(languages)))
    return net
