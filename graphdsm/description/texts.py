"""Documents and translations as words and counts."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from graphdsm.features.tokens import tokenize
from graphdsm.loaders import Document, read_documents
from graphdsm.network import Location

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

Documents = Location | Iterable[Sequence[Any]]
"""A file, or rows of image, lang, text and, optionally, name and label."""


def rows_of(source: Location | Iterable[T] | None, read: Callable[[Location], list[T]]) -> list[T]:
    """The rows of a file, or the rows that were given instead."""
    return read(source) if isinstance(source, str | os.PathLike) else list(source or ())


def documents_of(source: Documents | None) -> list[Document]:
    return [Document(*row) for row in rows_of(source, read_documents)]


def words_of(texts: Sequence[str], langs: Sequence[str]) -> list[list[str]]:
    """The words of each text, by the rules of its own language."""
    words: list[list[str]] = [[] for _ in texts]
    for lang in set(langs):
        rows = [row for row, own in enumerate(langs) if own == lang]
        for row, found in zip(rows, tokenize([texts[row] for row in rows], lang)):
            words[row] = found
    return words


def count_words(texts: Iterable[Iterable[K]]) -> tuple[list[K], sparse.csr_array]:
    """The distinct words, in order of appearance, and the texts-by-words counts."""
    columns: dict[K, int] = {}
    indices, starts = [], [0]
    for text in texts:
        indices += [columns.setdefault(word, len(columns)) for word in text]
        starts.append(len(indices))
    counts = sparse.csr_array((np.ones(len(indices), np.float32), indices, starts), (len(starts) - 1, len(columns)))
    counts.sum_duplicates()
    return list(columns), counts
