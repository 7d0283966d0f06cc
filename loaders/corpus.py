"""A corpus: the files, folders and archives that hold it, read in chunks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from . import limits
from .chunks import Chunk
from .corpus_listing import check_member, files_on_disk, folder_files, open_member
from .errors import InputError
from .formats.file import NotCorpus
from .portions import Portion, ReadingLog, ReadingOptions
from .streams import PathLike, Stream, suffix
from .tables import records

_EDGE_COLUMNS = {"source", "target", "layer", "weight"}


def read_corpus(
    paths: PathLike | Iterable[PathLike],
    chunk_bytes: int = 4 * limits.MB,
    skipped: dict[str, str] | None = None,
    *,
    columns: str | Sequence[str] = (),
    encoding: str | None = None,
    text_format: str | None = None,
    lines: str | None = None,
    formats: dict[str, str] | None = None,
) -> Iterator[Chunk]:
    """Read a corpus in chunks, telling each file's format from its content.

    Args:
        paths: Files, folders, and zip or tar files.
        chunk_bytes: About how much text a chunk holds.
        skipped: Collects the files that give no text, each with the reason.
        columns: The columns of tables that hold the text, by name or by number from 1. By default, the one called
            ``text`` or the like, or else the only one of prose.
        encoding: That of the files with no byte-order mark. The default is UTF-8.
        text_format: One of ``TEXT_FORMATS``, to read every text file so.
        lines: "join" joins lines up to each empty one, and "keep" ends a sentence at every line's end. By default,
            only hard-wrapped prose is joined.
        formats: Collects the files that are read, each with how.

    Returns:
        The chunks, in the order of the paths and, in a folder, of the files' names.

    Raises:
        InputError: There is no text, or files cannot be read. The message lists all of those.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("reviews.csv").write_text("review,stars\\nThe otter swims.,5\\nThe heron waits.,2\\n")
        >>> (chunk,) = read_corpus("reviews.csv")
        >>> chunk.text
        b'The otter swims.\\nThe heron waits.\\n'
        >>> chunk.passages[1]
        Passage(start=17, number=1, file='reviews.csv', name='2', columns={'stars': '2'})
    """
    options = ReadingOptions.of(chunk_bytes, columns, encoding, text_format, lines)
    log = ReadingLog({} if skipped is None else skipped, {} if formats is None else formats)
    paths = _listed(paths)
    yield from Portion(list(files_on_disk(paths, log.failures)), options, log).chunks()
    log.check(paths, options)


def corpus_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files on disk that a corpus consists of.

    Networks, their sentences and their exports are not among them, nor a folder's pictures, notes and the like.

    Args:
        paths: Files, folders, and zip or tar files.

    Returns:
        The files in the order of reading. An archive is one file.

    Raises:
        InputError: A folder cannot be listed.

    Examples:
        >>> from pathlib import Path
        >>> Path("letters").mkdir()
        >>> for name in ("b.txt", "a.txt", "README.md"):
        ...     _ = Path("letters", name).write_text("Dear otter")
        >>> [file.name for file in corpus_files("letters")]
        ['a.txt', 'b.txt']
    """
    files = []
    for path in (Path(path).expanduser() for path in _listed(paths)):
        if not path.is_dir():
            files.append(path)
            continue
        for file in folder_files(path):
            with suppress(NotCorpus), open_member(file.name, file.label, file.open, None) as stream:
                check_member(stream)
                if not _is_edge_list(stream):
                    files.append(Path(file.label))
    return files


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _is_edge_list(stream: Stream) -> bool:
    if suffix(stream.name) in (".tsv", ".parquet"):
        with suppress(InputError):
            first = next(records(stream, _EDGE_COLUMNS.issubset), None)
            return first is not None and first.cells.keys() >= _EDGE_COLUMNS
    return False
