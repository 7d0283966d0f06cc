"""A folder's data files as bundles: read when they are needed, whole or by rows, and checked against their digests."""

from __future__ import annotations

import errno
import io
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from graphdsm._runtime.mapping import HeldFile
from graphdsm.core.bundle import decode, digest
from graphdsm.core.sparse_rows import SparseRows, as_scipy
from graphdsm.errors import StorageError
from graphdsm.store import packing

LARGE = 4 << 20
"""A smaller value is always read whole, and kept."""
ROW_COST = 16 << 10
"""Rows are read singly only if the value has so many bytes for each one that is wanted."""
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2)
"""Seconds between attempts to read a file that something, such as ``cp``, is writing over."""


def damaged(path: Any, problem: str) -> StorageError:
    return StorageError(f"{path} {problem}. Restore it from a copy, or make the folder again with --force.")


def unreadable(path: Path, error: OSError) -> StorageError:
    """Only a missing file is damage. Other causes lie outside the folder, and making it again would cure none."""
    if isinstance(error, FileNotFoundError):
        return damaged(path, "is missing")
    cures = {
        errno.EMFILE: "Close other files, or raise the limit with `ulimit -n`.",
        errno.EACCES: "Check its permissions.",
    }
    cure = cures.get(error.errno or 0, "Open the folder again.")
    return StorageError(f"{path} cannot be read ({error.strerror}). {cure}")


def file_digest(file: IO[bytes]) -> str:
    state = xxhash.xxh3_64()
    while block := file.read(1 << 16):
        state.update(block)
    return state.hexdigest()


class DataFile:
    """A file whose name holds its digest. Until ``close`` it stays readable, even if a writer deletes it."""

    def __init__(self, path: Path) -> None:
        self.path, self._digest = path, path.name.split(".")[1]
        held = HeldFile(path)
        self._size_on_disk, self._as_opened = held.status.st_size, _stamp(held.status)
        self._is_packed = path.name.endswith(f".{packing.SUFFIX}")
        self._held: HeldFile | None = held
        self._as_checked: tuple[int, ...] = ()
        self._blocks: packing.PackedFile | None = None

    def close(self) -> None:
        self._held = None

    @property
    def size(self) -> int:
        """What it costs to read. A packed file is known to have been large."""
        return max(self._size_on_disk, packing.SMALLEST + 1) if self._is_packed else self._size_on_disk

    def read(self) -> np.ndarray:
        """All its content."""
        stored = self._checked_bytes()
        if not self._is_packed:
            return stored

        def read(start: int, stop: int) -> Any:
            return stored[start:stop].data

        return packing.PackedFile(read).read_whole(read)

    def _checked_bytes(self) -> np.ndarray:
        try:
            for pause in _PAUSES:
                with self._open() as file:
                    content = np.fromfile(file, np.uint8)
                    if digest([content]) == self._digest:
                        return content
                    if _stamp(os.fstat(file.fileno())) == self._as_opened:
                        break
                time.sleep(pause)
        except OSError as error:
            raise unreadable(self.path, error) from error
        raise damaged(self.path, "is truncated or was altered")

    def read_rows(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Ranges of the rows of an .npy file, joined. Any doubt is an ``OSError`` or a ``ValueError``."""
        offset, shape, dtype = self._layout
        row_bytes = dtype.itemsize * math.prod(shape[1:])
        firsts, counts = starts.astype(np.int64), (stops - starts).astype(np.int64)
        content = self._read_spans((offset + firsts * row_bytes).tolist(), (counts * row_bytes).tolist())
        return np.frombuffer(content, dtype).reshape(counts.sum(), *shape[1:])

    @cached_property
    def _layout(self) -> tuple[int, tuple[int, ...], np.dtype]:
        header = io.BytesIO(self._read_spans([0], [4096 if self._is_packed else min(self.size, 4096)]))
        np.lib.format.read_magic(header)
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        return header.tell(), shape, dtype

    def _read_spans(self, offsets: list[int], sizes: list[int]) -> bytearray:
        """The whole file is checked the first time, without being kept, and again whenever it has been touched."""
        with self.path.open("rb", buffering=0) as file:
            stamp = _stamp(os.fstat(file.fileno()))
            if stamp != self._as_checked and file_digest(file) != self._digest:
                raise ValueError("The file does not have its digest.")
            self._as_checked, content = stamp, bytearray()
            read = self._reader(file)
            for offset, size in zip(offsets, sizes):
                content.extend(read(offset, offset + size))
            if _stamp(os.fstat(file.fileno())) != stamp or len(content) != sum(sizes):
                raise ValueError("The file changed while it was read.")
        return content

    def _reader(self, file: IO[bytes]) -> Callable[[int, int], Any]:
        """What gives the content from a start to a stop."""

        def read(start: int, stop: int) -> bytes:
            file.seek(start)
            return file.read(stop - start)

        if not self._is_packed:
            return read
        self._blocks = self._blocks or packing.PackedFile(read)
        return partial(self._blocks.read, read)

    def _open(self) -> IO[bytes]:
        try:
            return self.path.open("rb", buffering=0)
        except FileNotFoundError:
            if self._held is None:
                raise StorageError(f"{self.path} was deleted after it was closed. Open the folder again.") from None
            return self._held.recover()


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class StoredBundle(Mapping[str, Any]):
    """A bundle whose values are read when first asked for, and then kept. ``entries`` are the manifest's."""

    def __init__(self, folder: Path, entries: Mapping[str, Any]) -> None:
        self._entries = entries
        self._values: dict[str, Any] = {}
        self._files = {
            key: {suffix: DataFile(folder / name) for suffix, name in entry["files"].items()}
            for key, entry in entries.items()
        }

    def __getitem__(self, key: str) -> Any:
        return _for_scipy(self.table(key))

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({key: self.read(key) for key in self},)

    def close(self) -> None:
        """Let go of the files and of what was read. Reading goes on for as long as the files stay in the folder."""
        self._values = {}
        for files in self._files.values():
            for file in files.values():
                file.close()

    def read(self, key: str) -> Any:
        """A value, without keeping it."""
        return _for_scipy(self._decoded(key))

    def table(self, key: str) -> Any:
        """A value, with a sparse matrix as ``SparseRows``."""
        value = self._values[key] = self._decoded(key)
        return value

    def _decoded(self, key: str) -> Any:
        with suppress(KeyError):
            return self._values[key]
        entry, files = self._entries[key], self._files[key]
        try:
            if entry["type"] != "csr":
                return decode(entry, lambda suffix: files[suffix].read())
            data, indices, indptr = (_whole_array(files[f"{part}.npy"]) for part in ("data", "indices", "indptr"))
            return SparseRows(data, indices, indptr, tuple(entry["shape"]))
        except (ValueError, TypeError) as error:
            raise damaged(next(iter(files.values())).path, f"is not valid: {error}") from error

    def reads_singly(self, key: str, rows: int) -> bool:
        """Whether so many rows of a value are better read one by one than by reading all of it."""
        return key not in self._values and sum(x.size for x in self._files[key].values()) > max(LARGE, rows * ROW_COST)

    def ranges(self, key: str, starts: np.ndarray, stops: np.ndarray) -> Any:
        """Ranges of the rows of an array or of a sparse matrix, joined."""
        if self.reads_singly(key, len(starts)):
            with suppress(OSError, ValueError):  # Reading the value whole then waits, recovers it or names the fault.
                return self._read_ranges(key, starts, stops)
        return self[key][positions(starts, stops - starts)]

    def _read_ranges(self, key: str, starts: np.ndarray, stops: np.ndarray) -> Any:
        files = self._files[key]
        if self._entries[key]["type"] == "array":
            return files["npy"].read_rows(starts, stops)
        firsts, ends = (files["indptr.npy"].read_rows(starts + shift, stops + shift) for shift in (0, 1))
        values, columns = (files[suffix].read_rows(firsts, ends) for suffix in ("data.npy", "indices.npy"))
        row_starts = np.append(0, np.cumsum(ends - firsts)).astype(firsts.dtype)
        return SparseRows(values, columns, row_starts, (len(firsts), self._entries[key]["shape"][1]))


def _whole_array(file: DataFile) -> np.ndarray:
    return decode({"type": "array"}, lambda _: file.read())


def _for_scipy(value: Any) -> Any:
    return as_scipy(value) if isinstance(value, SparseRows) else value


def positions(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Every position in some ranges, in their order."""
    places = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    places += np.arange(len(places))
    return places
