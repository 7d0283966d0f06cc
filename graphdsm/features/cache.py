"""A pretrained model's features of pictures or sounds, kept on disk under each file's checksum."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from graphdsm._runtime.checkpoints import find_checkpoint
from graphdsm._runtime.devices import one_thread_each
from graphdsm._runtime.paths import cache_folder
from graphdsm._runtime.workers import Workers
from graphdsm.errors import InputError, StorageError
from graphdsm.features.scanning import File, FileReader, Scanned, Scanner, nothing_readable, read_files

REGIONS = 16


@dataclass(frozen=True)
class Entry:
    """What is kept of one file. A sound's regions are empty."""

    preview: bytes
    vector: np.ndarray
    regions: np.ndarray


@dataclass(frozen=True)
class FeatureCache:
    """A table of entries. Several processes may share it, and an interrupted write loses only its own batch."""

    connection: sqlite3.Connection
    kind: str
    _keys: dict[str, bytes] = field(default_factory=dict)

    def fill(
        self, reader: FileReader, names: Sequence[str], scanner: Scanner, workers: Workers, skipped: dict[str, str]
    ) -> list[str]:
        """Encode the files that it lacks, and give the names that now have an entry.

        The scanner describes a file by its vector and regions. If no file is new, torch is not loaded.
        """
        new = filter(self._is_new, read_files(reader, names, skipped, self.kind))
        if first := next(new, None):
            with one_thread_each():
                for batch in scanner.scan(chain([first], new), workers, skipped):
                    self._add(batch)
        if kept := [name for name in names if name not in skipped]:
            return kept
        raise nothing_readable(skipped, self.kind)

    def __getitem__(self, name: str) -> Entry:
        query = f"SELECT vector, regions, thumbnail FROM {self.kind} WHERE key = ?"
        vector, regions, preview = self.connection.execute(query, (self._keys[name],)).fetchone()
        cells = np.frombuffer(regions, "<f2")
        return Entry(preview, np.frombuffer(vector, "<f4"), cells.reshape(REGIONS, len(cells) // REGIONS))

    def _is_new(self, file: File) -> bool:
        name, content = file
        key = self._keys[name] = hashlib.sha256(content).digest()
        return self.connection.execute(f"SELECT 1 FROM {self.kind} WHERE key = ?", (key,)).fetchone() is None

    def _add(self, batch: list[Scanned]) -> None:
        rows = []
        for one in batch:
            vector, regions = one.description
            arrays = vector.astype("<f4").tobytes(), regions.astype("<f2").tobytes()
            rows.append((self._keys[one.name], *arrays, one.preview))
        with self.connection:
            self.connection.executemany(f"INSERT OR IGNORE INTO {self.kind} VALUES (?, ?, ?, ?)", rows)


@contextmanager
def open_cache(kind: str, name: str) -> Iterator[FeatureCache]:
    """The cache of that name for "pictures" or "sounds", made if it is new."""
    path = cache_folder() / kind / f"{name}.sqlite"
    what = f"The {kind.removesuffix('s')} cache {path}"
    cure = "Delete that file if it is damaged, or set GRAPHDSM_HOME to a folder with room that you can write to."
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{what} cannot be made: {error.strerror}. {cure}") from error
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {kind} (key BLOB PRIMARY KEY, vector, regions, thumbnail)")
            yield FeatureCache(connection, kind)
    except sqlite3.Error as error:
        raise StorageError(f"{what} cannot be used: {error}. {cure}") from error


def unchanged_fingerprint(model: str, stored: str | None, kind: str) -> str:
    """The model's checksum, which must be the stored one if there is any."""
    fingerprint = find_checkpoint(model).fingerprint()
    if stored not in (None, fingerprint):
        raise InputError(
            f"The model {model} has changed since the stored {kind} were encoded with it. "
            "Put back its earlier files, or build again."
        )
    return fingerprint
