"""A corpus: the files, folders and archives that hold it, read in chunks."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from . import limits
from .archives import ARCHIVE_NAME, Archive, is_archive
from .chunks import Chunk, Chunker, Piece
from .errors import EncodingError, InputError
from .formats import TEXT_FORMATS, read_file
from .formats.file import CorpusFile, NotCorpus
from .media import PICTURE_SUFFIXES
from .sheets import is_parquet
from .streams import PathLike, Stream, codec_name, open_stream, suffix
from .tables import records

_NOT_TEXT = {".pdf", ".doc", ".docx", ".odt", ".pptx", ".rtf", ".epub", ".zst", ".npz"}
_NOT_TEXT |= {".py", ".ipynb", ".sh", ".r", ".js", ".css", ".ini", ".toml", ".yaml", ".yml", ".md5", ".sha256"}
_NOT_TEXT |= {".vec", ".w2v", ".bin", ".graphml", ".gexf", ".svg", ".cypher", *PICTURE_SUFFIXES}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_ABOUT = re.compile(r"(readme|licen[sc]e|copying|citation)(\.\w+)?", re.IGNORECASE)
_NETWORK_DATA = "graphdsm-data/"
_VECTORS = re.compile(rb"\d+ \d+\r?\n\S+( -?\d[\d.e+-]*)+ ?(\r?\n|-?$)")
_EDGE_COLUMNS = {"source", "target", "layer", "weight"}


class _Entry(NamedTuple):
    """A file of the corpus. ``label`` is its path as the user would know it."""

    name: str
    label: str
    in_folder: bool
    open: Callable[[], AbstractContextManager[Stream]]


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
    if text_format not in (None, *TEXT_FORMATS):
        raise InputError(f"There is no text format {text_format!r}. Choose from: {', '.join(TEXT_FORMATS)}.")
    if lines not in (None, "join", "keep"):
        raise InputError(f'lines must be "join" or "keep", not {lines!r}.')
    join_lines = None if lines is None else lines == "join"
    encoding = codec_name(encoding or "utf-8")
    columns = [columns] if isinstance(columns, str) else [str(column) for column in columns]
    skipped, formats = {} if skipped is None else skipped, {} if formats is None else formats
    paths, chunker = _listed(paths), Chunker(chunk_bytes)
    failures: list[InputError] = []

    def pieces(entry: _Entry) -> Iterator[Piece]:
        with entry.open() as stream:
            if entry.in_folder:
                _check_member(stream)
            file, is_empty = CorpusFile(stream, chunk_bytes, columns, join_lines, entry.in_folder), True
            for piece in read_file(file, text_format):
                is_empty = is_empty and (not piece.text or piece.text.isspace())
                yield piece
        if is_empty:
            skipped[entry.label] = "empty"
        else:
            formats[entry.label] = file.how if stream.encoding == "utf-8" else f"{file.how}, in {stream.encoding}"

    for entry in _entries(paths, encoding, failures):
        try:
            # After a failure, the other files are read only to find theirs.
            yield from (chunk for chunk in chunker.add_file(entry.name, pieces(entry)) if not failures)
        except NotCorpus as reason:
            if entry.in_folder:
                skipped[entry.label] = ". ".join(reason.args)
            else:
                failures.append(InputError(f"{entry.label} is {'. '.join(reason.args)}."))
        except InputError as error:
            failures.append(error)
    if failures:
        raise _all_of(failures)
    if paths and not formats:
        example = "".join([f" {label} is {reason}." for label, reason in skipped.items() if reason != "empty"][:3])
        raise InputError(f"{paths[0]} holds no text.{example or ' Give plain text, or a table with a `text` column.'}")
    if columns and not any(how.startswith("a table") for how in formats.values()):
        raise InputError(
            f"No table in the text has the column {columns[0]!r}. Check --column, or add --text-format table."
        )
    yield from chunker.flush()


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
        for entry in _members(path, None):
            with suppress(NotCorpus), entry.open() as stream:
                _check_member(stream)
                if not _is_edge_list(stream):
                    files.append(Path(entry.label))
    return files


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _entries(paths: list[PathLike], encoding: str, failures: list[InputError]) -> Iterator[_Entry]:
    for path in paths:
        if not is_archive(path):
            yield _Entry(PurePath(path).name, os.fspath(path), False, partial(open_stream, path, encoding))
            continue
        try:
            yield from _members(path, encoding)
        except InputError as error:
            failures.append(error)


def _members(path: PathLike, encoding: str | None) -> Iterator[_Entry]:
    """The files of a folder or archive, but for those of networks."""

    @contextmanager
    def open_member(name: str) -> Iterator[Stream]:
        file_name = name.rpartition("/")[2]
        if _ABOUT.fullmatch(file_name):
            raise NotCorpus("a note about the data")
        if ARCHIVE_NAME.search(name):
            raise NotCorpus("an archive", "To read it, name it itself")
        if suffix(name) in _NOT_TEXT or file_name.startswith("~$"):  # Office's lock files
            raise NotCorpus("not plain text")
        with archive.open(name) as member:
            yield Stream(member, archive.path / name, encoding)

    with closing(Archive(path)) as archive:
        networks = {name.partition(_NETWORK_DATA)[0] for name in archive.sizes if f"/{_NETWORK_DATA}" in f"/{name}"}
        ours = (*filter(None, networks), *((_NETWORK_DATA, "manifest.json") if "" in networks else ()))
        for name in archive.sizes:
            is_sentences = name.endswith(".sentences") and f"{name.removesuffix('.sentences')}/" in networks
            if not name.startswith(ours) and not is_sentences:
                yield _Entry(name, str(archive.path / name), True, partial(open_member, name))


def _check_member(stream: Stream) -> None:
    """Refuse what a folder holds beside its text, by its first bytes."""
    kind, head = suffix(stream.name), stream.peek(1024)
    if kind in _WORKBOOKS or is_parquet(stream):
        return
    if _VECTORS.match(head):
        raise NotCorpus("a file of word vectors")
    if kind == ".html" and b"<title>graphdsm" in head:
        raise NotCorpus("a page that graphdsm wrote")
    is_wide = stream.encoding.startswith(("utf-16", "utf-32")) or head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if kind != ".txt" and b"\0" in head and not is_wide:
        raise NotCorpus("not plain text")


def _is_edge_list(stream: Stream) -> bool:
    if suffix(stream.name) in (".tsv", ".parquet"):
        with suppress(InputError):
            first = next(records(stream, _EDGE_COLUMNS.issubset), None)
            return first is not None and first.cells.keys() >= _EDGE_COLUMNS
    return False


def _all_of(failures: list[InputError]) -> InputError:
    """One error for several files. Those in the wrong encoding share their cure."""
    if len(failures) == 1:
        return failures[0]
    problems = [f"  {error.args[0]}" for error in failures]
    cures = dict.fromkeys(f"{error.args[1]}." for error in failures if isinstance(error, EncodingError))
    return InputError("\n".join([f"{len(failures):,} files cannot be read:", *problems, *cures]))
