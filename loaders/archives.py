"""A folder, a zip or a tar file as a set of named members. Nothing is ever unpacked by name."""

from __future__ import annotations

import os
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from typing import IO, Any

from . import limits
from .errors import InputError
from .streams import PathLike, Stream, check_expansion, open_stream, reading

ARCHIVE_NAME = re.compile(r"\.(zip|tgz|tbz2|txz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
_UTF8_NAME = 0x800
_ENCRYPTED = 0x1


def is_archive(path: PathLike) -> bool:
    """Tell a collection of files from a single file.

    Args:
        path: Any path. It need not exist.

    Returns:
        Whether it is a folder, or is called as zip and tar files are.

    Examples:
        >>> is_archive("photos.tar.gz"), is_archive("corpus.txt.gz")
        (True, False)
    """
    return bool(ARCHIVE_NAME.search(os.fspath(path))) or Path(path).expanduser().is_dir()


def parts(name: str) -> list[str]:
    """A member's path as its folders and file name, with either kind of slash."""
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


class Archive:
    """The regular files of a folder, zip or tar, without hidden ones. ``sizes`` maps their names to bytes."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.sizes: dict[str, int] = {}
        self._members: dict[str, Any] = {}
        self._lock = Lock()
        with ExitStack() as stack, reading(path):
            if self.path.is_dir():
                self._list_folder()
            else:
                with open_stream(path) as stream:
                    zipped = stream.peek(4) in (b"PK\x03\x04", b"PK\x05\x06")
                (self._list_zip if zipped else self._list_tar)(stack)
            self.close = stack.pop_all().close
        self.sizes = dict(sorted(self.sizes.items()))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Open a listed member. Threads take turns."""
        member = self._members[name]
        label = self.path / name
        with self._lock, reading(label):
            if isinstance(member, zipfile.ZipInfo):
                file = self._open_zipped(member, label)
            else:
                file = member.open("rb") if isinstance(member, Path) else self._tar.extractfile(member)
            with file:
                yield file

    @contextmanager
    def open_stream(self, name: str, encoding: str | None = None) -> Iterator[Stream]:
        """Open a listed member, which may itself be compressed."""
        with self.open(name) as member:
            yield Stream(member, self.path / name, encoding)

    def file(self, name: str) -> Path:
        """Where a folder's member is, from any working directory."""
        return Path(self._members[name]).absolute()

    def leads_outside(self, name: str) -> bool:
        """Whether a member is a link to a file outside the folder."""
        member = self._members[name]
        return (
            isinstance(member, Path)
            and member.is_symlink()
            and not member.resolve().is_relative_to(self.path.resolve())
        )

    def _add(self, name: str, member: Any, size: int) -> None:
        steps = parts(name.encode(errors="surrogateescape").decode(errors="replace"))
        if steps and not any(map(_hidden, steps)):
            name = "/".join(steps)
            self._members[name], self.sizes[name] = member, size

    def _list_folder(self) -> None:
        def fail(error: OSError) -> None:
            with reading(error.filename):
                raise error

        for folder, folders, files in os.walk(self.path, onerror=fail):
            folders[:] = [name for name in folders if not _hidden(name)]
            prefix = Path(folder).relative_to(self.path).as_posix()
            for name in files:
                if (file := Path(folder, name)).is_file():
                    self._add(f"{prefix}/{name}", file, file.stat().st_size)

    def _list_zip(self, stack: ExitStack) -> None:
        try:
            self._zip = stack.enter_context(zipfile.ZipFile(self.path))
        except (ValueError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from error
        members = self._zip.infolist()
        check_expansion(self.path, self.path.stat().st_size, sum(member.file_size for member in members))
        for member in members:
            if member.flag_bits & _ENCRYPTED:
                raise InputError(f"{self.path} is protected by a password. Unpack it first.")
            check_expansion(self.path / member.filename, member.compress_size, member.file_size)
            if not member.filename.endswith(("/", "\\")):
                self._add(_zipped_name(member), member, member.file_size)

    def _open_zipped(self, member: zipfile.ZipInfo, label: Path) -> Any:
        # zipfile unpacks bzip2 and LZMA members with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{label} is compressed by a method other than Deflate. Unpack the archive first.")
        try:
            return self._zip.open(member)
        except (ValueError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from error

    def _list_tar(self, stack: ExitStack) -> None:
        file: IO[bytes]
        with open_stream(self.path) as stream:
            if stream.peek(262)[257:] != b"ustar":
                raise InputError(f"{self.path} is not a folder, a zip or a tar file. Give one of those.")
            if stream.compressed:
                # Seeking backwards in compressed data would unpack it again from the start.
                file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                while data := stream.read(limits.MB):
                    file.write(data)
                file.seek(0)
            else:
                file = stack.enter_context(self.path.open("rb"))
        try:
            self._tar: Any = stack.enter_context(tarfile.TarFile(fileobj=file, encoding="utf-8"))
            members = self._tar.getmembers()
        except (ValueError, OverflowError) as error:
            raise tarfile.ReadError(error) from error
        for member in members:
            if member.isfile() and not member.issparse():
                self._add(member.name, member, member.size)


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _zipped_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
