"""From a shared space to the nodes and cross-modal layers of a network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphdsm._runtime.workers import Workers
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.pictures import PictureFeatures
from graphdsm.features.text.documents import Texts, count_matrix
from graphdsm.features.text.layers import default_min_count
from graphdsm.models.base import membership
from graphdsm.neighbors.search import top_n
from graphdsm.retrieval.index import DOCUMENTS, ILLUSTRATIONS, LOOKALIKES, PADDING, PICTURES
from graphdsm.retrieval.model import Aligner
from graphdsm.retrieval.pairs import Pairs
from graphdsm.retrieval.spelling import search_spelling
from graphdsm.retrieval.towers import TowerAligner
from graphdsm.retrieval.translation import TRANSLATION
from graphdsm.retrieval.translation_vectors import bridge_vectors
from graphdsm.spaces import Cosine, SparseCosine
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import nodes_of
from graphdsm.store.word_names import own_words


class _Placed(NamedTuple):
    """Nodes of one kind in the shared space."""

    ids: np.ndarray
    vectors: np.ndarray


def add_pictures_alone(
    net: BaseNetwork, aligner: TowerAligner, pictures: PictureFeatures, earlier: set[Node], n: int, workers: Workers
) -> None:
    """Add pictures that have no documents in place of the ``earlier`` nodes, and link each to its look-alikes."""
    nodes: dict[Node, dict[str, Any]] = {Node("image", name): {} for name in pictures.names}
    net.add_nodes(nodes, removing=earlier - nodes_of(net.store, net.layers))
    vectors = aligner.untrained(pictures.vectors.shape[1]).transform_pictures(pictures.vectors)
    space = Cosine(net.nodes.find(nodes), _padded(vectors, 0))
    net.add_layer(LOOKALIKES, "visual", n, top_n(space, n, workers=workers, label=f"Neighbours in {LOOKALIKES}"), space)


def add_pairs(
    net: BaseNetwork,
    aligner: Aligner,
    pairs: Pairs,
    pictures: PictureFeatures,
    earlier: set[Node],
    min_count: int | None,
    n: int,
    workers: Workers,
) -> int:
    """Fit the aligner, add its nodes in place of the ``earlier`` ones, and link them. Gives the number of words."""
    text_vectors = aligner.fit_transform(pairs)
    named, forms = _in_own_words(net, pairs.texts)
    words = _words(named, min_count)
    if not net.layers:
        languages = Counter(pairs.texts.langs)
        net.revise(lang=net.manifest.lang if net.manifest.lang in languages else languages.most_common()[0][0])
    picture_ids, text_ids = _add_nodes(net, pairs, pictures.names, words, earlier)
    seen = _Placed(picture_ids, aligner.transform_pictures(pictures.vectors))
    alone = _alone(words, forms, search_spelling(net.manifest.spelling))
    said = _Placed(net.nodes.find(words), aligner.transform_nodes(alone))
    _add_crossmodal_layers(net, seen, said, _Placed(text_ids, text_vectors), n, workers)
    _add_translation(net, replace(pairs, texts=named), list(words), n, workers)
    return len(words)


def _in_own_words(net: BaseNetwork, texts: Texts) -> tuple[Texts, dict[Node, list[str]]]:
    """The texts with the network's word for each form, and each word's forms in them."""
    if not net.manifest.spelling.lower:
        texts = Texts.of(texts.raw, texts.langs, net.manifest.spelling)
    counts = Counter((form, lang) for lang, forms in zip(texts.langs, texts.tokens) for form in forms)
    words = own_words(net, {Node("word", form, lang): count for (form, lang), count in counts.items()})
    forms: dict[Node, list[str]] = {}
    for form, word in words.items():
        forms.setdefault(word, []).append(form.name)
    names = {(form.name, form.lang): word.name for form, word in words.items()}
    tokens = [[names[form, lang] for form in own] for lang, own in zip(texts.langs, texts.tokens)]
    return replace(texts, tokens=tokens), forms


def _words(texts: Texts, min_count: int | None) -> dict[Node, int]:
    """The frequent enough words, in the order of their ids, with their frequencies."""
    counts = Counter((word, lang) for lang, words in zip(texts.langs, texts.tokens) for word in words)
    sizes = Counter(chain.from_iterable([lang] * len(words) for lang, words in zip(texts.langs, texts.tokens)))
    least = {lang: min_count or default_min_count(size) for lang, size in sizes.items()}
    words = {Node("word", *key): count for key, count in sorted(counts.items()) if count >= least[key[1]]}
    if not words:
        raise InputError(f"No word occurs {min_count} times. Lower --min-count.")
    return words


def _add_nodes(
    net: BaseNetwork, pairs: Pairs, shown: list[str], words: dict[Node, int], earlier: set[Node]
) -> tuple[np.ndarray, np.ndarray]:
    """Add words, pictures and documents in place of the earlier alignment's; give the ids of the last two."""
    names = pairs.pictures.names
    pictures: dict[Node, dict[str, Any]] = {Node("image", name): {} for name in shown}
    texts = {
        Node("document", str(row.name), row.lang): {"text": row.text, "image": names[owner], "label": row.label}
        for row, owner in zip(pairs.documents, pairs.owners.tolist())
    }
    stale = earlier - nodes_of(net.store, net.layers) if earlier else earlier
    counted = {word: {"frequency": count} for word, count in words.items()}
    net.add_nodes(counted | pictures | texts, removing=[*stale, *texts])
    return net.nodes.find(pictures), net.nodes.find(texts)


def _alone(words: Collection[Node], forms: Mapping[Node, list[str]], spelling: Spelling) -> Texts:
    """Each word as a text of its own."""
    tokens = [[spelling(form, word.lang) for form in forms[word]] for word in words]
    return Texts([word.name for word in words], [word.lang for word in words], tokens)


def _add_crossmodal_layers(
    net: BaseNetwork, pictures: _Placed, words: _Placed, documents: _Placed, n: int, workers: Workers
) -> None:
    def with_pictures(texts: _Placed, width: int | None = None) -> Cosine:
        vectors = np.vstack([_padded(pictures.vectors[:, :width], 0), _padded(texts.vectors[:, :width], 1)])
        return Cosine(np.concatenate([pictures.ids, texts.ids]), vectors)

    def add(layer: str, space: Cosine, sources: _Placed, targets: _Placed) -> None:
        edges = top_n(space, n, sources.ids, targets.ids, workers, f"Neighbours in {layer}")
        net.add_layer(layer, "crossmodal", n, edges, None if layer == ILLUSTRATIONS else space)

    add(PICTURES, with_pictures(words), words, pictures)
    last_used = np.flatnonzero(documents.vectors.any(axis=0)).max(initial=0)
    space = with_pictures(documents, last_used + 1)
    add(DOCUMENTS, space, pictures, documents)
    add(ILLUSTRATIONS, space, documents, pictures)


def _padded(vectors: np.ndarray, side: int) -> np.ndarray:
    """Vectors of length 1 whose cosines with the other side's are the dot products that they had."""
    padding = np.zeros((len(vectors), PADDING), np.float32)
    padding[:, side] = np.sqrt(np.maximum(1 - np.square(vectors).sum(axis=1), 0))
    return np.hstack([vectors, padding], dtype=np.float32)


def _add_translation(net: BaseNetwork, pairs: Pairs, words: list[Node], n: int, workers: Workers) -> None:
    langs = np.array([word.lang for word in words])
    if len(set(langs)) < 2:
        return
    has_word = count_matrix(pairs.texts.terms(), [f"{word.lang} {word.name}" for word in words]).minimum(1)
    uses = sparse.csr_array((membership(pairs.owners) @ has_word).T)
    ids = net.nodes.find(words)
    space = SparseCosine(ids, bridge_vectors(uses, langs, pairs.pictures.vectors))
    edges = Edges.concatenate(
        top_n(space, n, ids[langs != lang], ids[langs == lang], workers, f"Translations into {lang}")
        for lang in np.unique(langs)
    )
    net.add_layer(TRANSLATION, "crossmodal", n, edges, space, settings={"ranks": "by language"})
