"""Sparse counts of which words occur together: in a sentence, or within a window."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import uint32, uint64
from scipy.sparse import csr_array, vstack

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.instructions import prefetch
from graphdsm._runtime.simd import add_to_row, empty_row, flush_row
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.features.text.corpus import Batch, Corpus, joined
from graphdsm.features.text.lookup import looked_up
from graphdsm.features.text.phrases import STOP

_BANDS_A_WORKER = 8
_IGNORED = -2
_AHEAD = 8
"""A word's occurrences are scattered, so memory is fetched this many of them early."""


def numbering(corpus: Corpus, words: np.ndarray) -> np.ndarray:
    """A table from corpus ids to places among ``words``; it keeps ``STOP`` and marks other words as ignored."""
    table = np.full(len(corpus.words) + 1, _IGNORED, np.int32)
    table[words], table[STOP] = np.arange(len(words)), STOP
    return table


def sentence_counts(corpus: Corpus, words: np.ndarray, workers: Workers = LOCAL) -> Any:
    """The lower triangle of the numbers of sentences that have both of two words. The diagonal counts each word's."""
    count = partial(_in_sentences, numbering(corpus, words), len(words))
    return _total(count, corpus, words, "Counting sentences", workers)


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
    widths = np.ones(len(columns)) if widths is None else widths
    tables = numbering(corpus, rows), numbering(corpus, columns), weights, widths
    return _total(partial(_in_windows, *tables, len(rows)), corpus, rows, "Counting contexts", workers)


def _total(count: Callable[[np.ndarray], Any], corpus: Corpus, rows: np.ndarray, label: str, workers: Workers) -> Any:
    """The sum of each batch's counts. It is added up in bands of rows, of which each worker holds a few."""
    bands = _BANDS_A_WORKER * workers.count
    # A word's distinct neighbours grow about as the root of its frequency.
    entries = np.cumsum(np.sqrt(corpus.counts[rows]))
    edges = [0, *entries.searchsorted(np.arange(1, bands) / bands * entries[-1]).tolist(), len(rows)]
    sums = workers.sums(partial(_in_bands, count, edges), corpus.batches_for(workers, label), bands)
    return vstack(sums, format="csr")


def _in_bands(count: Callable[[np.ndarray], Any], edges: list[int], batch: Batch) -> list[Any]:
    matrix, bands = count(joined(batch)), []
    for first, last in pairwise(edges):
        starts = matrix.indptr[first : last + 1]
        entries = slice(starts[0], starts[-1])
        arrays = matrix.data[entries], matrix.indices[entries], starts - starts[0]
        bands.append(csr_array(arrays, shape=(last - first, matrix.shape[1])))
    return bands


def _in_sentences(table: np.ndarray, size: int, text: np.ndarray) -> Any:
    sets = _sorted_sets(text, table, size)
    return _matrix(partial(_sentence_rows, occurrences(sets, size), sets), (size, size), np.int32, 4 * len(text))


def _in_windows(rows: Any, columns: Any, weights: Any, widths: Any, size: int, text: np.ndarray) -> Any:
    return window_rows(looked_up(rows, text), size, looked_up(columns, text), weights, widths)


def window_rows(rows: np.ndarray, size: int, columns: np.ndarray, weights: np.ndarray, widths: np.ndarray) -> Any:
    """``window_counts`` for one text, given each token's row and column; a negative one is none, or ``STOP``."""
    weights, widths = np.append(weights, 0).astype(np.float32), widths.astype(np.float32)
    fill = partial(_window_rows, occurrences(rows, size), columns, weights, widths)
    return _matrix(fill, (size, len(widths)), np.float32, 4 * int(np.count_nonzero(rows >= 0)))


def _matrix(fill: Callable[..., int], shape: tuple[int, int], dtype: Any, room: int) -> Any:
    """Let a kernel add rows from a given one on, until it has no more room, and give it more until it is done."""
    sums = empty_row(shape[1], dtype)
    starts, columns, values, row = np.zeros(shape[0] + 1, np.int32), np.empty(0, np.int32), np.empty(0, dtype), 0
    while row < shape[0]:
        used, room = starts[row], room + len(columns) + len(sums[0])
        old, columns, values = (columns[:used], values[:used]), np.empty(room, np.int32), np.empty(room, dtype)
        columns[:used], values[:used] = old
        row = fill(row, sums, (starts, columns, values))
    matrix = csr_array((values[: starts[-1]], columns[: starts[-1]], starts), shape=shape)
    matrix.has_canonical_format = True
    return matrix


@compiled(steps=lambda text, _: 2 * len(text))
def occurrences(text: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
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


@compiled(steps=lambda text, *_: 20 * len(text))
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


@compiled()
def _sentence_rows(index: Any, sets: np.ndarray, first: int, sums: Any, out: Any) -> int:
    starts, places = index
    for word in range(first, len(starts) - 1):
        if out[0][word] + len(sums[0]) > len(out[1]):
            return word
        for k in range(starts[word], starts[word + 1]):
            ahead = places[min(k + _AHEAD, len(places) - 1)]
            prefetch(sets, ahead)
            prefetch(sets, ahead - 12)
            p = uint64(places[k])
            while sets[p] >= 0:
                add_to_row(sums, uint32(sets[p]), np.int32(1))
                p -= uint64(1)
        flush_row(sums, word, out)
    return len(starts)


@compiled()
def _window_rows(index: Any, text: np.ndarray, weights: Any, widths: Any, first: int, sums: Any, out: Any) -> int:
    starts, places = index
    reach = np.float32(len(weights) - 1)
    for word in range(first, len(starts) - 1):
        if out[0][word] + len(sums[0]) > len(out[1]):
            return word
        for k in range(starts[word], starts[word + 1]):
            ahead = places[min(k + _AHEAD, len(places) - 1)]
            prefetch(text, ahead - 7)
            prefetch(text, ahead + 7)
            for step in (-1, 1):
                p, between = places[k] + step, np.float32(0)
                # The text ends with STOP, so p = -1 finds one too.
                while between < reach and text[p] != STOP:
                    if text[p] >= 0:
                        other, whole = uint32(text[p]), np.uint32(between)
                        slope = weights[whole + uint32(1)] - weights[whole]
                        add_to_row(sums, other, weights[whole] + (between - np.float32(whole)) * slope)
                        between += widths[other]
                    else:
                        between += np.float32(1)
                    p += step
        flush_row(sums, word, out)
    return len(starts)
