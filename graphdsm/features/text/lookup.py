"""Look up each word of a text of ids in a table."""

from __future__ import annotations

import numpy as np

from graphdsm._runtime.compiling import compiled


def looked_up(table: np.ndarray, text: np.ndarray) -> np.ndarray:
    """``table[text]``, for which numpy would first copy the whole text into 64-bit numbers. Every id must be there."""
    found = np.empty(len(text), table.dtype)
    _look_up(table, text, found)
    return found


@compiled(steps=lambda table, text, found: len(text) // 2)
def _look_up(table: np.ndarray, text: np.ndarray, found: np.ndarray) -> None:
    for place in range(len(text)):
        found[place] = table[text[place]]
