"""A pretrained model's picture features, kept on disk under each file's checksum."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np

from graphdsm._runtime.paths import cache_folder
from graphdsm.errors import StorageError

REGIONS = 16


@dataclass(frozen=True)
class Entry:
    """What is kept of one picture."""

    thumbnail: bytes
    vector: np.ndarray
    regions: np.ndarray


@dataclass(frozen=True)
class FeatureCache:
    """A table of entries. Several processes may share it, and an interrupted write loses only its own batch."""

    connection: sqlite3.Connection

    def __contains__(self, key: bytes) -> bool:
        return self.connection.execute("SELECT 1 FROM pictures WHERE key = ?", (key,)).fetchone() is not None

    def __getitem__(self, key: bytes) -> Entry:
        query = "SELECT vector, regions, thumbnail FROM pictures WHERE key = ?"
        vector, regions, thumbnail = self.connection.execute(query, (key,)).fetchone()
        return Entry(thumbnail, np.frombuffer(vector, "<f4"), np.frombuffer(regions, "<f2").reshape(REGIONS, -1))

    def update(self, entries: Iterable[tuple[bytes, Entry]]) -> None:
        """Add entries in one transaction."""
        rows = [
            (key, entry.vector.astype("<f4").tobytes(), entry.regions.astype("<f2").tobytes(), entry.thumbnail)
            for key, entry in entries
        ]
        with self.connection:
            self.connection.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?)", rows)


@contextmanager
def open_cache(name: str) -> Iterator[FeatureCache]:
    """The cache of that name, made if it is new."""
    path = cache_folder() / "pictures" / f"{name}.sqlite"
    cure = "Delete that file if it is damaged, or set GRAPHDSM_HOME to a folder with room that you can write to."
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"The picture cache {path} cannot be made: {error.strerror}. {cure}") from error
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS pictures (key BLOB PRIMARY KEY, vector, regions, thumbnail)")
            yield FeatureCache(connection)
    except sqlite3.Error as error:
        raise StorageError(f"The picture cache {path} cannot be used: {error}. {cure}") from error
