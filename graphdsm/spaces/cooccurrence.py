"""Relatedness from the sentences that two words share (Gracia et al. 2006)."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm.core.sparse_rows import SparseRows
from graphdsm.errors import StorageError
from graphdsm.spaces.base import Rows, Space


class Cooccurrence(Space):
    """S(a, b) = exp(-2 D), D = (max(log f_a, log f_b) - log f_ab) / (log N - min(log f_a, log f_b)).

    f counts sentences and N is all sentences. Each word has a column, the commonest word the first, and a pair's
    count is stored once, in the row of the word with the later column.
    """

    kind = "cooccurrence"
    lowest = 0.0

    def __init__(self, ids: np.ndarray, shared: Any, column: np.ndarray, frequency: np.ndarray, sentences: int) -> None:
        tables = {"shared": shared, "column": column.astype(np.int32), "frequency": frequency.astype(np.int64)}
        self._hold(ids, tables, {"sentences": sentences})

    @cached_property
    def _counts(self) -> Any:
        shared, column = self.tables["shared"], np.asarray(self.tables["column"])
        if len(column) and not 0 <= column.min() <= column.max() < shared.shape[1]:
            raise StorageError("The counts of the cooc layer do not match its words. Build the network again.")
        arrays = (np.asarray(array) for array in (shared.indptr, shared.indices, shared.data))
        return *arrays, column, np.log(np.asarray(self.tables["frequency"])), np.log(self.settings["sentences"])

    def shared(self, source: int, targets: np.ndarray) -> np.ndarray:
        """How many sentences a node shares with each of the targets; 0 where the space does not know both."""
        starts, columns, shared, column, _, _ = self._counts
        (a,), counts = self.locate(np.array([source])), np.zeros(len(targets), np.int64)
        for place, b in enumerate(self.locate(targets).tolist()):
            if min(a, b) >= 0:
                row, wanted = (a, column[b]) if column[a] > column[b] else (b, column[a])
                entry = _entry(starts, columns, row, wanted)
                counts[place] = shared[entry] if entry >= 0 else 0
        return counts

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        return _scores(self._counts, sources, lists, np.full(lists.shape, np.nan, np.float32))

    def for_sources(self, sources: np.ndarray) -> Space:
        starts, columns, shared, column, _, _ = self._counts
        is_source, width = np.isin(self.ids, sources), self.tables["shared"].shape[1]
        if is_source.all():
            return self
        wanted = np.zeros(width, bool)
        wanted[column[is_source]] = True
        kept = np.flatnonzero(np.repeat(is_source, np.diff(starts)) | wanted[columns])
        if len(kept) == len(columns):
            return self
        own = SparseRows(
            shared[kept], columns[kept], kept.searchsorted(starts).astype(starts.dtype), (len(column), width)
        )
        return self.restore(self.ids, {**self.tables, "shared": own}, self.settings)

    @cached_property
    def _later(self) -> Any:
        """For each column, the rows that hold a count with it, and those counts."""
        shared = self.tables["shared"]
        return _transpose(self._counts, shared.shape[1], np.empty((len(shared.data), 2), np.int32))

    def rows(self, targets: np.ndarray) -> Rows:
        rows = self.locate(targets)
        place = np.full(len(self.ids) + 1, len(targets), np.uint32)
        place[rows] = np.arange(len(targets))
        row_of_column = np.full(self.tables["shared"].shape[1], -1, np.int32)
        row_of_column[self._counts[3]] = np.arange(len(self.ids))
        return partial(self._rows, self._later, place, row_of_column, len(targets))

    def _rows(self, later: Any, place: np.ndarray, row_of_column: np.ndarray, width: int, sources: np.ndarray) -> Any:
        out = np.zeros((len(sources), width), np.float32)
        return _fill_rows(self._counts, later, place, row_of_column, self.locate(sources), out)


@subroutine(inline="always")
def _relatedness(shared: int, log_a: float, log_b: float, log_all: float) -> float:
    apart, room = max(log_a, log_b) - np.log(shared), log_all - min(log_a, log_b)
    return np.exp(-2 * max(apart, 0.0) / room) if room > 1e-12 else 1.0


@subroutine()
def _entry(starts: np.ndarray, columns: np.ndarray, row: int, column: int) -> Any:
    """Where a row has a column, or -1."""
    low, size = np.int64(starts[row]), np.int64(starts[row + 1] - starts[row])
    while size > 1:
        half = size // 2
        low += half * (columns[np.uint64(low + half)] <= column)
        size -= half
    return low if size and columns[low] == column else -1


@compiled(steps=lambda counts, sources, lists, out: 20 * lists.size)
def _scores(counts: Any, sources: np.ndarray, lists: np.ndarray, out: np.ndarray) -> np.ndarray:
    starts, columns, shared, column, logs, log_all = counts
    for i, a in enumerate(sources):
        for j, b in enumerate(lists[i]):
            if a < 0 or b < 0:
                continue
            row, wanted = (a, column[b]) if column[a] > column[b] else (b, column[a])
            p = _entry(starts, columns, row, wanted)
            out[i, j] = 1.0 if a == b else _relatedness(shared[p], logs[a], logs[b], log_all) if p >= 0 else 0.0
    return out


@compiled(steps=lambda counts, width, entries: 3 * len(entries))
def _transpose(counts: Any, width: int, entries: np.ndarray) -> Any:
    starts, columns, shared, _, _, _ = counts
    heads = np.zeros(width + 1, np.int64)
    for column in columns:
        heads[column + 1] += 1
    heads = np.cumsum(heads)
    cursor = heads.copy()
    for row in range(len(starts) - 1):
        for p in range(starts[row], starts[row + 1]):
            q = cursor[columns[p]]
            entries[q, 0], entries[q, 1] = row, shared[p]
            cursor[columns[p]] = q + 1
    return heads, entries


@compiled()
def _fill_rows(counts: Any, later: Any, place: Any, row_of_column: Any, sources: np.ndarray, out: np.ndarray) -> Any:
    starts, columns, shared, column, logs, log_all = counts
    heads, entries = later
    width = out.shape[1]
    for i, a in enumerate(sources):
        for p in range(starts[a], starts[a + 1]):
            b = row_of_column[columns[p]]
            if place[b] < width:
                out[i, place[b]] = _relatedness(shared[p], logs[a], logs[b], log_all)
        for q in range(heads[column[a]], heads[column[a] + 1]):
            b = entries[q, 0]
            if place[b] < width:
                out[i, place[b]] = _relatedness(entries[q, 1], logs[a], logs[b], log_all)
        if place[a] < width:
            out[i, place[a]] = 1
    return out
