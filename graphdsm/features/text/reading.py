"""Share out the reading and tokenising of a corpus. Who reads a portion changes nothing in its chunks."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from graphdsm._runtime.workers import Workers
from graphdsm.features.text.tokenizer import Encoded, Tokenizer
from graphdsm.loaders import Chunk, Passages, Portion, ReadingLog

LARGEST_FOR_A_THREAD = 1 << 25
"""In bytes on disk. Threads gain more from sharing a larger portion's chunks."""
LARGEST_FOR_A_WORKER = 1 << 28
"""A worker holds all of a portion's text until it has read it."""


class _Read(NamedTuple):
    chunks: list[Chunk]
    encoded: list[Encoded]
    log: ReadingLog


def tokenised(
    corpus: Iterable[Chunk | Portion], tokenizer: Tokenizer, keep_text: bool, workers: Workers
) -> Iterator[tuple[Chunk, Encoded]]:
    """Each chunk in order, with its words. Workers read the portions that they see; others are read here and sent."""
    largest = LARGEST_FOR_A_THREAD if workers.client is None else LARGEST_FOR_A_WORKER
    waiting: deque[Chunk | Portion] = deque()

    def tasks() -> Iterator[Chunk | Portion]:
        for item in corpus:
            if isinstance(item, Portion) and item.size <= largest and workers.see(item.places):
                waiting.append(item)
                yield item
                continue
            for chunk in item.chunks() if isinstance(item, Portion) else [item]:
                waiting.append(chunk)
                yield chunk._replace(passages=Passages())

    for result in workers.map(partial(_tokenise, tokenizer, keep_text), tasks()):
        item = waiting.popleft()
        if isinstance(item, Portion):
            item.log = result.log
        yield from zip(result.chunks if isinstance(item, Portion) else [item], result.encoded)


def _tokenise(tokenizer: Tokenizer, keep_text: bool, item: Chunk | Portion) -> _Read:
    if isinstance(item, Chunk):
        return _Read([], [tokenizer.encode(item)], ReadingLog())
    portion = replace(item, log=ReadingLog())  # A task may be run twice.
    read = _Read([], [], portion.log)
    for chunk in portion.chunks():
        read.encoded.append(tokenizer.encode(chunk))
        read.chunks.append(Chunk(chunk.text if keep_text else b"", chunk.passages))
    return read
