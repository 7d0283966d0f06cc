"""The words whose use differs most between two slices, or whose neighbours differ most between two layers."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import layer_matrix, names
from graphdsm.analysis.evidence.quoting import quoting
from graphdsm.analysis.units import units
from graphdsm.core.edges import ranks_in_order
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import CONTENT
from graphdsm.errors import InputError, StorageError
from graphdsm.features.text.function_words import word_classes
from graphdsm.store.base import BaseNetwork
from graphdsm.store.slices import Slices, frequencies_in

FEWEST_USES = 10
FEWEST_UNITS = 4
"""A word is tested if each slice has it so many times, in so many units."""
OVERLAP_DEPTH = 50


class Change(NamedTuple):
    word: str
    change: float
    significant: bool | None
    """None where there is no test."""
    q: float | None
    """The false discovery rate at which it would be called significant."""
    frequency_a: int
    frequency_b: int


def ranked_changes(net: BaseNetwork, a: LayerInfo, b: LayerInfo, seed: int) -> list[Change]:
    if a.slice and b.slice:
        try:
            found = _tested(net, Slices.of(net), a, b, seed)
        except StorageError as error:
            warnings.warn(f"The words are ranked with no test, which needs the sentences. {error}", stacklevel=5)
            found = _by_overlap(net, a, b)
    else:
        found = _by_overlap(net, a, b)
    return sorted(found, key=lambda row: (-row.change, -min(row.frequency_a, row.frequency_b), row.word))


def _tested(net: BaseNetwork, slices: Slices, a: LayerInfo, b: LayerInfo, seed: int) -> list[Change]:
    from graphdsm.analysis.comparing.shuffling import FALSE_DISCOVERIES, differences
    from graphdsm.features.text.usage import GroupedText

    with quoting(net) as quoter:
        tokens = quoter.sentences.tokens(slices.words)
    documents = np.repeat(np.arange(len(slices.document_slices)), np.diff(slices.document_starts))
    groups, sentence_slices = np.full(len(documents), -1), slices.sentence_slices()
    in_first: list[bool] = []
    for layer in (a, b):
        own = sentence_slices == slices.layers.index(layer.name)
        groups[own] = len(in_first) + units(documents[own])
        in_first += [layer is a] * (groups.max() + 1 - len(in_first))
    text, sides = GroupedText(tokens, groups, len(in_first), slices.table), np.array(in_first)

    tested = net.nodes.find_words(slices.words, net.manifest.lang) >= 0
    tested &= word_classes(slices.words, net.manifest.lang) == CONTENT
    first, second = text.counts[:, sides], text.counts[:, ~sides]
    for counts in (first, second):
        tested &= (counts.sum(axis=1) >= FEWEST_USES) & ((counts > 0).sum(axis=1) >= FEWEST_UNITS)
    if not len(words := np.flatnonzero(tested)):
        raise InputError(
            f"No word occurs {FEWEST_USES} times, in {FEWEST_UNITS} documents or blocks, in both slices. "
            "Compare larger slices."
        )
    found = differences(text, sides, words, seed)
    rows = zip(words.tolist(), found.change.tolist(), found.q.tolist())
    return [
        Change(slices.words[word], change, q <= FALSE_DISCOVERIES, q, int(first[word].sum()), int(second[word].sum()))
        for word, change, q in rows
    ]


def _by_overlap(net: BaseNetwork, a: LayerInfo, b: LayerInfo) -> list[Change]:
    """1 less the overlap of each word's two lists, among the words that both layers know. First ranks count most."""
    lists = [layer_matrix(net, layer, None) for layer in (a, b)]
    ids = np.flatnonzero((np.diff(lists[0].indptr) > 0) & (np.diff(lists[1].indptr) > 0))
    if not len(ids):
        raise InputError(f"No word has neighbours in both {a.name!r} and {b.name!r}.")
    first, second = (_by_rank(weights[ids][:, ids]) for weights in lists)
    lengths = np.sqrt(first.power(2).sum(axis=1) * second.power(2).sum(axis=1))
    if not lengths.any():
        raise InputError(f"No word has neighbours in both {a.name!r} and {b.name!r} that both layers know.")
    change = 1 - first.multiply(second).sum(axis=1) / np.maximum(lengths, 1e-12)
    frequencies = frequencies_in(net, [a, b], ids).tolist()
    rows = zip(names(net, ids), change.tolist(), *frequencies, lengths > 0)
    return [Change(word, value, None, None, in_a, in_b) for word, value, in_a, in_b, listed in rows if listed]


def _by_rank(weights: csr_array) -> csr_array:
    """1 / sqrt(rank) for each row's best entries."""
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    ranks = np.empty(weights.nnz)
    ranks[np.lexsort((-weights.data, rows))] = ranks_in_order(rows)
    return csr_array((np.where(ranks <= OVERLAP_DEPTH, ranks**-0.5, 0), weights.indices, weights.indptr), weights.shape)
