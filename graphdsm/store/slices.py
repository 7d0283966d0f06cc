"""What a network keeps of its corpus's slices, beside their layers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphdsm.core.bundle import Bundle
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
