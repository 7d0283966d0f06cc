"""Boilerplate: a long sentence that recurs word for word is evidence only once."""

from __future__ import annotations

import numpy as np
from numpy import uint64

from graphdsm._runtime.compiling import compiled
from graphdsm.features.text.phrases import STOP

LONG_SENTENCE = 8
"""Shorter sentences, such as "I do not know", recur by themselves."""


class SeenSentences:
    """Remembers a corpus's long sentences by 64-bit hashes."""

    def __init__(self) -> None:
        self._seen = np.zeros(1, np.uint64)
        self.repeats = 0

    def without_repeats(self, text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The text without the long sentences that have occurred before, and which of its sentences remain."""
        ends = np.flatnonzero(text == STOP)
        hashes = _hashes(text, len(ends), LONG_SENTENCE)
        distinct, first = np.unique(hashes, return_index=True)
        places = np.searchsorted(self._seen, distinct)
        unseen = self._seen.take(places, mode="clip") != distinct
        self._seen = np.insert(self._seen, places[unseen], distinct[unseen])
        kept = hashes == 0
        kept[first[unseen]] = True
        self.repeats += int(np.count_nonzero(~kept))
        return text[np.repeat(kept, np.diff(ends, prepend=-1))], kept


@compiled(steps=lambda text, *_: 4 * len(text))
def _hashes(text: np.ndarray, sentences: int, long: int) -> np.ndarray:
    """A hash of each sentence's words; 0 for a short sentence."""
    hashes = np.zeros(sentences, np.uint64)
    sentence, length, state = 0, 0, uint64(0)
    for word in text:
        if word >= 0:
            state = (state + uint64(word + 1)) * uint64(0x9E3779B97F4A7C15)
            state ^= state >> uint64(29)
            length += 1
        elif word == STOP:
            if length >= long:
                hashes[sentence] = state
            sentence, length, state = sentence + 1, 0, uint64(0)
    return hashes
