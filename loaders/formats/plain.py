"""Plain text, and the books of Project Gutenberg inside their licence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from ..chunks import Piece
from ..markup import without_markup
from .file import CorpusFile, documents_piece
from .wrapping import breaks_words, unwrapped, with_whole_words, wrap_width

_BOOK_EDGE = re.compile(
    rb"""\n[ \t]*(?:
        (?P<start>
            \*\*\*\ ?START\ OF\ TH(?:E|IS)\ PROJECT\ GUTENBERG (?:[^*\n]*\n[^*\n]*\*\*\*(?=\ *\n))?  # A long title
            | \*END\*\ ?THE\ SMALL\ PRINT
        )
        | (?:\*\*\*\ ?)?END\ OF\ (?:TH(?:E|IS)\ )?PROJECT\ GUTENBERG
    )[^\n]*""",
    re.VERBOSE | re.IGNORECASE,
)
_BOOK_DETAIL = re.compile(r"^(Title|Author|Language): *(.*\S)", re.MULTILINE)
_ILLUSTRATION = re.compile(rb"\[Illustration(?:\]|: ?)")


def matches(file: CorpusFile) -> bool:
    return True


def read(file: CorpusFile) -> Iterator[Piece]:
    is_book, sample = _book_sample(file.sample)
    width = wrap_width(sample, file.join_lines)
    mend = bool(width) or (file.join_lines is None and breaks_words(sample))
    file.how = "a Project Gutenberg book" if is_book else "plain text"
    file.how += ", wrapped lines joined" if width else ", line by line"

    def pieces(blocks: Iterable[bytes]) -> Iterator[Piece]:
        blocks = with_whole_words(blocks) if mend else blocks
        for block in unwrapped(blocks, width) if width else blocks:
            yield Piece(without_markup(block))

    if not is_book:
        yield from pieces(file.text_blocks())
        return
    for (_, front_matter), parts in groupby(_inside_books(file.text_blocks()), key=itemgetter(0, 1)):
        details = {name.lower(): value for name, value in _BOOK_DETAIL.findall(front_matter.decode())}
        yield documents_piece(b"", [0], [details])
        yield from pieces(_ILLUSTRATION.sub(b"", part[2]) for part in parts)


def _book_sample(sample: str) -> tuple[bool, str]:
    """Whether a book starts in the sample, and the part of the sample that will be read."""
    if "GUTENBERG" not in sample and "Gutenberg" not in sample:
        return False, sample
    inside = [part[2] for part in _inside_books([sample.encode()])]
    return (True, b"".join(inside).decode()) if inside else (False, sample)


def _inside_books(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes, bytes]]:
    """The text between START and END lines, each part with its book's number and what stood before the book."""
    number, inside, front_matter = 0, False, b""
    for block in blocks:
        block, start = b"\n" + block, 1
        for edge in [*_BOOK_EDGE.finditer(block), None]:
            text = block[start : edge.start() + 1 if edge else None]
            if inside:
                yield number, front_matter, text
            elif len(front_matter) < 1 << 16:
                front_matter += text
            if edge:
                front_matter = b"" if inside else front_matter
                number, inside, start = number + 1, bool(edge["start"]), edge.end() + 1
