"""The multilingual word space as a layer of a network."""

from __future__ import annotations

import warnings
from collections import Counter

import numpy as np

from graphdsm.errors import InputError
from graphdsm.features.text.multilingual import DOCUMENT_MARGIN, Parallel, as_parallel, learn_word_space
from graphdsm.neighbors.search import top_n
from graphdsm.retrieval.pairs import Documents, as_documents
from graphdsm.retrieval.spelling import node_spelling
from graphdsm.spaces import Cosine
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import check_new_layer, nodes_of
from graphdsm.store.recording import inputs_of, record
from graphdsm.store.word_names import own_words

LAYER = "multilingual"


def embed(
    net: BaseNetwork,
    parallel: Parallel | None,
    documents: Documents | None,
    n: int,
    dimensions: int,
    min_count: int | None,
    seed: int,
    force: bool,
) -> None:
    """Learn word vectors for several languages, and add them to a network as ``multilingual``."""
    if parallel is None and documents is None:
        raise InputError("There is nothing to learn from. Give --parallel, --documents or both.")
    if not force:
        check_new_layer(net.store, LAYER)
    rows, aligned = as_parallel(parallel), as_documents(() if documents is None else documents)
    spelling = node_spelling(net)
    learned = learn_word_space(rows, aligned, dimensions, seed, DOCUMENT_MARGIN, spelling)
    options = {"n": n, "dimensions": dimensions, "min_count": min_count, "seed": seed, "force": force}
    min_count = min_count or (1 if learned.frequencies.sum() < 200_000 else 2)
    kept = np.flatnonzero(learned.frequencies >= min_count)
    if len(kept) < 2:
        raise InputError(f"Fewer than two words occur {min_count} times. Lower --min-count.")
    net.revise(spelling=spelling)
    # Where several forms are one word of the network, the commonest lends its vector.
    own = own_words(net, {learned.words[i]: int(learned.frequencies[i]) for i in kept})
    rows_by_word = {own[learned.words[i]]: i for i in kept[np.argsort(learned.frequencies[kept], kind="stable")]}
    kept = np.sort(list(rows_by_word.values()))
    words = {own[learned.words[i]]: {"frequency": int(learned.frequencies[i])} for i in kept}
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
    inputs = inputs_of(net.manifest.recipe, {"parallel": parallel, "documents": documents})
    method = (
        f"The layer {LAYER} is the cosine of {dimensions}-dimensional vectors for {len(kept):,} words of "
        f"{', '.join(languages)}, learned from {len(rows):,} rows of translations and {len(aligned):,} documents."
    )
    record(net, "embed", {LAYER: method}, inputs=inputs, options=options, used={"min_count": min_count})
