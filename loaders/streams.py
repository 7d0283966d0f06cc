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
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import limits
from .errors import EncodingError, InputError

PathLike = str | os.PathLike[str]

_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_SUFFIX = re.compile(r"(\.\w+)(\.gz|\.bz2|\.xz)?$")
_READ_AHEAD = 1 << 14
_NOT_TEXT = {
    b"PK\x03\x04": "is a zip archive or an Office file. Unpack it, or save it as plain text",
    b"\xd0\xcf\x11\xe0": "is an Office file. Save it as plain text",
    b"\x93NUMPY": "is a NumPy array, not text. Check that this is the right file",
    b"SQLite format 3\0": "is an SQLite database. Export its table as CSV",
    b"%PDF-": "is a PDF file. Save its text as a plain text file",
    b"{\\rtf": "is rich text. Save it as plain text",
    b"\x28\xb5\x2f\xfd": "is compressed with Zstandard. Unpack it with `unzstd`",
    b"version https://git-lfs": "is a Git LFS pointer. Fetch the real file with `git lfs pull`",
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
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


@cache
def codec_name(encoding: str) -> str:
    """Python's own name for an encoding of text."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Give one such as utf-8, cp1252 or shift_jis.") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


class Stream:
    """The unpacked bytes of an open file or archive member.

    ``encoding`` is that of text with no byte-order mark. None means UTF-8, with no option to name another.
    """

    def __init__(self, raw: Any, name: PathLike, encoding: str | None = None) -> None:
        self.name = os.fspath(name)
        self.encoding = codec_name(encoding or "utf-8")
        self._has_option = encoding is not None
        self._is_text = self._at_end = False
        self._decoder: codecs.IncrementalDecoder | None = None
        self._decoded_lines = 0
        self._raw = raw
        self._ahead = b""
        self._scouted = False
        with reading(name):
            magic = raw.peek(10)
        self._file = next((opener(raw) for mark, opener in _OPENERS.items() if re.match(mark, magic)), raw)
        self.compressed = self._file is not raw

    def start_text(self) -> None:
        """From here on give UTF-8, with no byte-order mark."""
        if self._is_text:
            return
        self._is_text = True
        if mark := next(filter(self.peek(4).startswith, _BYTE_ORDER_MARKS), None):
            self.encoding, self._has_option = _BYTE_ORDER_MARKS[mark], False
            self.read(len(mark))
        if self.encoding != "utf-8":
            self._decoder = codecs.getincrementaldecoder(self.encoding)()
            self._ahead, self._at_end = self._as_utf8(self._ahead), False

    def peek(self, size: int) -> bytes:
        """The next bytes, which stay unread."""
        while len(self._ahead) < size and not self._at_end:
            data = self._fetch(max(size - len(self._ahead), _READ_AHEAD))
            self._at_end = not data
            self._ahead += self._as_utf8(data)
        return self._ahead[:size]

    def read(self, size: int) -> bytes:
        """The next ``size`` bytes; fewer only at the end."""
        data = self.peek(size)
        self._ahead = self._ahead[size:]
        return data

    def wrong_encoding(self, line: int, problem: str, likely: str = "cp1252") -> EncodingError:
        """An error that says what to do about bytes that are not in the stream's encoding."""
        cure = "Save it as UTF-8 text"
        if self._has_option:
            cure = f"Name the encoding, as in --encoding {likely}, or save the text as UTF-8"
        return EncodingError(f"{self.name}, line {line}: {problem}", cure)

    def _as_utf8(self, data: bytes) -> bytes:
        if self._decoder is None:
            return data
        try:
            text = self._decoder.decode(data, final=not data).encode()
        except UnicodeError as error:
            before = data[: getattr(error, "start", 0)].count(b"\n")
            problem = f"the text is not {self.encoding}"
            raise self.wrong_encoding(self._decoded_lines + before + 1, problem, "latin-1") from None
        self._decoded_lines += text.count(b"\n")
        return text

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
def open_stream(path: PathLike, encoding: str | None = None) -> Iterator[Stream]:
    """Open a plain, gzip, bzip2 or xz file, whatever it is called."""
    with reading(path):
        raw = Path(path).expanduser().open("rb")
    with raw:
        yield Stream(raw, path, encoding)


def blocks(
    stream: Stream, size: int = limits.MB, soft_break: Callable[[bytes], int] | None = None
) -> Iterator[tuple[int, bytes]]:
    """As ``unchecked_blocks``, of valid UTF-8."""
    for line, block in unchecked_blocks(stream, size, soft_break):
        try:
            if not block.isascii():
                block.decode()
        except UnicodeDecodeError as error:
            line += block.count(b"\n", 0, error.start)
            raise stream.wrong_encoding(line, f"byte 0x{block[error.start]:02x} is not UTF-8") from None
        yield line, block


def unchecked_blocks(
    stream: Stream, size: int = limits.MB, soft_break: Callable[[bytes], int] | None = None
) -> Iterator[tuple[int, bytes]]:
    """Yield the first line's number and about ``size`` bytes of lines, each ending in ``\\n``.

    ``soft_break`` gives the place at which a line of over a megabyte may be broken, or 0.
    """
    check_is_text(stream)
    longest = limits.JSON_BYTES if suffix(stream.name) == ".json" else limits.LINE_BYTES
    line, rest = 1, b""
    while data := stream.read(max(size, len(rest))):
        if b"\r" in data:
            if data.endswith(b"\r") and stream.peek(1) == b"\n":
                stream.read(1)
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not data.endswith(b"\n") and not stream.peek(1):
            data += b"\n"
        end, added = data.rfind(b"\n") + 1, b""
        if not end and soft_break and len(rest) + len(data) >= limits.MB:
            end, added = soft_break(data), b"\n"
        if len(rest) + (data.find(b"\n", 0, end) if end else len(data)) > longest:
            raise InputError(
                f"{stream.name}, line {line} is longer than the limit of {longest // limits.MB} MB. "
                "Check that this is the right file, and break the line."
            )
        if end:
            yield line, b"".join((rest, memoryview(data)[:end], added))
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            rest = data[end:]
        else:
            rest += data


def lines(stream: Stream) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line end."""
    for first, block in blocks(stream):
        # Files joined with `cat` keep their byte-order marks.
        yield from enumerate(block.decode().replace("\ufeff", "").split("\n")[:-1], first)


def numbered_lines(path: PathLike, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Read a text file, plain or compressed, a line at a time.

    Args:
        path: The file.
        encoding: Its encoding, if it has no byte-order mark. The default is UTF-8.

    Returns:
        Each line's number, from 1, and its text without the line end.

    Raises:
        InputError: The file is missing, damaged, or not text in that encoding.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("notes.txt").write_text("otter\\nheron\\n")
        >>> list(numbered_lines("notes.txt"))
        [(1, 'otter'), (2, 'heron')]
    """
    with open_stream(path, encoding) as stream:
        yield from lines(stream)


def check_is_text(stream: Stream) -> None:
    """Start the stream's text, or say what the file is instead."""
    head = stream.peek(32)
    for magic, problem in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(f"{stream.name} {problem}.")
    stream.start_text()
    head = stream.peek(4096)
    if b"\0" in head and head.count(0) * 4 > len(head):
        raise stream.wrong_encoding(1, "this is binary data, or UTF-16 with no byte-order mark", "utf-16-le")
