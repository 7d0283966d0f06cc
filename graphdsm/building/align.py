"""Documents and their pictures -> a shared space -> nodes and cross-modal layers of a network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphdsm._runtime.workers import Workers, connect
from graphdsm.building.recording import inputs_of, model_name, record
from graphdsm.building.sources.base import skipped
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.documents import Texts, count_matrix
from graphdsm.features.text.layers import default_min_count
from graphdsm.models.base import membership
from graphdsm.neighbors.search import top_n
from graphdsm.retrieval.index import DOCUMENTS, ENCODER, ILLUSTRATIONS, MODEL, PADDING, PICTURES
from graphdsm.retrieval.model import recipe
from graphdsm.retrieval.pairs import Documents, Images, Pairs
from graphdsm.retrieval.spelling import node_spelling, search_spelling
from graphdsm.retrieval.translation import TRANSLATION
from graphdsm.retrieval.translation_vectors import bridge_vectors
from graphdsm.spaces import Cosine, SparseCosine
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import nodes_of
from graphdsm.store.thumbnails import add_thumbnails
from graphdsm.store.word_names import own_words

LAYERS = (PICTURES, DOCUMENTS, ILLUSTRATIONS, TRANSLATION)


class _Placed(NamedTuple):
    """Nodes of one kind in the shared space."""

    ids: np.ndarray
    vectors: np.ndarray


def align(
    network: BaseNetwork,
    documents: Documents,
    images: Images,
    *,
    image_encoder: str,
    text_encoder: str | None,
    method: str | None,
    kernel: str,
    topics: int,
    preset: str | None,
    min_count: int | None,
    n: int,
    force: bool,
    scheduler: Any,
) -> None:
    """Learn a shared space from documents and their pictures, and add it to a network in memory."""
    if min(n, 1 if min_count is None else min_count) < 1:
        raise InputError("n and min_count must be at least 1.")
    encoder, aligner, settings = recipe(image_encoder, text_encoder, method, kernel, topics, preset)
    net = BaseNetwork(network.store)
    if (taken := [layer for layer in LAYERS if layer in net.layers]) and not force:
        raise InputError(f"The network has a layer {taken[0]!r} already. Replace the earlier alignment with --force.")
    net.revise(spelling=node_spelling(net))
    spelling = search_spelling(net.manifest.spelling)
    earlier = nodes_of(net.store, taken)
    for layer in taken:
        net.remove_layer(layer)
    with connect(scheduler) as workers:
        pairs = Pairs.read(documents, images, encoder, workers=workers, spelling=spelling)
        text_vectors = aligner.fit_transform(pairs)
        named, forms = _in_own_words(net, pairs.texts)
        words = _words(named, min_count)
        if not net.layers:
            languages = Counter(pairs.texts.langs)
            net.revise(lang=net.manifest.lang if net.manifest.lang in languages else languages.most_common()[0][0])
        pictures, texts = _add_nodes(net, pairs, words, earlier)
        seen = _Placed(pictures, aligner.transform_pictures(pairs.pictures.vectors))
        said = _Placed(net.nodes.find(words), aligner.transform_texts(_alone(words, forms, spelling)))
        _add_crossmodal_layers(net, seen, said, _Placed(texts, text_vectors), n, workers)
        _add_translation(net, replace(pairs, texts=named), list(words), n, workers)
    own_features = isinstance(images, tuple)
    net.attach(MODEL, aligner.to_bundle())
    net.attach(ENCODER, {} if own_features else encoder.to_bundle())
    replaced = [node.name for node in earlier if node.kind == "image"]
    add_thumbnails(net, dict(zip(pairs.pictures.names, pairs.pictures.thumbnails)), removing=replaced)
    report: dict[str, Any] = {"documents": len(texts), "pictures": len(pictures), "words": len(words)}
    report |= {name: model_name(value) for name, value in settings.items()} | (
        {"image_encoder": "none"} if own_features else {}
    )
    net.revise(report={**net.manifest.report, "alignment": report | skipped(pairs.skipped)})
    inputs = inputs_of(
        net.manifest.recipe, {"documents": documents, "image_features" if own_features else "images": images}
    )
    options: dict[str, Any] = {
        "image_encoder": image_encoder,
        "text_encoder": text_encoder,
        "method": method,
        "kernel": kernel,
    }
    options |= {"topics": topics, "preset": preset, "min_count": min_count, "n": n, "force": force}
    sentence = (
        "{documents:,} documents and their {pictures:,} pictures were aligned in a shared space by the method {method} "
        "(text features: {text_encoder}; picture features: {image_encoder})."
    ).format_map(report)
    record(net, "align", {"alignment": sentence}, inputs=inputs, options=options, used=settings)
    network.store = net.store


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
    net: BaseNetwork, pairs: Pairs, words: dict[Node, int], earlier: set[Node]
) -> tuple[np.ndarray, np.ndarray]:
    """Add words, pictures and documents in place of the earlier alignment's; give the ids of the last two."""
    names = pairs.pictures.names
    pictures: dict[Node, dict[str, Any]] = {Node("image", name): {} for name in names}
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
    def with_pictures(texts: _Placed) -> Cosine:
        vectors = np.vstack([_padded(pictures.vectors, 0), _padded(texts.vectors, 1)])
        return Cosine(np.concatenate([pictures.ids, texts.ids]), vectors)

    def add(layer: str, space: Cosine, sources: _Placed, targets: _Placed) -> None:
        edges = top_n(space, n, sources.ids, targets.ids, workers, f"Neighbours in {layer}")
        net.add_layer(layer, "crossmodal", n, edges, None if layer == ILLUSTRATIONS else space)

    add(PICTURES, with_pictures(words), words, pictures)
    space = with_pictures(documents)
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
