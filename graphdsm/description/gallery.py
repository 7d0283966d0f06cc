"""Known pictures and the words that describe them: the part of a network in which a new picture has neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphdsm.description.texts import count_words
from graphdsm.models.base import membership, unit


@dataclass(frozen=True)
class Gallery:
    """Pictures' vectors, and for each picture the share of its texts, in one language, that hold each word."""

    vectors: np.ndarray
    words: list[str]
    shares: sparse.csr_array

    @classmethod
    def of(cls, vectors: np.ndarray, owners: np.ndarray, texts: Sequence[Sequence[str]]) -> Gallery:
        """Text i, given as words, describes the picture in row ``owners[i]``."""
        words, counts = count_words(dict.fromkeys(text) for text in texts)
        weights = sparse.diags_array(1 / np.bincount(owners)[owners], dtype=np.float32)
        return cls(vectors, words, sparse.csr_array(membership(owners, len(vectors)) @ weights @ counts))
