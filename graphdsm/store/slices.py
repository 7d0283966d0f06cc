"""What a network keeps of its corpus's slices, beside their layers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork

SLICES = "slices"


@dataclass(frozen=True)
class Slices:
    column: str
    names: list[str]
    """In their natural order."""
    layers: list[str]
    words: list[str]
    """The corpus's frequent words, nodes or not."""
    table: np.ndarray
    """What each of the words adds as a context."""
    frequencies: np.ndarray
    """By slice and word."""
    tokens: list[int]
    """Each slice's size."""
    document_starts: np.ndarray
    """The first sentence of each document, and then the number of all sentences."""
    document_slices: np.ndarray
    """Each document's slice, or -1."""

    @classmethod
    def of(cls, net: BaseNetwork) -> Slices:
        if SLICES not in net.manifest.attachments:
            raise InputError("This network has no slices. Make them with `graphdsm add NET --by COLUMN`.")
        return cls(**net.store.attachment(SLICES))

    def to_bundle(self) -> Bundle:
        return vars(self)

    def sentence_slices(self) -> np.ndarray:
        return np.repeat(self.document_slices, np.diff(self.document_starts))


def frequencies_in(net: BaseNetwork, layers: Sequence[LayerInfo], ids: np.ndarray) -> np.ndarray:
    """A row for each layer: how often each word occurs in its slice, or else in the whole corpus."""
    counts = np.tile(net.nodes.frequencies(ids).astype(int), (len(layers), 1))
    if sliced := [row for row, layer in enumerate(layers) if layer.slice]:
        slices = Slices.of(net)
        column_of = dict(zip(slices.words, range(len(slices.words))))
        columns = np.array([column_of.get(net.nodes.names[id], -1) for id in ids.tolist()])
        own = slices.frequencies[[slices.layers.index(layers[row].name) for row in sliced]]
        counts[sliced] = np.where(columns >= 0, own[:, columns], 0)
    return counts
