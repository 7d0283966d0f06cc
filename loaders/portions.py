"""A corpus in portions: runs of its files that can be read apart, by any machine that sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .archives import Archive
from .chunks import Chunk, Chunker, Piece
from .corpus_listing import FileOnDisk, check_member, files_on_disk, members, open_member
from .errors import EncodingError, InputError
from .format_names import TEXT_FORMATS
from .formats import read_file
from .formats.file import CorpusFile, NotCorpus
from .streams import PathLike, Stream, codec_name

_DOCUMENTS_A_PORTION = 1 << 32
"""Each portion numbers its documents from a multiple of this, so that no two of a corpus share a number."""


class ReadingOptions(NamedTuple):
    """Those of ``read_corpus``, checked."""

    chunk_bytes: int
    columns: list[str]
    encoding: str
    text_format: str | None
    join_lines: bool | None

    @classmethod
    def of(
        cls,
        chunk_bytes: int,
        columns: str | Sequence[str],
        encoding: str | None,
        text_format: str | None,
        lines: str | None,
    ) -> ReadingOptions:
        if text_format not in (None, *TEXT_FORMATS):
            raise InputError(f"There is no text format {text_format!r}. Choose from: {', '.join(TEXT_FORMATS)}.")
        if lines not in (None, "join", "keep"):
            raise InputError(f'lines must be "join" or "keep", not {lines!r}.')
        names = [columns] if isinstance(columns, str) else [str(column) for column in columns]
        join_lines = None if lines is None else lines == "join"
        return cls(chunk_bytes, names, codec_name(encoding or "utf-8"), text_format, join_lines)


@dataclass
class ReadingLog:
    """By file: why it gave no text, or how it was read. And the errors of those that could not be."""

    skipped: dict[str, str] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)
    failures: list[InputError] = field(default_factory=list)

    def add(self, other: ReadingLog) -> None:
        self.skipped |= other.skipped
        self.formats |= other.formats
        self.failures += other.failures

    def check(self, paths: Sequence[PathLike], options: ReadingOptions) -> None:
        """Raise one error for all that went wrong with a whole corpus."""
        if self.failures:
            raise _all_of(self.failures)
        if paths and not self.formats:
            reasons = [f" {label} is {reason}." for label, reason in self.skipped.items() if reason != "empty"]
            cure = "".join(reasons[:3]) or " Give plain text, or a table with a `text` column."
            raise InputError(f"{paths[0]} holds no text.{cure}")
        if options.columns and not any(how.startswith("a table") for how in self.formats.values()):
            raise InputError(
                f"No table in the text has the column {options.columns[0]!r}. "
                "Check --column, or add --text-format table."
            )


class _Entry(NamedTuple):
    """A file of text, on the disk or in an archive."""

    name: str
    label: str
    in_folder: bool
    open: Callable[[], AbstractContextManager[Stream]]


@dataclass
class Portion:
    """Some files of a corpus, with the way to read them."""

    files: list[FileOnDisk]
    options: ReadingOptions
    log: ReadingLog = field(default_factory=ReadingLog)
    number: int = 0

    @property
    def places(self) -> list[Path]:
        return [file.place for file in self.files]

    @property
    def size(self) -> int:
        return sum(map(_size_on_disk, self.places))

    def chunks(self) -> Iterator[Chunk]:
        """Read the files, and fill the log. After a failure, the other files are read only to find theirs."""
        chunker, log = Chunker(self.options.chunk_bytes, self.number * _DOCUMENTS_A_PORTION), self.log
        for entry in self._entries():
            try:
                yield from (chunk for chunk in chunker.add_file(entry.name, self._pieces(entry)) if not log.failures)
            except NotCorpus as reason:
                if entry.in_folder:
                    log.skipped[entry.label] = ". ".join(reason.args)
                else:
                    log.failures.append(InputError(f"{entry.label} is {'. '.join(reason.args)}."))
            except InputError as error:
                log.failures.append(error)
        if not log.failures:
            yield from chunker.flush()

    def _entries(self) -> Iterator[_Entry]:
        encoding = self.options.encoding
        for file in self.files:
            if file.in_folder:
                yield _Entry(
                    file.name, file.label, True, partial(open_member, file.name, file.label, file.open, encoding)
                )
            elif not file.is_archive:
                yield _Entry(file.name, file.label, False, partial(_open_file, file, encoding))
            else:
                try:
                    yield from _archive_entries(file, encoding)
                except InputError as error:
                    self.log.failures.append(error)

    def _pieces(self, entry: _Entry) -> Iterator[Piece]:
        options = self.options
        with entry.open() as stream:
            if entry.in_folder:
                check_member(stream)
            file = CorpusFile(stream, options.chunk_bytes, options.columns, options.join_lines, entry.in_folder)
            is_empty = True
            for piece in read_file(file, options.text_format):
                is_empty = is_empty and (not piece.text or piece.text.isspace())
                yield piece
        if is_empty:
            self.log.skipped[entry.label] = "empty"
        else:
            self.log.formats[entry.label] = file.how + ("" if stream.encoding == "utf-8" else f", in {stream.encoding}")


class Portions:
    """A corpus's portions, which depend on its files alone. Each has a quarter of a chunk's bytes on disk, or more."""

    def __init__(self, paths: Sequence[PathLike], options: ReadingOptions) -> None:
        self._paths, self._options, self._listing = paths, options, ReadingLog()
        self._portions: list[Portion] = []
        room = 0
        for file in files_on_disk(paths, self._listing.failures):
            if room <= 0:
                self._portions.append(Portion([], options, number=len(self._portions)))
                room = options.chunk_bytes // 4
            self._portions[-1].files.append(file)
            room -= _size_on_disk(file.place)

    def __iter__(self) -> Iterator[Portion]:
        return iter(self._portions)

    def checked_log(self) -> ReadingLog:
        """Once all have been read, the log of the whole corpus; or the error for all that went wrong."""
        whole = ReadingLog()
        for log in (self._listing, *(portion.log for portion in self)):
            whole.add(log)
        whole.check(self._paths, self._options)
        return whole


def _size_on_disk(place: Path) -> int:
    """0 for a pipe, and for a file whose fault reading will name."""
    try:
        return place.stat().st_size
    except OSError:
        return 0


@contextmanager
def _open_file(file: FileOnDisk, encoding: str) -> Iterator[Stream]:
    with file.open() as raw:
        yield Stream(raw, file.label, encoding)


def _archive_entries(file: FileOnDisk, encoding: str) -> Iterator[_Entry]:
    with closing(Archive(file.place)) as archive:
        for name in members(archive):
            label = str(Path(file.label).expanduser() / name)
            yield _Entry(name, label, True, partial(open_member, name, label, partial(archive.open, name), encoding))


def _all_of(failures: list[InputError]) -> InputError:
    """One error for several files. Those in the wrong encoding share their cure."""
    if len(failures) == 1:
        return failures[0]
    problems = [f"  {error.args[0]}" for error in failures]
    cures = dict.fromkeys(f"{error.args[1]}." for error in failures if isinstance(error, EncodingError))
    return InputError("\n".join([f"{len(failures):,} files cannot be read:", *problems, *cures]))
