"""Running text from files, folders and archives, in chunks of whole lines."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from . import limits
from .archives import Archive, is_archive
from .errors import InputError
from .pictures import PICTURE_SUFFIXES
from .streams import PathLike, Stream, blocks, open_stream, suffix
from .tables import JSON_SUFFIXES, records

_TABLES = JSON_SUFFIXES | {".csv", ".tsv"}
_TEXT_COLUMNS = ("text", "sentence", "content", "body", "caption")
_MARKUP = {".html", ".htm", ".xhtml", ".xml"}
_OTHER = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".xls", ".xlsx", ".zip", ".tar", ".tgz", ".zst", ".vec"}
_OTHER |= {".py", ".ipynb", ".sh", ".r", ".js", ".css", ".svg", ".ini", ".toml", ".yaml", ".yml", ".md5", ".sha256"}
_ABOUT = re.compile(r"(readme|licen[sc]e|copying|citation)(\.\w+)?", re.IGNORECASE)
_SAMPLE_BYTES = 1 << 16
_STOP = r"""[.!?।؟]["'”’»)\]]*"""


class _NotCorpus(InputError):
    """A file that a folder may hold beside its text. The message is the reason."""


def read_corpus(
    paths: PathLike | Iterable[PathLike], chunk_bytes: int = 4 * limits.MB, skipped: dict[str, str] | None = None
) -> Iterator[bytes]:
    """Yield the text as valid UTF-8 in chunks of about ``chunk_bytes``, each ending in a newline.

    A newline always ends a sentence, since hard-wrapped prose is unwrapped. ``skipped`` collects the files of
    folders and archives that hold no running text, each with the reason.
    """
    skipped = {} if skipped is None else skipped
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    pending: list[bytes] = []
    size, empty = 0, set(paths)
    for path in paths:
        for block in _path_blocks(path, chunk_bytes, skipped):
            if not block.isspace():
                empty.discard(path)
            pending.append(block)
            if (size := size + len(block)) >= 0.75 * chunk_bytes:
                yield b"".join(pending)
                pending, size = [], 0
        if path in empty:
            skipped[os.fspath(path)] = "empty"
    if paths and empty == set(paths):
        raise InputError(f"{paths[0]} holds no text. Give plain text, or a table with a `text` column.")
    if pending:
        yield b"".join(pending)


def _path_blocks(path: PathLike, size: int, skipped: dict[str, str]) -> Iterator[bytes]:
    if not is_archive(path):
        with open_stream(path) as stream:
            try:
                yield from _file_blocks(stream, size)
            except _NotCorpus as reason:
                raise InputError(f"{path} is {reason}. Give plain text, or a table with a `text` column.") from None
        return
    with closing(Archive(path)) as archive:
        for name in archive.sizes:
            label = str(archive.path / name)
            try:
                with archive.open(name) as member:
                    stream = Stream(member, label)
                    _check_member(stream)
                    yield from _file_blocks(stream, size)
            except _NotCorpus as reason:
                skipped[label] = str(reason)


def _check_member(stream: Stream) -> None:
    kind = suffix(stream.name)
    if _ABOUT.fullmatch(PurePath(stream.name).name):
        raise _NotCorpus("a note about the data")
    if kind in _OTHER or kind in PICTURE_SUFFIXES or (kind != ".txt" and b"\0" in stream.peek(1024)):
        raise _NotCorpus("not plain text")


def _file_blocks(stream: Stream, size: int) -> Iterator[bytes]:
    kind = suffix(stream.name)
    if kind in _MARKUP:
        raise _NotCorpus("HTML or XML")
    if kind in _TABLES:
        return _table_blocks(stream)
    width = _wrap_width(stream.peek(_SAMPLE_BYTES))
    plain = (block for _, block in blocks(stream, size, _soft_break))
    return _unwrapped(plain, width) if width else plain


def _table_blocks(stream: Stream) -> Iterator[bytes]:
    column = None
    for record in records(stream, lambda names: any(name in names for name in _TEXT_COLUMNS)):
        if not (column := record.column(_TEXT_COLUMNS) or column):
            raise _NotCorpus("a table with no text column")
        texts = record.texts(column)
        if any(record.loose) and column == next(reversed(record.cells)):
            texts = [", ".join(filter(None, texts + record.loose))]
        else:
            record.check_width()
        for text in texts:
            yield text.encode() + b"\n"


def _soft_break(data: bytes) -> int:
    """Where to break a very long line: after its last full stop, or else its last space."""
    for mark in (b". ", "。".encode(), b" ", b"\t"):
        if (place := data.rfind(mark)) >= 0:
            return place + len(mark)
    return 0


def _wrap_width(sample: bytes) -> int:
    """The usual length in bytes of a full line, if the sample is hard-wrapped prose; else 0.

    Such text has lines of much the same length, and its sentences end anywhere rather than at line ends.
    """
    rows = [row.strip() for row in sample.decode(errors="ignore").splitlines()]
    inner = [row for row, following in pairwise(rows) if row and following]
    if len(inner) < 2:
        return 0
    lengths = sorted(map(len, inner))
    usual, widest = lengths[len(lengths) // 2], lengths[len(lengths) * 19 // 20]
    if not 30 <= widest <= 140 or usual < 0.8 * widest:
        return 0
    at_ends = sum(bool(re.search(_STOP + "$", row)) for row in inner)
    anywhere = len(re.findall(_STOP + r"(?=\s|$)", "\n".join(rows)))
    if 2 * at_ends >= min(len(inner), anywhere) or 20 * anywhere < len(inner):
        return 0
    return int(np.median([len(row.encode()) for row in inner]))


def _unwrapped(source: Iterator[bytes], width: int) -> Iterator[bytes]:
    """Join each line that is at least half full to the next, unless that one is empty."""
    held = joined = b""
    for block in source:
        text = np.frombuffer(bytearray(held + re.sub(rb"(?m)^[ \t]+", b"", block)), np.uint8)
        ends = np.flatnonzero(text == ord("\n"))
        lengths = np.diff(ends, prepend=-1) - 1
        text[ends[:-1][(2 * lengths[:-1] >= width) & (lengths[1:] > 0)]] = ord(" ")
        last = len(text) - 1 - lengths[-1]
        held, joined = text[last:].tobytes(), joined + text[:last].tobytes()
        end = joined.rfind(b"\n") + 1
        if not end and len(joined) > limits.MB:
            end = _soft_break(joined)
        if end:
            yield joined[:end].removesuffix(b"\n") + b"\n"
            joined = joined[end:]
    yield joined + held
