"""A word's use in part of a corpus: the sum of its contexts' vectors there (Khodak et al. 2018)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm.features.text.counts import occurrences
from graphdsm.features.text.phrases import STOP

REACH = 8
HALF_WEIGHT = 1e-3
"""A context with this share of the corpus weighs half as much as a rare one (Arora, Liang and Ma 2017)."""


def context_table(vectors: np.ndarray, counts: np.ndarray, tokens: int) -> np.ndarray:
    """What each word adds as a context: its direction from the average word, less for a frequent word."""
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    weights = HALF_WEIGHT / (HALF_WEIGHT + counts / tokens)
    centre = np.average(units, axis=0, weights=weights * counts)
    return ((units - centre) * weights[:, None]).astype(np.float32)


def to_word_space(sums: np.ndarray, counts: np.ndarray, vectors: np.ndarray) -> Iterator[np.ndarray]:
    """Each slice's mean contexts, through the linear map that takes the whole corpus's to the words' own ``vectors``.

    ``sums`` and ``counts`` are by slice and word. What a slice adds to all its words alike is taken away.
    """
    total = counts.sum(axis=0)
    whole = sums.sum(axis=0, dtype=np.float64) / np.maximum(total, 1)[:, None]
    weights = np.log1p(total)
    whole -= np.average(whole, axis=0, weights=total + 1e-9)
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    gram = (whole.T * weights) @ whole
    ridge = (0.01 * np.trace(gram) / max(len(gram), 1) + 1e-12) * np.eye(len(gram))
    transform = np.linalg.solve(gram + ridge, (whole.T * weights) @ units).astype(np.float32)
    for own, frequency in zip(sums, counts):
        shared = (own.sum(axis=0) - frequency @ whole) / max(frequency.sum(), 1)
        yield (own / np.maximum(frequency, 1)[:, None] - shared) @ transform


class Usage(NamedTuple):
    sums: np.ndarray
    """By word, group and dimension."""
    counts: np.ndarray
    """Occurrences, by word and group."""


class GroupedText:
    """Word ids, which are rows of ``table``, in sentences that belong to numbered groups or, with -1, to none."""

    def __init__(self, text: np.ndarray, groups: np.ndarray, group_count: int, table: np.ndarray) -> None:
        self.text, self.table, self.group_count = text, np.asarray(table, np.float32), group_count
        lengths = np.diff(np.flatnonzero(text == STOP), prepend=-1)
        self.groups = np.repeat(groups.astype(np.int32), lengths)
        self._starts, self._places = occurrences(np.where(self.groups >= 0, text, STOP), len(table))

    @cached_property
    def counts(self) -> np.ndarray:
        """Each word's occurrences in each group."""
        cells = self.text[self._places].astype(np.int64) * self.group_count + self.groups[self._places]
        return np.bincount(cells, minlength=len(self.table) * self.group_count).reshape(len(self.table), -1)

    def backgrounds(self, words: np.ndarray) -> np.ndarray:
        """In each group, how far these words' contexts lie on average from their usual ones.

        A group that only uses some words more often than others has no background.
        """
        counts, each = self.counts[words], np.arange(len(words))
        found = self._sums(words, np.zeros_like(each), self.groups, self.group_count)[0]
        usual = self._sums(words, each, np.zeros_like(self.groups), 1)[:, 0] / counts.sum(axis=1, keepdims=True)
        return ((found - counts.T @ usual) / np.maximum(counts.sum(axis=0), 1)[:, None]).astype(np.float32)

    def usage(self, words: np.ndarray) -> Usage:
        return Usage(self._sums(words, np.arange(len(words)), self.groups, self.group_count), self.counts[words])

    def _sums(self, words: np.ndarray, rows: np.ndarray, groups: np.ndarray, group_count: int) -> np.ndarray:
        """Each word's contexts, added to its row, by group."""
        sums = np.zeros((rows.max() + 1, group_count, self.table.shape[1]), np.float32)
        _add_contexts(self.text, groups, self._starts, self._places, self.table, words, rows, sums)
        return sums


@compiled(fastmath=True)
def _add_contexts(
    text: np.ndarray,
    groups: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    table: np.ndarray,
    words: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Weights fall evenly with distance. A word is no context of its own, or a burst of it would pass for a change."""
    for word, row in zip(words, rows):
        for place in places[starts[word] : starts[word + 1]]:
            total = sums[row, groups[place]]
            for step in (-1, 1):
                for distance in range(REACH):
                    # The text ends with STOP, so the place before its first word has one too.
                    context = text[place + step * (distance + 1)]
                    if context == STOP:
                        break
                    if context >= 0 and context != word:
                        weight, vector = np.float32(1 - distance / REACH), table[context]
                        for k in range(len(total)):
                            total[k] += weight * vector[k]
