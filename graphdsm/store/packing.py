"""A packed file: another file's bytes in blocks, each compressed by itself, so that any part is quick to read.

It starts with the size of the content, and where each block ends. A block holds the first bytes of all its four-byte
numbers, then their second bytes and so on, which Zstandard shrinks far more than it would the numbers.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm.core.bundle import Pieces

SUFFIX = "packed"
SMALLEST = 4 << 20
"""A smaller file is never packed."""
WORTHWHILE = 0.6
"""Nor is one that would keep more than this share of its size, as vectors and weights would."""
BLOCK = 1 << 14
_AT_ONCE = 64
"""So many blocks stay in the processor's cache."""
_BLOCKS_A_TASK = 8 * _AT_ONCE

Read = Callable[[int, int], Any]
"""Gives a file's bytes from a start to a stop."""


def packed(pieces: Pieces) -> Pieces | None:
    """The packed form of an .npy file's header and data; None if it is better left as it is."""
    from zstandard import ZstdCompressor

    from graphdsm._runtime.workers import LOCAL

    header, data = (np.frombuffer(piece, np.uint8) for piece in pieces)
    if len(data) < SMALLEST:
        return None
    head = BLOCK - len(header)

    def frames(content: np.ndarray) -> list[bytes]:
        blocks = np.pad(content, (0, -len(content) % BLOCK)).reshape(-1, BLOCK // 4, 4)
        compressor = ZstdCompressor(1)
        return [compressor.compress(planes) for planes in np.ascontiguousarray(blocks.transpose(0, 2, 1))]

    starts = range(0, len(data), BLOCK)
    sample = [frames(data[start : start + BLOCK])[0] for start in starts[:: len(starts) // 16 + 1]]
    if sum(map(len, sample)) > WORTHWHILE * BLOCK * len(sample):
        return None
    blocks = frames(np.append(header, data[:head]))
    for some in LOCAL.map(frames, batches(data[head:], _AT_ONCE * BLOCK)):
        blocks += some
    ends = np.cumsum([8 * (len(blocks) + 1), *map(len, blocks)])[1:]
    return [np.append(len(header) + len(data), ends).astype("<i8").tobytes(), *blocks]


class PackedFile:
    """Reads any part of the content. A file that is not valid is a ``ValueError``."""

    def __init__(self, read: Read) -> None:
        self.size = int.from_bytes(read(0, 8), "little")
        first_block = 8 * (-(-self.size // BLOCK) + 1)
        self._edges = np.append(first_block, np.frombuffer(read(8, first_block), "<i8"))
        if 8 * len(self._edges) != first_block or (np.diff(self._edges) <= 0).any():
            raise ValueError("its list of blocks is broken")

    def read(self, read: Read, start: int, stop: int) -> np.ndarray:
        first, last = start // BLOCK, min(-(-stop // BLOCK), len(self._edges) - 1)
        numbers = np.empty((max(last - first, 0), BLOCK // 4), "<u4")
        self._unpack(read, first, numbers)
        return numbers.view(np.uint8).reshape(-1)[start - first * BLOCK : stop - first * BLOCK]

    def read_whole(self, read: Read) -> np.ndarray:
        """On all cores, so ``read`` must be safe for threads."""
        from graphdsm._runtime.workers import LOCAL

        numbers = np.empty((len(self._edges) - 1, BLOCK // 4), "<u4")

        def unpack(first: int) -> None:
            self._unpack(read, first, numbers[first : first + _BLOCKS_A_TASK])

        list(LOCAL.map(unpack, range(0, len(numbers), _BLOCKS_A_TASK)))
        return numbers.view(np.uint8).reshape(-1)[: self.size]

    def _unpack(self, read: Read, first: int, numbers: np.ndarray) -> None:
        """Fill ``numbers`` with the blocks from ``first`` on."""
        for done in range(0, len(numbers), _AT_ONCE):
            part = numbers[done : done + _AT_ONCE]
            frames = read(self._edges[first + done], self._edges[first + done + len(part)])
            *lower_bytes, highest_byte = _planes(frames, len(part))
            part[:] = highest_byte
            for plane in reversed(lower_bytes):
                part <<= 8
                part |= plane


def _planes(frames: bytes, blocks: int) -> Any:
    from zstandard import ZstdDecompressor, ZstdError

    try:
        content = ZstdDecompressor().stream_reader(frames, read_across_frames=True).read(blocks * BLOCK)
    except ZstdError as error:
        raise ValueError(str(error)) from error
    return np.frombuffer(content, np.uint8).reshape(blocks, 4, BLOCK // 4).transpose(1, 0, 2)
