"""Word vectors for several languages in one space, from translations and from texts about one picture."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.nodes import Node
from graphdsm.core.rows import is_frame, records_of
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.documents import Texts, count_matrix
from graphdsm.loaders import Document, language_code, read_parallel, translations_among

MARGIN = 0.65
DOCUMENT_MARGIN = 0.25
"""Texts of one picture or class say different things, so a translation's margin would blur their words together."""

Parallel = Location | Iterable[Mapping[str, str]]
"""A file, a frame with a column for each language, or rows that map language codes to one sentence."""

_LANGUAGE_COLUMN = re.compile(r"(?!(idx|key|url|src|tgt|row|num|img|tag|ref|uid)$)[a-z]{2,3}(-[a-z0-9]{2,8})*")


@dataclass(frozen=True)
class WordSpace:
    """Words of several languages with their frequencies and unit vectors, row by row."""

    words: list[Node]
    frequencies: np.ndarray
    vectors: np.ndarray


def as_parallel(given: Parallel | None) -> list[dict[str, str]]:
    """The rows of a file, or those given instead."""
    if isinstance(given, str | os.PathLike):
        return read_parallel(given)
    if given is None:
        return []
    if is_frame(given):
        return _frame_translations(given)
    return [{language_code(lang): text for lang, text in row.items() if text} for row in given]


def _frame_translations(frame: Any) -> list[dict[str, str]]:
    """The rows that have a sentence in two languages or more. Other columns are passed over."""
    rows = []
    for record in records_of(frame):
        cells = {language_code(column): cell for column, cell in record.items() if cell and isinstance(cell, str)}
        rows.append({lang: text for lang, text in cells.items() if _LANGUAGE_COLUMN.fullmatch(lang)})
    if not (rows := translations_among(rows)):
        raise InputError("No row has a text in two languages. Name each column by its language, such as en and de.")
    return rows


def learn_word_space(
    parallel: Sequence[Mapping[str, str]],
    documents: Sequence[Document],
    dimensions: int,
    seed: int,
    document_margin: float,
    spelling: Spelling | None = None,
) -> WordSpace:
    """Texts are aligned if they translate each other, describe one picture, or have one label."""
    from graphdsm.models.embeddings import Alignment, MarginEmbedding

    sentences = [(row, lang, text) for row, texts in enumerate(parallel) for lang, text in texts.items()]
    langs = [lang for _, lang, _ in sentences] + [document.lang for document in documents]
    texts = [text for _, _, text in sentences] + [document.text for document in documents]
    by_row = _groups([row for row, _, _ in sentences] + [None] * len(documents))
    by_picture = _groups([None] * len(sentences) + [document.image or None for document in documents])
    by_label = _groups([None] * len(sentences) + [document.label for document in documents])
    alignments = [
        Alignment(by_row, MARGIN),
        Alignment(by_picture, document_margin),
        Alignment(by_label, document_margin),
    ]
    terms = Texts.of(texts, langs, spelling).terms()
    vocabulary = list(dict.fromkeys(chain.from_iterable(terms)))
    counts = count_matrix(terms, vocabulary)
    model = MarginEmbedding(dimensions, seed=seed).fit(counts, _groups(langs), alignments)
    kept = np.flatnonzero(model.trained_)
    words = [Node("word", word, lang) for lang, word in (vocabulary[i].split(" ", 1) for i in kept)]
    return WordSpace(words, counts.sum(axis=0)[kept], model.vectors_[kept])


def _groups(keys: Sequence[Hashable | None]) -> np.ndarray:
    """A number for each distinct key, and -1 for None."""
    numbers: dict[Hashable, int] = {}
    return np.array([-1 if key is None else numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
