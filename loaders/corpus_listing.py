"""Which files a corpus consists of, and what a folder or archive holds beside its text."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from .archives import ARCHIVE_NAME, Archive
from .errors import InputError
from .formats.file import NotCorpus
from .media import PICTURE_SUFFIXES
from .sheets import is_parquet
from .streams import PathLike, Stream, reading, suffix

_NOT_TEXT = {".pdf", ".doc", ".docx", ".odt", ".pptx", ".rtf", ".epub", ".zst", ".npz"}
_NOT_TEXT |= {".py", ".ipynb", ".sh", ".r", ".js", ".css", ".ini", ".toml", ".yaml", ".yml", ".md5", ".sha256"}
_NOT_TEXT |= {".vec", ".w2v", ".bin", ".graphml", ".gexf", ".svg", ".cypher", *PICTURE_SUFFIXES}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_ABOUT = re.compile(r"(readme|licen[sc]e|copying|citation)(\.\w+)?", re.IGNORECASE)
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_NETWORK_DATA = "graphdsm-data/"
_VECTORS = re.compile(rb"\d+ \d+\r?\n\S+( -?\d[\d.e+-]*)+ ?(\r?\n|-?$)")


class FileOnDisk(NamedTuple):
    """A file of a corpus, or a zip or tar file of them."""

    name: str
    label: str
    """Its path as the user would know it."""
    place: Path
    """Its path from any working directory."""
    in_folder: bool

    @property
    def is_archive(self) -> bool:
        return not self.in_folder and bool(ARCHIVE_NAME.search(self.label))

    def open(self) -> IO[bytes]:
        with reading(self.label):
            return self.place.open("rb")


def files_on_disk(paths: Iterable[PathLike], failures: list[InputError]) -> Iterator[FileOnDisk]:
    """The paths, with its files in the place of each folder."""
    for path in paths:
        place = Path(path).expanduser().absolute()
        if not place.is_dir():
            yield FileOnDisk(PurePath(path).name, os.fspath(path), place, False)
            continue
        try:
            yield from folder_files(path)
        except InputError as error:
            failures.append(error)


def folder_files(path: PathLike) -> list[FileOnDisk]:
    with closing(Archive(path)) as folder:
        return [FileOnDisk(name, str(folder.path / name), folder.file(name), True) for name in members(folder)]


def members(archive: Archive) -> Iterator[str]:
    """The names in a folder or archive, but for those of networks' files."""
    networks = {name.partition(_NETWORK_DATA)[0] for name in archive.sizes if f"/{_NETWORK_DATA}" in f"/{name}"}
    ours = (*filter(None, networks), *((_NETWORK_DATA, "manifest.json") if "" in networks else ()))
    for name in archive.sizes:
        is_sentences = name.endswith(".sentences") and f"{name.removesuffix('.sentences')}/" in networks
        if not name.startswith(ours) and not is_sentences:
            yield name


@contextmanager
def open_member(
    name: str, label: str, open_bytes: Callable[[], AbstractContextManager[IO[bytes]]], encoding: str | None
) -> Iterator[Stream]:
    """Open a file of a folder or archive, unless its name says that it is no text."""
    file_name = name.rpartition("/")[2]
    if _ABOUT.fullmatch(file_name):
        raise NotCorpus("a note about the data")
    if ARCHIVE_NAME.search(name):
        raise NotCorpus("an archive", "To read it, name it itself")
    if suffix(name) in _NOT_TEXT or file_name.startswith("~$"):  # Office's lock files
        raise NotCorpus("not plain text")
    with open_bytes() as member:
        yield Stream(member, label, encoding)


def check_member(stream: Stream) -> None:
    """Refuse what a folder holds beside its text, by its first bytes."""
    kind, head = suffix(stream.name), stream.peek(1024)
    if kind in _WORKBOOKS or is_parquet(stream):
        return
    if _VECTORS.match(head):
        raise NotCorpus("a file of word vectors")
    if kind == ".html" and b"<title>graphdsm" in head:
        raise NotCorpus("a page that graphdsm wrote")
    is_wide = stream.encoding.startswith(("utf-16", "utf-32")) or head.startswith(_WIDE_MARKS)
    if kind != ".txt" and b"\0" in head and not is_wide:
        raise NotCorpus("not plain text")
