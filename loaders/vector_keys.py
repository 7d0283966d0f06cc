"""The words behind the keys of published vectors, which may carry a language or a part of speech."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .errors import InputError
from .parts_of_speech import are_tags

_SAMPLE_KEYS = 1000
_LANGUAGE_PREFIXES = (
    re.compile(r"/(?:c/)?([a-z]{2,3}(?:-\w+)?)/([^/]+).*", re.DOTALL),  # ConceptNet Numberbatch, Freebase
    re.compile(r"(?!id)([a-z]{2})[:_]([^\W\d].*)", re.DOTALL),  # Multilingual vectors
)
_TAG_SUFFIX = re.compile(r"(.+)[_|/#.-]([A-Za-z$]{1,12})", re.DOTALL)


def vector_words(keys: Sequence[str], lang: str = "en") -> list[str | None]:
    """The word that each key of a file of vectors stands for.

    A prefix such as ``/c/en/`` or ``en:``, and a part of speech such as ``_NOUN`` or ``-n``, go if nine keys in ten
    have one.

    Args:
        keys: The keys as the file has them.
        lang: The language to keep, if the prefixes name several.

    Returns:
        A word for each key, or None for a key of another language.

    Raises:
        InputError: The keys are of several languages, and ``lang`` is none of them.

    Examples:
        >>> vector_words(["/c/en/cake", "/c/de/kuchen"], "en")
        ['cake', None]
        >>> vector_words(["cake_NOUN", "eat_VERB"])
        ['cake', 'eat']
    """
    words: list[str | None] = list(keys)
    step = len(keys) // _SAMPLE_KEYS + 1
    sample = keys[::step]
    if prefix := next((pattern for pattern in _LANGUAGE_PREFIXES if _most_match(pattern, sample)), None):
        words = _in_language(keys, prefix, lang)
    sample = [word for word in words[::step] if word]
    endings = [found[2] for found in map(_TAG_SUFFIX.fullmatch, sample) if found]
    if _most_match(_TAG_SUFFIX, sample) and are_tags(endings):
        # The Nordic Language Processing Laboratory's models join a name's words with "::".
        words = [
            found[1].replace("::", "_") if (found := _TAG_SUFFIX.fullmatch(word or "")) else word for word in words
        ]
    return words


def _most_match(pattern: re.Pattern[str], keys: Sequence[str]) -> bool:
    keys = [key for key in keys if key != "</s>"]
    return len(keys) > 1 and 10 * sum(bool(pattern.fullmatch(key)) for key in keys) >= 9 * len(keys)


def _in_language(keys: Sequence[str], prefix: re.Pattern[str], lang: str) -> list[str | None]:
    split = [found.groups() if (found := prefix.fullmatch(key)) else ("", key) for key in keys]
    languages = sorted({own for own, _ in split} - {""})
    wanted = next((code for code in (lang, lang.partition("-")[0]) if code in languages), None)
    if wanted is None and len(languages) > 1:
        raise InputError(f"The vectors are of the languages {', '.join(languages[:20])}. Choose one with --lang.")
    return [word if own in ("", wanted or languages[0]) else None for own, word in split]
