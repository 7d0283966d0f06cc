"""Sparse counts of which words occur together: in a sentence, or within a window."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit, uint32, uint64
from scipy.sparse import csr_array

from graphdsm.features.corpus import STOP, Corpus
from graphdsm.simd import trailing_zeros
from graphdsm.workers import LOCAL, Workers

_IGNORED = -2


def numbering(corpus: Corpus, words: np.ndarray) -> np.ndarray:
    """A table from corpus ids to places among ``words``; it keeps ``STOP`` and marks other words as ignored."""
    table = np.full(len(corpus.words) + 1, _IGNORED, np.int32)
    table[words], table[STOP] = np.arange(len(words)), STOP
    return table


def sentence_counts(corpus: Corpus, words: np.ndarray, workers: Workers = LOCAL) -> Any:
    """The lower triangle of the numbers of sentences that have both of two words. The diagonal counts each word's."""
    return _total(partial(_in_sentences, numbering(corpus, words), len(words)), corpus, "Counting sentences", workers)


def window_counts(
    corpus: Corpus,
    rows: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    widths: np.ndarray | None = None,
    workers: Workers = LOCAL,
) -> Any:
    """For each of ``rows``, the summed weights of the ``columns`` words near it in a sentence.

    A word at distance d weighs ``weights[d - 1]``. Each word in between adds its ``widths`` entry (by column; 1 by
    default) to the distance, and weights are interpolated.
    """
    widths = np.ones(len(columns), np.float32) if widths is None else widths.astype(np.float32)
    tables = numbering(corpus, rows), numbering(corpus, columns), np.append(weights, 0).astype(np.float32), widths
    return _total(partial(_in_windows, *tables, len(rows)), corpus, "Counting contexts", workers)


def _total(count: Callable[[np.ndarray], Any], corpus: Corpus, label: str, workers: Workers) -> Any:
    total = None
    for part in workers.map(count, corpus.batches(label)):
        total = part if total is None else total + part
    return total


def _in_sentences(table: np.ndarray, size: int, text: np.ndarray) -> Any:
    return _matrix(_sentence_rows(_sorted_sets(text, table, size), size), size)


def _in_windows(rows: Any, columns: Any, weights: Any, widths: Any, size: int, text: np.ndarray) -> Any:
    return _matrix(_window_rows(_occurrences(rows[text], size), columns[text], weights, widths), len(widths))


def _matrix(found: Any, width: int) -> Any:
    starts, columns, values = found
    matrix = csr_array((values, columns, starts.astype(np.int32)), shape=(len(starts) - 1, width))
    matrix.has_canonical_format = True
    return matrix


@njit(cache=True, nogil=True)
def _occurrences(text: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each word stands: ``places[starts[w]:starts[w + 1]]``."""
    starts = np.zeros(size + 1, np.int64)
    for word in text:
        if word >= 0:
            starts[word + 1] += 1
    starts = np.cumsum(starts)
    places, cursor = np.empty(starts[-1], np.int32), starts.copy()
    for at, word in enumerate(text):
        if word >= 0:
            places[cursor[word]] = at
            cursor[word] += 1
    return starts, places


@njit(cache=True, nogil=True)
def _sorted_sets(text: np.ndarray, table: np.ndarray, size: int) -> np.ndarray:
    """Each sentence's distinct words in rising order, with ``STOP`` before each sentence."""
    out, seen = np.empty(len(text) + 1, np.int32), np.full(size, -1, np.int32)
    words = np.empty(len(text), np.int32)
    start = count = 0
    for id in text:
        word = table[id]
        if word >= 0 and seen[word] != start:
            seen[word], words[count] = start, word
            count += 1
        elif word == STOP and count:
            out[start] = STOP
            for i in range(count):
                smaller = np.int32(0)
                for j in range(count):
                    smaller = np.int32(smaller + (words[uint64(j)] < words[uint64(i)]))
                out[start + 1 + smaller] = words[i]
            start, count = start + 1 + count, 0
    return out[:start]


@njit(cache=True, nogil=True)
def _sentence_rows(sets: np.ndarray, size: int) -> Any:
    starts, places = _occurrences(sets, size)
    sums, marks = np.zeros(size, np.int32), np.zeros(size // 64 + 1, np.uint64)
    heads, columns, values = np.zeros(size + 1, np.int64), np.empty(len(sets), np.int32), np.empty(len(sets), np.int32)
    for word in range(size):
        for at in places[starts[word] : starts[word + 1]]:
            p = uint64(at)
            while sets[p] >= 0:
                _add(sums, marks, uint32(sets[p]), np.int32(1))
                p -= uint64(1)
        columns, values, heads[word + 1] = _flush(sums, marks[: word // 64 + 1], columns, values, heads[word])
    return heads, columns[: heads[-1]], values[: heads[-1]]


@njit(cache=True, nogil=True)
def _window_rows(occurrences: Any, text: np.ndarray, weights: np.ndarray, widths: np.ndarray) -> Any:
    starts, places = occurrences
    width, reach = len(widths), np.float32(len(weights) - 1)
    sums, marks = np.zeros(width, np.float32), np.zeros(width // 64 + 1, np.uint64)
    heads, columns, values = (
        np.zeros(len(starts), np.int64),
        np.empty(len(text), np.int32),
        np.empty(len(text), np.float32),
    )
    for word in range(len(starts) - 1):
        for at in places[starts[word] : starts[word + 1]]:
            for step in (-1, 1):
                p, between = at + step, np.float32(0)
                # The text ends with STOP, so p = -1 finds one too.
                while between < reach and text[p] != STOP:
                    if text[p] >= 0:
                        other, whole = uint32(text[p]), uint32(between)
                        weight = weights[whole] + (between - np.float32(whole)) * (weights[whole + 1] - weights[whole])
                        _add(sums, marks, other, weight)
                        between += widths[other]
                    else:
                        between += np.float32(1)
                    p += step
        columns, values, heads[word + 1] = _flush(sums, marks, columns, values, heads[word])
    return heads, columns[: heads[-1]], values[: heads[-1]]


@njit(cache=True, nogil=True, inline="always")
def _add(sums: np.ndarray, marks: np.ndarray, column: Any, amount: Any) -> None:
    sums[column] += amount
    marks[uint64(column) >> uint64(6)] |= uint64(1) << (uint64(column) & uint64(63))


@njit(cache=True, nogil=True)
def _flush(sums: np.ndarray, marks: np.ndarray, columns: np.ndarray, values: np.ndarray, size: int) -> Any:
    """Move the marked sums to the end of the matrix, in the order of their columns."""
    if size + len(sums) > len(columns):
        room = 2 * size + len(sums)
        more_columns, more_values = np.empty(room, columns.dtype), np.empty(room, values.dtype)
        for p in range(size):
            more_columns[p], more_values[p] = columns[p], values[p]
        columns, values = more_columns, more_values
    for group in range(len(marks)):
        bits, marks[group] = marks[group], 0
        while bits:
            column = uint64(64 * group) + uint64(trailing_zeros(bits))
            columns[uint64(size)], values[uint64(size)], sums[column] = column, sums[column], 0
            size += 1
            bits &= bits - uint64(1)
    return columns, values, size
