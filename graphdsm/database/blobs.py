"""Bundles in a database: their files, cut into pages on nodes of their own, and fetched as they are needed."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.core.bundle import Bundle, Pieces, decode, encode
from graphdsm.database.connection import Database
from graphdsm.errors import DatabaseError

PAGE = 16_384
BATCH = 256
"""Pages a statement: 4 MB."""
_CURE = "Load the network again with --replace, and with --force too if that fails."


def write_bundles(db: Database, load: str, bundles: Mapping[str, Bundle]) -> dict[str, Any]:
    """Store the bundles, and return the table of contents that ``StoredValue`` reads them by."""
    contents: dict[str, Any] = {name: {} for name in bundles}
    files: dict[str, Pieces] = {}
    folder = f"{load}/{secrets.token_hex(4)}"
    for name, bundle in bundles.items():
        for key, value in bundle.items():
            description, parts = encode(value)
            contents[name][key] = description | {"files": {}}
            for suffix, pieces in parts.items():
                file = f"{folder}/{len(files)}"
                files[file] = pieces
                contents[name][key]["files"][suffix] = [file, sum(map(len, pieces))]
    pages = ([f"{file}/{i}", page] for file, pieces in files.items() for i, page in enumerate(_paged(pieces)))
    size = sum(len(piece) for pieces in files.values() for piece in pieces)
    with progress(None, "Loading features", size, unit="B", unit_scale=True) as bar:
        while batch := list(islice(pages, BATCH)):
            db.write_once(
                "UNWIND $pages AS page CREATE (:GraphDSMData {key: page[0], bytes: page[1], _load: $load})",
                pages=batch,
                load=load,
            )
            bar.update(sum(len(page) for _, page in batch))
    return contents


def read_bundle(db: Database, entries: Mapping[str, Any]) -> Bundle:
    """All of one bundle, given its part of the table of contents."""
    return {key: StoredValue(db, entry).whole for key, entry in entries.items()}


def _paged(pieces: Pieces) -> Iterator[bytes]:
    page = b""
    for buffer in pieces:
        piece = memoryview(buffer)
        while len(piece):
            room = PAGE - len(page)
            page, piece = page + bytes(piece[:room]), piece[room:]
            if len(page) == PAGE:
                yield page
                page = b""
    if page:
        yield page


class StoredValue:
    """One value of a bundle."""

    def __init__(self, db: Database, entry: Mapping[str, Any]) -> None:
        self._entry = entry
        self._files = {suffix: _File(db, *place) for suffix, place in entry["files"].items()}

    @cached_property
    def whole(self) -> Any:
        return decode(self._entry, lambda suffix: self._files[suffix].fetch())

    def rows(self, rows: np.ndarray) -> Any:
        """Some rows of a dense or sparse table, at the cost of the pages that they lie on."""
        table = self._outline
        if isinstance(table, np.ndarray):
            width = table[:1].size
            self._files["npy"].fetch_items(table, rows * width, (rows + 1) * width)
        else:
            for part in ("data", "indices"):
                self._files[f"{part}.npy"].fetch_items(getattr(table, part), table.indptr[rows], table.indptr[rows + 1])
        return table[rows]

    @cached_property
    def _outline(self) -> Any:
        """The table as a view of its files, with zeros wherever a page has not been fetched."""
        if self._entry["type"] == "array":
            return self._array("npy")
        from scipy.sparse import csr_array

        self._files["indptr.npy"].fetch()
        # Set afterwards, since scipy's constructor may copy the arrays.
        table = csr_array(tuple(self._entry["shape"]))
        table.data, table.indices, table.indptr = (self._array(f"{p}.npy") for p in ("data", "indices", "indptr"))
        if (
            table.indptr[0]
            or (np.diff(table.indptr) < 0).any()
            or table.indptr[-1] > min(len(table.data), len(table.indices))
        ):
            raise DatabaseError(f"The network's features were altered in the database. {_CURE}")
        return table

    def _array(self, suffix: str) -> np.ndarray:
        return decode({"type": "array"}, lambda _: self._files[suffix].fetch(np.zeros(1, int)))


class _File:
    """A file's bytes. Memory is taken only for the pages that have arrived."""

    def __init__(self, db: Database, key: str, size: int) -> None:
        self._db, self._key = db, key
        self._content = np.zeros(size, np.uint8)
        self._present = np.zeros(-(-size // PAGE), bool)

    def fetch_items(self, array: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
        """Fetch ranges of the items of the array that this file ends with."""
        header = len(self._content) - array.nbytes
        starts, stops = (header + ends[stops > starts].astype(np.int64) * array.itemsize for ends in (starts, stops))
        opened = np.bincount(starts // PAGE, minlength=len(self._present) + 1)
        closed = np.bincount(-(-stops // PAGE), minlength=len(self._present) + 1)
        self.fetch(np.flatnonzero(np.cumsum(opened - closed)))

    def fetch(self, pages: np.ndarray | None = None) -> np.ndarray:
        missing = np.flatnonzero(~self._present) if pages is None else pages[~self._present[pages]]
        for batch in batches(missing, BATCH):
            query = "UNWIND $pages AS i MATCH (page:GraphDSMData {key: $file + '/' + toString(i)}) RETURN i, page.bytes"
            for i, page in self._db.read(query, pages=batch.tolist(), file=self._key):
                place = self._content[i * PAGE : (i + 1) * PAGE]
                if isinstance(page, bytes | bytearray) and len(page) == len(place):
                    place[:], self._present[i] = np.frombuffer(page, np.uint8), True
            if not self._present[batch].all():
                raise DatabaseError(
                    f"Some GraphDSMData nodes at {self._db.uri}, which hold the network's features, are missing or "
                    f"were altered. {_CURE}"
                )
        return self._content
