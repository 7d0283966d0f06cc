"""A word's senses, as the groups that its neighbours fall into once the word itself is taken away."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import layer_matrix, linked, matrix, names
from graphdsm.analysis.communities import label
from graphdsm.analysis.evidence.quoting import Sentence, quoting
from graphdsm.analysis.partitions import inner_strengths, partition
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import StorageError
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import require_words

USUAL_N = 200
"""The nearest hundred or so often all belong to the commonest sense."""
LEAST_SHARE = 0.04
TYPICAL_WORDS = 12
"""So many of a sense's words choose its sentence."""


class _Group(NamedTuple):
    label: str
    share: float
    """Its part of the weight that joins the word to its neighbours."""
    stability: float | None
    """How much of it other seeds find again, as for a community."""
    words: list[str]
    """Most typical first."""


class Sense(_Group):
    """It unpacks to its ``label``, ``share``, ``stability`` and ``words``."""

    sentence: Sentence | None = None
    """One that has the word in this sense, if the network has its sentences."""


@reads
def senses(
    net: BaseNetwork,
    word: str,
    layer: str | None,
    n: int | None,
    *,
    select: str | None,
    resolution: float,
    runs: int,
    seed: int,
    lang: str | None,
    quote: bool = True,
) -> list[Sense]:
    """The communities among a word's n neighbours, largest share first. Those with under 4% are left out."""
    info, centre = net.manifest.layer(layer), require_words(net.store, [word], lang)
    cooccurs = layer is None and "cooc" in net.layers and len(net.store.edges("cooc", centre, 1))
    source = net.manifest.layer(select or ("cooc" if cooccurs else info.name))
    n = max(min(USUAL_N, len(net.nodes) // 10), source.depth) if n is None else n
    spokes = _neighbours(net, source, centre, n)
    pull = matrix(spokes, len(net.nodes)).sum(axis=0)
    ids = np.flatnonzero(pull)
    ties = _strongest(layer_matrix(net, info, None, ids=ids)[ids][:, ids], max(len(ids) // 5, 5))
    kept, weights = linked(ties + ties.T)
    if not len(kept):
        return []
    ids, found, groups = ids[kept], partition(weights, resolution, runs, seed), []
    typical_ids = []
    typical = inner_strengths(weights, found.groups) * pull[ids] * net.nodes.frequencies(ids).clip(1) ** 0.25
    for group, places in enumerate(found.members(typical)):
        words, share = names(net, ids[places], lang), float(pull[ids[places]].sum() / pull.sum())
        if share >= LEAST_SHARE:
            groups.append(Sense(label(words), share, found.stabilities[group], words))
            typical_ids.append(ids[places[:TYPICAL_WORDS]].tolist())
    if quote:
        _add_sentences(net, int(centre[0]), groups, typical_ids)
    return sorted(groups, key=lambda sense: -sense.share)


def _add_sentences(net: BaseNetwork, centre: int, groups: list[Sense], typical: list[list[int]]) -> None:
    """For each sense, a sentence in which the word stands with its typical words, and not with another sense's."""
    with suppress(StorageError), quoting(net) as quoter:
        for sense, own in zip(groups, typical):
            sense.sentence = quoter.in_company(centre, own, [id for ids in typical if ids is not own for id in ids])


def _neighbours(net: BaseNetwork, layer: LayerInfo, centre: np.ndarray, n: int) -> Edges:
    """The stored edges as they stand, and beyond their depth the best nodes of the same kind and language."""
    stored = net.store.edges(layer.name, centre, layer.max_rank(n))
    sorts = {(net.nodes.kinds[id], net.nodes.langs[id]) for id in stored.target.tolist()}
    if n <= layer.depth or layer.space is None or len(sorts) != 1:
        return stored
    from graphdsm.neighbors.search import top_n

    scored = top_n(net.space(layer.name), n, centre, net.nodes.ids(*sorts.pop()))
    return Edges.concatenate([stored, scored[scored.rank > layer.depth]])


def _strongest(ties: csr_array, most: int) -> csr_array:
    """Each row's largest entries. In a small network every word lists every other, which would hide all groups."""
    found = ties.tocoo()
    order = np.lexsort((-found.data, found.row))
    kept = order[np.arange(len(order)) - ties.indptr[found.row[order]] < most]
    return csr_array((found.data[kept], (found.row[kept], found.col[kept])), ties.shape)
