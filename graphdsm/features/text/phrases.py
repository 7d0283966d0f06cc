"""Make one word of several, in a text of word ids."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from graphdsm._runtime.compiling import compiled

STOP = -1
"""The id that follows every sentence."""
BREAK = -2
"""The id of punctuation inside a sentence, which a phrase does not span."""


class Phrases:
    """Runs of word ids, each with the id that takes its place."""

    def __init__(self, phrases: Mapping[tuple[int, ...], int]) -> None:
        # A trie: a step leads from a state, by a word, to the next state. State 0 is the root.
        steps: dict[tuple[int, int], int] = {}
        endings = {}
        for words, phrase in phrases.items():
            state = 0
            for word in words:
                state = steps.setdefault((state, word), len(steps) + 1)
            endings[state] = phrase
        order = sorted(steps)
        self._keys = np.array([_key(state, word) for state, word in order], np.int64)
        self._states = np.array([steps[step] for step in order], np.int64)
        self._endings = np.array([endings.get(state, -1) for state in range(len(steps) + 1)], np.int64)
        self._begins = np.bincount(np.array([words[0] for words in phrases], np.int64)) > 0

    def join(self, text: np.ndarray) -> None:
        """In place, give each longest match's first word the phrase's id, and make its other words breaks."""
        if len(self._keys):
            _join(text, self._begins, self._keys, self._states, self._endings)


def _key(state: int, word: int) -> int:
    return state * 2**32 + word


@compiled(steps=lambda text, *_: 4 * len(text))
def _join(text: np.ndarray, begins: np.ndarray, keys: np.ndarray, states: np.ndarray, endings: np.ndarray) -> None:
    for start in range(len(text)):
        if not (0 <= text[start] < len(begins) and begins[text[start]]):
            continue
        state, phrase, end = 0, -1, start
        for at in range(start, len(text)):
            key = state * 2**32 + np.int64(text[at])
            step = np.searchsorted(keys, key)
            if step == len(keys) or keys[step] != key:
                break
            state = states[step]
            if endings[state] >= 0:
                phrase, end = endings[state], at
        if phrase >= 0:
            text[start] = phrase
            text[start + 1 : end + 1] = BREAK
