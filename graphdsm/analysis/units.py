"""The pieces of a corpus that are shuffled or resampled whole."""

from __future__ import annotations

import numpy as np

FEWEST_UNITS = 16
MOST_UNITS = 128
SHORTEST_BLOCK = 5
"""In sentences."""


def units(documents: np.ndarray) -> np.ndarray:
    """Each sentence's unit, from 0, given its document in rising order.

    A unit is a document. Many documents are grouped with their neighbours, and a few are cut into long blocks.
    """
    numbers = np.cumsum(np.diff(documents, prepend=documents[:1]) > 0)
    count = int(numbers.max(initial=0)) + 1
    if count >= FEWEST_UNITS:
        return numbers * min(count, MOST_UNITS) // count
    blocks = np.arange(len(documents)) // max(len(documents) // FEWEST_UNITS, SHORTEST_BLOCK)
    return np.unique(blocks + numbers, return_inverse=True)[1]
