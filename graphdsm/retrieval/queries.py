"""Say which words of a query the aligned documents lack, and refuse a query of which nothing is left."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.documents import EncoderFeatures, Texts
from graphdsm.features.text.function_words import function_words
from graphdsm.retrieval.model import Aligner
from graphdsm.retrieval.towers import TowerAligner

_SHOWN_WORDS = 10
_SHOWN_CHARACTERS = 80


def check_queries(aligner: Aligner, queries: Texts, spelling: Spelling) -> np.ndarray:
    """Which of some queries in one language can be answered. Warns of the others and of unknown words.

    A query cannot be answered if none of its words is known, or if the unknown ones leave only function words. A
    pretrained encoder reads any word, so for it one known word is enough, and unknown words draw no warning.
    """
    if isinstance(aligner, TowerAligner):
        return _check_for_tower(aligner, queries, spelling)
    lang = queries.langs[0]
    known = set(aligner.words_[lang])
    unknown = [[word for word in words if word not in known] for words in queries.tokens]
    answerable = aligner.knows(queries)
    if isinstance(aligner.features, EncoderFeatures):
        unknown = [[] for _ in unknown]
    if any(unknown):
        content_words = known - function_words(lang)
        for row, words in enumerate(queries.tokens):
            if unknown[row] and content_words.isdisjoint(words):
                answerable[row] = False

    other_lang = aligner.likelier_language(queries, spelling)
    if not answerable.any():
        cure = f"Try --lang {other_lang}." if other_lang else "Use words that the documents use."
        raise InputError(f"{_refusal(queries.raw[0], queries.tokens[0], unknown[0], lang)} {cure}")
    if other_lang:
        warnings.warn(f"Most of these words are unknown in {lang!r}. Try --lang {other_lang}.", stacklevel=3)
    if passed_over := [word for row in np.flatnonzero(answerable) for word in unknown[row]]:
        warnings.warn(
            f"The aligned documents in {lang!r} lack {_listed(passed_over)}, so the results rest on the other words.",
            stacklevel=3,
        )
    if len(refused := np.flatnonzero(~answerable)):
        warnings.warn(
            f"{len(refused):,} of the queries have no known word that carries meaning, and get no results. "
            f"The first is number {refused[0] + 1}, {queries.raw[refused[0]][:_SHOWN_CHARACTERS]!r}.",
            stacklevel=3,
        )
    return answerable


def _check_for_tower(aligner: TowerAligner, queries: Texts, spelling: Spelling) -> np.ndarray:
    """A text tower reads any word of any language. One word that another language has is no sign of a mistake."""
    lang, answerable = queries.langs[0], np.array([len(words) > 0 for words in queries.tokens])
    if not answerable.any():
        raise InputError(f"The query {queries.raw[0][:_SHOWN_CHARACTERS]!r} has no word. Describe a picture.")
    if not answerable.all():
        warnings.warn(f"{np.sum(~answerable):,} of the queries have no word, and get no results.", stacklevel=4)
    if lang in aligner.words_:
        other_lang = aligner.likelier_language(queries, spelling, least_share=0.5)
        if other_lang and sum(map(len, queries.tokens)) > 1:
            warnings.warn(f"Most of these words are unknown in {lang!r}. Try --lang {other_lang}.", stacklevel=4)
    return answerable


def _refusal(query: str, words: Sequence[str], unknown: Sequence[str], lang: str) -> str:
    left = [word for word in words if word not in unknown]
    if unknown and left:
        return f"The aligned documents in {lang!r} lack {_listed(unknown)}, which leaves only {_listed(left)}."
    return f"No word of {query[:_SHOWN_CHARACTERS]!r} occurs in the aligned documents in {lang!r}."


def _listed(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    shown = ", ".join(repr(word[:_SHOWN_CHARACTERS]) for word in distinct[:_SHOWN_WORDS])
    return shown if len(distinct) <= _SHOWN_WORDS else f"{shown} and {len(distinct) - _SHOWN_WORDS:,} more words"
