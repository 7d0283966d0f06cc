"""The formats of a corpus. Each module tells its format from the start of a file (``matches``), and reads it."""

from __future__ import annotations

from collections.abc import Iterator

from ..chunks import Piece
from ..format_names import TEXT_FORMATS
from ..sheets import is_binary_table
from ..streams import check_is_text, suffix
from . import conllu, plain, subtitles, tabular, tagged, vertical, wiki
from .file import CorpusFile, NotCorpus

_FORMATS = dict(zip(TEXT_FORMATS, (conllu, vertical, subtitles, wiki, tabular, tagged, plain), strict=True))
_MARKUP_SUFFIXES = {".html", ".htm", ".xhtml", ".xml"}


def read_file(file: CorpusFile, text_format: str | None) -> Iterator[Piece]:
    """Read the file in the given format, or else in the first that it matches."""
    if is_binary_table(file.stream):
        return tabular.read(file)
    check_is_text(file.stream)
    if text_format is None:
        text_format = next(name for name, module in _FORMATS.items() if module.matches(file))
        if suffix(file.stream.name) in _MARKUP_SUFFIXES and text_format not in ("vertical", "wiki"):
            raise NotCorpus("HTML or XML", "To read all that is between its tags, give --text-format plain")
    pieces: Iterator[Piece] = _FORMATS[text_format].read(file)
    return pieces
