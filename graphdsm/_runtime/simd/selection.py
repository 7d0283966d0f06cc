"""Picking from a row of scores, in loops that the compiler turns into vector instructions."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled


@compiled()
def nth_largest(values: np.ndarray, n: int) -> Any:
    """The n-th largest value if it is positive, else 0, by bisection on its bits."""
    bits, low = values.view(np.int32), np.int32(0)
    for shift in range(30, -1, -1):
        trial, count = np.int32(low | (1 << shift)), np.int32(0)
        for j in range(len(bits)):
            count = np.int32(count + (bits[j] >= trial))
        if count >= n:
            low = trial
    return np.int32(low).view(np.float32)


@compiled()
def at_least(row: np.ndarray, floor: np.float32, places: np.ndarray) -> int:
    """Write the places of the scores that reach the floor, and count them. ``places`` is longer than the row."""
    count, whole = 0, len(row) - len(row) % 32
    for start in range(0, whole, 32):
        hit = False
        for j in range(32):
            hit |= row[np.uint64(start + j)] >= floor
        if hit:
            for j in range(start, start + 32):
                places[np.uint64(count)] = j
                count += row[np.uint64(j)] >= floor
    for j in range(whole, len(row)):
        places[count] = j
        count += row[j] >= floor
    return count
