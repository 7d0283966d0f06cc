"""Picking from a row of scores, in loops that the compiler turns into vector instructions."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm._runtime.compiling import subroutine
from graphdsm._runtime.simd.intrinsics import LANES, filled, load, reaching, trailing_zeros


@subroutine()
def nth_largest(values: np.ndarray, count: int, n: int) -> Any:
    """The n-th largest of the first int32 values if it is positive, else 0, by bisection on its bits.

    Positive floats order as their bits do, so it serves for a view of float32 values too.
    """
    low = np.int32(0)
    for shift in range(30, -1, -1):
        trial, reached = np.int32(low | (1 << shift)), np.int32(0)
        for j in range(count):
            reached = np.int32(reached + (values[np.uint64(j)] >= trial))
        if reached >= n:
            low = trial
    return low


@subroutine()
def at_least(row: np.ndarray, floor: np.float32, places: np.ndarray) -> int:
    """Write the places of the scores that reach the floor, and count them."""
    count, whole = 0, len(row) - len(row) % LANES
    for start in range(0, whole, LANES):
        bits = reaching(load(row, start), floor, filled(floor))
        while bits:
            places[np.uint64(count)] = start + np.int64(trailing_zeros(bits))
            count += 1
            bits &= bits - np.uint64(1)
    for j in range(whole, len(row)):
        if row[j] >= floor:
            places[count] = j
            count += 1
    return count
