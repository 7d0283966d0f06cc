"""The multilingual word space: learn it, make it a layer of a network, and export it."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from graphdsm.changes import check_new_layer
from graphdsm.errors import InputError
from graphdsm.features.documents import Texts, count_matrix
from graphdsm.loaders import Document, read_parallel
from graphdsm.network import Location, Network, reads
from graphdsm.nodes import Node
from graphdsm.retrieval.pairs import Documents, as_documents

LAYER = "multilingual"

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
    return [{lang.lower(): text for lang, text in row.items() if text} for row in given or ()]


def learn_word_space(
    parallel: Sequence[Mapping[str, str]], documents: Sequence[Document], dimensions: int, seed: int
) -> WordSpace:
    """Texts are aligned if they translate each other, describe one picture, or have one label."""
    from graphdsm.models.embeddings import MarginEmbedding

    sentences = [(row, lang, text) for row, texts in enumerate(parallel) for lang, text in texts.items()]
    langs = [lang for _, lang, _ in sentences] + [document.lang for document in documents]
    texts = [text for _, _, text in sentences] + [document.text for document in documents]
    alignments = [
        _groups([row for row, _, _ in sentences] + [None] * len(documents)),
        _groups([None] * len(sentences) + [document.image or None for document in documents]),
        _groups([None] * len(sentences) + [document.label for document in documents]),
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
    learned = learn_word_space(rows, aligned, dimensions, seed)
    min_count = min_count or (1 if learned.frequencies.sum() < 200_000 else 2)
    kept = np.flatnonzero(learned.frequencies >= min_count)
    if len(kept) < 2:
        raise InputError(f"Fewer than two words occur {min_count} times. Lower --min-count.")
    words = {learned.words[i]: {"frequency": int(learned.frequencies[i])} for i in kept}
    languages = Counter(word.lang for word in words)
    if lost := sorted({*(lang for row in rows for lang in row), *(d.lang for d in aligned)} - set(languages)):
        warnings.warn(f"No word of {', '.join(lost)} is kept: its texts are too few or not aligned.", stacklevel=2)

    net.remove_layer(LAYER)
    net.add_nodes(words, removing=_unused_words(net))
    space = Cosine(net.nodes.find(words), learned.vectors[kept])
    net.add_layer(LAYER, "text", n, top_n(space, n), space)
    summary = {"rows of translations": len(rows), "documents": len(aligned), "words kept": len(kept)}
    summary[f"seen under {min_count} times"] = len(learned.words) - len(kept)
    net.revise(report={**net.manifest.report, "word space": {key: value for key, value in summary.items() if value}})
    if net.manifest.lang not in net.nodes.languages:
        net.revise(lang=next(iter(languages)))
    return net


def _unused_words(net: Network) -> list[Node]:
    """The words that only an earlier word space brought."""
    if "word space" not in net.manifest.report:
        return []
    unused = net.nodes.ids("word")
    for name, info in net.manifest.layers.items():
        edges = net.store.edges(name)
        used = [edges.source, edges.target, *([net.store.tables(name)[0]] if info.space else [])]
        unused = unused[~np.isin(unused, np.concatenate(used))]
    return [net.nodes[id] for id in unused]


@reads
def write_word2vec(net: Network, path: Location, layer: str = LAYER) -> None:
    """Write a layer's vectors in word2vec's format: binary for a name ending in .bin, else text.

    Words are named as in networkx (``word:de:hund``), with ``_`` for white space, the most frequent first.
    """
    names, vectors = net.vectors(layer)
    if not isinstance(vectors, np.ndarray):
        raise InputError(f"The layer {layer!r} is sparse, and word2vec's format holds dense vectors. Choose another.")
    frequencies = [net.nodes.properties(id).get("frequency", 0) for id in net.store.tables(layer.lower())[0]]
    path, line = Path(path).expanduser(), b" ".join([b"%.7g"] * vectors.shape[1])
    with path.open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        for row in np.argsort(np.negative(frequencies), kind="stable"):
            numbers = (
                vectors[row].astype("<f4").tobytes() if path.suffix == ".bin" else line % (*vectors[row].tolist(),)
            )
            file.write(b"%s %s\n" % ("_".join(names[row].split()).encode(), numbers))
