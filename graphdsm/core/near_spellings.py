"""Find the names that are spelled nearly as a word is, without comparing it with each of them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

SHORTLIST = 16
LENGTH_GAP = 2
"""A close name is at most so much longer or shorter."""


class NearSpellings:
    """Each name has a bit for each of its letters, and for each pair of adjacent ones. Alike names differ in few."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = sorted(names, key=len)
        self._lengths = np.fromiter(map(len, self._names), np.int64, len(names))
        self._letters, self._pairs = _signatures(self._names, self._lengths)

    def closest(self, word: str, n: int) -> list[str]:
        """Up to n names, the closest first, by ``difflib``'s measure."""
        from difflib import get_close_matches

        start, stop = self._lengths.searchsorted([len(word) - LENGTH_GAP, len(word) + LENGTH_GAP + 1])
        letters, pairs = _signatures([word], np.array([len(word)]))
        gaps = 2 * np.bitwise_count(self._letters[start:stop] ^ letters)
        gaps += np.bitwise_count(self._pairs[start:stop] ^ pairs)
        limit = gaps.min(initial=200)
        while np.count_nonzero(gaps <= limit) < min(SHORTLIST, len(gaps)):
            limit += 1
        near = np.flatnonzero(gaps <= limit)
        shortlist = start + near[gaps[near].argsort(kind="stable")[:SHORTLIST]]
        return get_close_matches(word, [self._names[place] for place in shortlist.tolist()], n)


def _signatures(names: Sequence[str], lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bits of each name's letters, and those of its pairs in either order, so that a swap changes little."""
    text = "".join(f"\0{name}" for name in names) + "\0"
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)
    codes = (points + 1) ** 3 * np.uint64(0x9E3779B97F4A7C15)
    letters, pairs = 1 << points[:-1] % 61, 1 << ((codes[:-1] + codes[1:]) >> 58)
    starts = np.cumsum(lengths + 1) - (lengths + 1)
    return np.bitwise_or.reduceat(letters, starts), np.bitwise_or.reduceat(pairs, starts)
