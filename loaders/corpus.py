"""Running text from files, folders and archives, in chunks of whole lines."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path, PurePath

import numpy as np

from . import limits
from .archives import Archive, is_archive
from .chunks import Chunk, Chunker, Piece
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
) -> Iterator[Chunk]:
    """Yield the text in chunks of about ``chunk_bytes``.

    ``skipped`` collects the files of folders and archives that hold no running text, each with the reason.
    """
    skipped = {} if skipped is None else skipped
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    chunker, empty = Chunker(chunk_bytes), set(paths)

    def pieces(path: PathLike, stream: Stream) -> Iterator[Piece]:
        for block in _file_blocks(stream, chunk_bytes):
            if not block.isspace():
                empty.discard(path)
            yield Piece(block)

    for path in paths:
        if is_archive(path):
            with closing(Archive(path)) as archive:
                for name in _members(archive):
                    label = str(archive.path / name)
                    try:
                        with archive.open(name) as member:
                            stream = Stream(member, label)
                            _check_member(stream)
                            yield from chunker.add_file(name, pieces(path, stream))
                    except _NotCorpus as reason:
                        skipped[label] = str(reason)
        else:
            with open_stream(path) as stream:
                try:
                    yield from chunker.add_file(PurePath(path).name, pieces(path, stream))
                except _NotCorpus as reason:
                    raise InputError(f"{path} is {reason}. Give plain text, or a table with a `text` column.") from None
        if path in empty:
            skipped[os.fspath(path)] = "empty"
    if paths and empty == set(paths):
        raise InputError(f"{paths[0]} holds no text. Give plain text, or a table with a `text` column.")
    yield from chunker.flush()


def corpus_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files on disk that ``read_corpus`` would open, in order."""
    files: list[Path] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if (path := Path(path).expanduser()).is_dir():
            files += [path / name for name in _members(Archive(path))]
        else:
            files.append(path)
    return files


def _members(archive: Archive) -> list[str]:
    """The files that are no part of a network."""
    networks = tuple(name.partition("graphdsm-data/")[0] for name in archive.sizes if "graphdsm-data/" in name)
    return [name for name in archive.sizes if not name.startswith(networks) and suffix(name) != ".sentences"]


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
