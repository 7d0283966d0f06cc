"""Number the distinct runs of bytes in a text, with an open hash table."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import uint64

from graphdsm._runtime.compiling import compiled, subroutine
from graphdsm._runtime.instructions import prefetch


@compiled(steps=len)
def intern(text: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct runs of bytes between ASCII white space, joined by spaces; each run's index among them; and
    where each run starts, followed by the text's end. A newline is a run of its own.
    """
    runs, joined = np.empty(len(text) + 1, np.int32), np.empty(2 * len(text) + 1, np.uint8)
    starts = np.empty(len(text) + 1, np.int32)
    # A slot holds a run's key, and its place in `joined` with its index.
    table, batch = np.zeros((1 << 12, 2), np.uint64), np.empty((512, 3), np.uint64)
    count, distinct, size, at = 0, uint64(0), uint64(0), uint64(0)
    while at < len(text):
        at, found = _next_runs(text, at, batch)
        if 2 * (distinct + found) > len(table):
            table = _doubled(table)
        mask = uint64(len(table) - 1)
        for i in range(found):
            prefetch(table, 2 * np.int64((batch[min(i + 16, found - 1), 2] >> uint64(32)) & mask))
            start, length, key = batch[i, 0], batch[i, 1], batch[i, 2]
            slot = (key >> uint64(32)) & mask
            while table[slot, 0]:
                if table[slot, 0] == key:
                    place, differences = table[slot, 1] >> uint64(32), 0
                    if length > 7:
                        differences = joined[place + length] ^ 32
                        for k in range(length):
                            differences |= joined[place + k] ^ text[start + k]
                    if not differences:
                        break
                slot = (slot + uint64(1)) & mask
            if not table[slot, 0]:
                table[slot, 0], table[slot, 1] = key, (size << uint64(32)) | distinct
                for k in range(length):
                    joined[size + k] = text[start + k]
                joined[size + length] = 32
                size, distinct = size + length + uint64(1), distinct + uint64(1)
            runs[count] = table[slot, 1] & uint64(0xFFFFFFFF)
            starts[count] = start
            count += 1
    starts[count] = len(text)
    return joined[: max(np.int64(size) - 1, 0)], runs[:count], starts[: count + 1]


@subroutine()
def _next_runs(text: np.ndarray, at: Any, batch: np.ndarray) -> tuple[Any, int]:
    """Fill the batch with the start, length and key of runs. Runs of up to 7 bytes with equal keys are equal."""
    found, end = 0, uint64(len(text))
    while at < end and found < len(batch):
        start, code = at, uint64(0)
        while at < end and text[at] > 32:
            code = ((code << uint64(8)) | (code >> uint64(56))) ^ uint64(text[at])
            at += uint64(1)
        if at == start:
            at += uint64(1)
            if text[start] != 10:
                continue
            code = uint64(10)
        batch[found, 0], batch[found, 1] = start, at - start
        batch[found, 2] = (code | (uint64(at - start > 7) << uint64(63))) * uint64(0x9E3779B97F4A7C15)
        found += 1
        at += uint64(at < end and text[at] == 32)
    return at, found


@subroutine()
def _doubled(table: np.ndarray) -> np.ndarray:
    larger, mask = np.zeros((2 * len(table), 2), np.uint64), uint64(2 * len(table) - 1)
    for old in range(len(table)):
        if table[old, 0]:
            slot = (table[old, 0] >> uint64(32)) & mask
            while larger[slot, 0]:
                slot = (slot + uint64(1)) & mask
            larger[slot, 0], larger[slot, 1] = table[old, 0], table[old, 1]
    return larger
