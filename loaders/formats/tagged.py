"""Text with a part of speech joined to each word: ``otter_NN``, ``otter/nn`` or ``otter|NOUN|otter``."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..chunks import Piece
from ..errors import InputError
from ..markup import without_markup
from ..parts_of_speech import are_tags
from .file import CorpusFile

_SEPARATORS = "_/|"
_SAMPLE_TOKENS = 300
_DETACHED = re.compile(r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m|[.,;:!?])(?:\s|$))")
_BRACKET = re.compile(r"-([LR])[RSC]B-")


def matches(file: CorpusFile) -> bool:
    return _layout(file) is not None


def read(file: CorpusFile) -> Iterator[Piece]:
    if (layout := _layout(file)) is None:
        raise InputError(f"{file.stream.name} has no tags as in otter_NN or otter/NN. Leave out --text-format.")
    separator, fields = layout
    file.how = f"tagged text, without the tags after {separator!r}"
    tags = re.compile(rf"(?:[{separator}][^\s{separator}]+){{{fields}}}(?!\S)")
    for block in file.text_blocks():
        text = _DETACHED.sub("", tags.sub("", without_markup(block).decode()))
        yield Piece(_BRACKET.sub(lambda bracket: "(" if bracket[1] == "L" else ")", text).encode())


def _layout(file: CorpusFile) -> tuple[str, int] | None:
    """The separator that nine words in ten have, and how many fields follow a word."""
    head = file.sample[: 20 * _SAMPLE_TOKENS]
    if 4 * sum(map(head.count, _SEPARATORS)) < head.count(" "):
        return None
    tokens = without_markup(head.encode()).decode().split()[:_SAMPLE_TOKENS]
    words = [token for token in tokens if any(map(str.isalpha, token))]
    for separator in _SEPARATORS:
        for fields in (2, 1):
            split = [parts for word in words if all(parts := word.rsplit(separator, fields)) and len(parts) > fields]
            if 10 * len(split) >= 9 * len(words) and any(map(are_tags, list(zip(*split))[1:])):
                return separator, fields
    return None
