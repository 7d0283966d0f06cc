"""WikiExtractor's output: articles between ``<doc ...>`` and ``</doc>`` lines. Its JSON form is a table."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from itertools import accumulate

from ..chunks import Piece
from ..markup import attributes, without_markup
from .file import CorpusFile, documents_piece

_OPENING = re.compile(rb"\n(<doc(?: [^\n]*)?>)[ \t]*(?=\n)")
_LEFTOVERS = re.compile(rb"</doc>|Section::::|BULLET::::|__[A-Z]+__|formula_\d+|codice_\d+")


def matches(file: CorpusFile) -> bool:
    return any(re.fullmatch(r"<doc( .*)?>\s*", line) for line in file.top[:3])


def read(file: CorpusFile) -> Iterator[Piece]:
    file.how = "WikiExtractor's documents"
    title = None
    for block in file.text_blocks():
        going_on, *parts = _OPENING.split(b"\n" + block)
        documents = [attributes(tag.decode()) for tag in parts[::2]]
        titles = [title, *(document.get("title") for document in documents)]
        texts = [_article(text, own) for text, own in zip([going_on, *parts[1::2]], titles)]
        title = None if texts[-1] else titles[-1]
        yield documents_piece(b"".join(texts), list(accumulate(map(len, texts[:-1]))), documents)


def _article(text: bytes, title: str | None) -> bytes:
    """An article's lines, but for a first one that repeats its title."""
    first, _, rest = text.lstrip().partition(b"\n")
    text = rest if html.unescape(first.decode()).strip() == title else text
    text = without_markup(_LEFTOVERS.sub(b"", text)).strip()
    return text + b"\n" if text else b""
