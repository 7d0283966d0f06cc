"""All the evidence for a pair of words, or for one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np

from graphdsm.analysis.evidence.associations import Strengths, strengths
from graphdsm.analysis.evidence.contexts import Collocate, collocates, has_counts, shared_sentences
from graphdsm.analysis.evidence.files import TaggedFile, tagged_files
from graphdsm.analysis.evidence.layers import LayerScore, layer_scores, source_layers
from graphdsm.analysis.evidence.quoting import Quoter, Sentence, quoting
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError, StorageError
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import require_words

MOST_CONTEXTS = 10
EVIDENCE = ("text", "visual", "audio")
"""The modalities whose sentences or files can be shown."""
Quoting = Literal["none", "sample", "plainest"]
"""Which of one word's sentences are quoted. Two words get their plainest, unless nothing is quoted at all."""


class Context(TypedDict):
    word: str
    counts: list[int]
    """How many sentences it shares with each of the words."""
    examples: list[Sentence]
    """One such sentence for each of the words."""


class Why(TypedDict):
    words: list[str]
    count: int
    sentences: list[Sentence]
    contexts: list[Context]
    pictures: list[TaggedFile]
    sounds: list[TaggedFile]
    associations: list[Strengths]
    layer: str
    layers: list[LayerScore]
    note: str | None
    """Why sentences are lacking, and the cure."""


@reads
def why(
    net: BaseNetwork, words: Sequence[str], layer: str | None, n: int, lang: str | None, quote: Quoting = "sample"
) -> Why:
    """The evidence for one word or two."""
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}.")
    info, ids = net.manifest.layer(layer), require_words(net.store, words, lang)
    names = [net.nodes.names[id] for id in ids]
    if len(set(ids.tolist())) < len(ids):
        raise InputError(f"Both words are {names[0]!r} in this network. Give it once for its concordance.")
    drawn_on = source_layers(net, info) if layer else net.layer_infos()
    kinds = _kinds_of_evidence(drawn_on) if layer else set(EVIDENCE)
    found = Why(
        words=names,
        count=shared_sentences(net, ids) if has_counts(net) else 0,
        sentences=[],
        contexts=[],
        pictures=tagged_files(net, "pictures", ids, n) if "visual" in kinds else [],
        sounds=tagged_files(net, "sounds", ids, n) if "audio" in kinds else [],
        associations=strengths(net, ids, drawn_on, n) if len(ids) == 2 else [],
        layer=info.name,
        layers=layer_scores(net, ids, info) if len(ids) == 2 else [],
        note=None,
    )
    if "text" not in net.manifest.report or "text" not in kinds:
        return found
    shared = collocates(net, ids, min(n, MOST_CONTEXTS)) if has_counts(net) else []
    found["contexts"] = [Context(word=net.nodes.names[x.id], counts=x.counts, examples=[]) for x in shared]
    if quote != "none":
        try:
            with quoting(net) as quoter:
                _add_sentences(found, quoter, ids, shared, n, quote)
        except StorageError as error:
            found["note"] = str(error)
    return found


def _kinds_of_evidence(layers: Sequence[LayerInfo]) -> set[str]:
    """Given edges are their own evidence. A layer that joins modalities may rest on any kind."""
    modalities = {layer.modality for layer in layers if not layer.has_given_edges}
    return modalities if modalities <= set(EVIDENCE) else set(EVIDENCE)


def _add_sentences(
    found: Why, quoter: Quoter, ids: np.ndarray, shared: Sequence[Collocate], n: int, quote: Quoting
) -> None:
    words = ids.tolist()
    found["count"] = len(quoter.having(*words))
    is_concordance = len(words) == 1 and quote == "sample"
    found["sentences"] = quoter.concordance(words[0], n) if is_concordance else quoter.telling(words, n)
    for context, collocate in zip(found["contexts"], shared):
        context["examples"] = [example for id in words for example in quoter.telling([id, collocate.id], 1)]
    for id, name in zip(words, found["words"]):
        is_own = quoter.net.nodes.langs[id] == quoter.net.manifest.lang
        if is_own and not quoter.knows(id) and quoter.net.nodes.frequencies(np.array([id])).any():
            found["note"] = f"{name!r} is not among the words that were counted in the text, so no sentence is listed."
