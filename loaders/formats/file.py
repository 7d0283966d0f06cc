"""A file of a corpus, as the formats' readers get it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .. import limits
from ..chunks import Piece
from ..errors import InputError
from ..streams import Stream, blocks
from ..tables import key

SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 200
_NAME_COLUMNS = ("title", "name", "id", "docid", "documentid", "textid", "filename", "file")

BLANK_LINE = re.compile(rb"\n[ \t]*\n")


class NotCorpus(InputError):
    """A file that a folder may hold beside its text. The arguments say what it is, and what would have it read."""


@dataclass
class CorpusFile:
    """An open file with the user's options. Its reader sets ``how``, which says in words how it was read."""

    stream: Stream
    block_bytes: int
    columns: Sequence[str]
    join_lines: bool | None
    in_folder: bool
    how: str = ""

    @cached_property
    def sample(self) -> str:
        """The start of the text, in whole lines unless it has only one."""
        head = self.stream.peek(SAMPLE_BYTES)
        text = head.decode(errors="replace")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return text[: text.rfind("\n") + 1 or None] if len(head) == SAMPLE_BYTES else text

    @cached_property
    def top(self) -> list[str]:
        """The first lines that are not empty."""
        return [line for line in self.sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]

    def text_blocks(self) -> Iterator[bytes]:
        """The text in blocks of whole lines. Lines may be of any length, since long ones are broken."""
        return (block for _, block in blocks(self.stream, min(self.block_bytes, limits.MB), soft_break))

    def blocks_ending_at(self, boundary: re.Pattern[bytes]) -> Iterator[tuple[int, bytes]]:
        """Each block's first line number and its text, cut only after a boundary, unless a megabyte has none."""
        held = b""
        for following, block in blocks(self.stream, min(self.block_bytes, 4 * limits.MB)):
            line, held = following - held.count(b"\n"), held + block
            ends = [found.end() for found in boundary.finditer(held, max(0, len(held) - SAMPLE_BYTES))]
            is_last = not self.stream.peek(1)
            if end := len(held) if is_last or (not ends and len(held) > limits.MB) else max(ends, default=0):
                yield line, held[:end]
                held = held[end:]


def soft_break(data: bytes) -> int:
    """Where to break a very long line: after its last full stop, or else its last space or comma."""
    for mark in (b". ", "。".encode(), b" ", b"\t", "，".encode(), "、".encode()):
        if (place := data.rfind(mark)) >= 0:
            return place + len(mark)
    return 0


def name_columns(names: Sequence[str]) -> list[str]:
    """Those of the columns or attributes that can name a document, the best first."""
    return [name for wanted in _NAME_COLUMNS for name in names if key(name) == wanted]


def documents_piece(text: bytes, starts: Sequence[int], documents: Sequence[Mapping[str, str]]) -> Piece:
    """A piece in which documents with these attributes start."""
    names = [next(filter(None, map(own.get, name_columns(list(own)))), "") for own in documents]
    columns = dict.fromkeys(name for own in documents for name in own)
    kept = list(columns)[: limits.CORPUS_COLUMNS]
    return Piece(text, starts, names, {name: [own.get(name) for own in documents] for name in kept})
