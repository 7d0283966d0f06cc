"""Plain or compressed files as bytes, as blocks of whole UTF-8 lines, and as lines."""

from __future__ import annotations

import bz2
import codecs
import errno
import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from . import limits
from .errors import InputError

PathLike = str | os.PathLike[str]

_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_SUFFIX = re.compile(r"(\.\w+)(\.gz|\.bz2|\.xz)?$")
_READ_AHEAD = 1 << 14
_NOT_TEXT = {
    b"PK\x03\x04": "is a zip archive or an Office file. Unpack it, or save it as CSV or plain text in UTF-8",
    b"\xd0\xcf\x11\xe0": "is an Office file. Save it as CSV or plain text in UTF-8",
    b"%PDF-": "is a PDF file. Save its text as a plain text file",
    b"{\\rtf": "is rich text. Save it as plain text",
    b"\x28\xb5\x2f\xfd": "is compressed with Zstandard. Unpack it with `unzstd`",
    b"version https://git-lfs": "is a Git LFS pointer. Fetch the real file with `git lfs pull`",
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def suffix(name: PathLike) -> str:
    """A file's extension in lower case, looking through .gz, .bz2 and .xz."""
    found = _SUFFIX.search(os.fspath(name).lower())
    return found[1] if found else ""


@contextmanager
def reading(name: PathLike) -> Iterator[None]:
    """Turn the failures of opening and unpacking a file into errors that name it."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{name} does not exist. Check the path.") from error
    except IsADirectoryError as error:
        raise InputError(f"{name} is a folder. Name a file in it.") from error
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror and error.errno != errno.EINVAL:  # EINVAL: a wild offset
            raise InputError(f"{name} cannot be read: {error.strerror}. Check the file and its disk.") from error
        raise InputError(f"{name} is damaged or cut off ({error}). Download or pack it again.") from error


def check_expansion(name: PathLike, packed: int, unpacked: int) -> None:
    """Refuse data that grows as only a decompression bomb does."""
    if unpacked > max(limits.FREE_EXPANSION_BYTES, limits.EXPANSION_RATIO * packed):
        raise InputError(
            f"{name} expands to more than {limits.EXPANSION_RATIO} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )


class Stream:
    """The unpacked bytes of an open file or archive member."""

    def __init__(self, raw: Any, name: PathLike) -> None:
        self.name = os.fspath(name)
        self._raw = raw
        self._ahead = b""
        self._scouted = False
        with reading(name):
            magic = raw.peek(10)
        self._file = next((opener(raw) for mark, opener in _OPENERS.items() if re.match(mark, magic)), raw)
        self.compressed = self._file is not raw

    def peek(self, size: int) -> bytes:
        """The next bytes, which stay unread."""
        if len(self._ahead) < size:
            self._ahead += self._fetch(size - len(self._ahead))
        return self._ahead[:size]

    def read(self, size: int) -> bytes:
        """The next ``size`` bytes; fewer only at the end."""
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        return data + self._fetch(size - len(data))

    def _fetch(self, size: int) -> bytes:
        with reading(self.name):
            data: bytes = self._file.read(size)
            if self.compressed and self._raw.seekable() and self._is_bloated() and not self._scouted:
                # Unpacking is far quicker than parsing, so look ahead for the limit before parsing goes on.
                self._scouted, place = True, self._file.tell()
                while self._file.read(limits.MB) and self._is_bloated():
                    pass
                self._file.seek(place)
        return data

    def _is_bloated(self) -> bool:
        packed, unpacked = self._raw.tell(), self._file.tell()
        check_expansion(self.name, packed, unpacked)
        return bool(unpacked >= max(limits.MB, limits.EXPANSION_RATIO * (packed - _READ_AHEAD)))


@contextmanager
def open_stream(path: PathLike) -> Iterator[Stream]:
    """Open a plain, gzip, bzip2 or xz file, whatever it is called."""
    with reading(path):
        raw = Path(path).expanduser().open("rb")
    with raw:
        yield Stream(raw, path)


def decode(data: bytes, name: PathLike, first_line: int) -> str:
    """UTF-8 bytes as text, or an error that names the line."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}: byte 0x{data[error.start]:02x} is not UTF-8. Save the file as UTF-8 text."
        ) from None


def blocks(
    stream: Stream, size: int = limits.MB, soft_break: Callable[[bytes], int] | None = None
) -> Iterator[tuple[int, bytes]]:
    """Yield the first line's number and about ``size`` bytes of valid UTF-8 lines, each ending in ``\\n``.

    ``soft_break`` gives the place at which an unfinished line may be broken, or 0.
    """
    _check_is_text(stream)
    if stream.peek(3) == codecs.BOM_UTF8:
        stream.read(3)
    longest = limits.JSON_BYTES if suffix(stream.name) == ".json" else limits.LINE_BYTES
    line, rest = 1, b""
    while data := stream.read(max(size, len(rest))):
        if b"\r" in data:
            if data.endswith(b"\r") and stream.peek(1) == b"\n":
                stream.read(1)
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        end = data.rfind(b"\n") + 1
        if not end and soft_break and len(rest) >= limits.MB:
            end = soft_break(data)
        if len(rest) + (data.find(b"\n", 0, end) if end else len(data)) > longest:
            raise InputError(
                f"{stream.name}, line {line} is longer than the limit of {longest // limits.MB} MB. "
                "Check that this is the right file, and break the line."
            )
        if end:
            block, rest = b"".join((rest, memoryview(data)[:end])), data[end:]
            yield line, _checked(block, stream.name, line)
            line += block.count(b"\n")
        else:
            rest += data
    if rest:
        yield line, _checked(rest, stream.name, line)


def lines(stream: Stream) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line end."""
    for first, block in blocks(stream):
        # Files joined with `cat` keep their byte-order marks.
        yield from enumerate(block.decode().replace("\ufeff", "").split("\n")[:-1], first)


def numbered_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """``lines`` of a file."""
    with open_stream(path) as stream:
        yield from lines(stream)


def _checked(block: bytes, name: str, line: int) -> bytes:
    if not block.isascii():
        decode(block, name, line)
    return block if block.endswith(b"\n") else block + b"\n"


def _check_is_text(stream: Stream) -> None:
    head = stream.peek(4096)
    for magic, problem in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(f"{stream.name} {problem}.")
    if head.count(0) * 4 > len(head):
        raise InputError(f"{stream.name}, line 1: this is binary data or UTF-16. Save the file as UTF-8 text.")
