"""A corpus as word ids: tokenised once, a chunk at a time, and kept on disk for the passes that count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.errors import StorageError
from graphdsm.features.text.boilerplate import SeenSentences
from graphdsm.features.text.lookup import looked_up
from graphdsm.features.text.phrases import BREAK, STOP
from graphdsm.features.text.reading import tokenised
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.loaders import Chunk, Passages, Portion

BATCH_TOKENS = 8_000_000
Batch = list[Path] | np.ndarray
"""Whole sentences as ids, or the files that hold them."""


def joined(batch: Batch) -> np.ndarray:
    if isinstance(batch, np.ndarray):
        return batch
    texts = [np.fromfile(file, np.int32) for file in batch]
    return texts[0] if len(texts) == 1 else np.concatenate(texts)


@dataclass(frozen=True)
class Part:
    """One chunk of a corpus, in temporary files."""

    stem: Path
    passages: Passages

    @property
    def ids_file(self) -> Path:
        return self.stem.with_suffix(".ids").absolute()

    def ids(self) -> np.ndarray:
        """The text, with ``STOP`` after each sentence."""
        return joined([self.ids_file])

    def spans(self) -> np.ndarray:
        """Each sentence's first byte in ``written``, and the byte after its last."""
        return np.fromfile(self.stem.with_suffix(".spans"), np.int32).reshape(-1, 2)

    def written(self) -> bytes:
        """The text as written, if the corpus was read with ``keep_text``."""
        return self.stem.with_suffix(".text").read_bytes()

    def sentence_passages(self) -> np.ndarray:
        """For each sentence, the index among ``passages`` of its document."""
        return np.searchsorted(self.passages.starts, self.spans()[:, 0], side="right") - 1

    def spool(self, suffix: str, content: Any) -> None:
        try:
            self.stem.with_suffix(suffix).write_bytes(content)
        except OSError as error:
            raise StorageError(
                f"Cannot write to {self.stem.parent}: {error.strerror}. A build needs room there for twice the text."
            ) from error


@dataclass(frozen=True)
class Corpus:
    """As read, its ids are of single words as they are spelled, with a ``BREAK`` for punctuation."""

    words: list[str]
    counts: np.ndarray
    capitals: np.ndarray
    """How often each word was written with a capital first."""
    sentences: int
    repeats: int
    """How many sentences were left out because they had occurred before."""
    parts: list[Part]

    @classmethod
    def read(
        cls,
        chunks: Iterable[Chunk | Portion],
        tokenizer: Tokenizer,
        scratch: Path,
        workers: Workers = LOCAL,
        *,
        keep_repeats: bool = False,
        keep_text: bool = False,
    ) -> Corpus:
        parts: list[Part] = []
        index: dict[str, int] = {}
        counts, capitals = np.zeros((2, 0), np.int64)
        seen, sentences = SeenSentences(), 0
        with progress(None, "Reading text", unit=" words", unit_scale=True) as bar:
            for chunk, (words, own_capitals, text, spans) in tokenised(chunks, tokenizer, keep_text, workers):
                ids = np.array([index.setdefault(word, len(index)) for word in words], np.int32)
                text = renumbered(text, ids)
                if not keep_repeats:
                    text, new = seen.without_repeats(text)
                    spans = spans[new]
                counts, capitals = (np.pad(totals, (0, len(index) - len(totals))) for totals in (counts, capitals))
                capitals[ids] += own_capitals
                bar.update(_count(text, counts))
                sentences += len(spans)
                parts.append(Part(scratch / str(len(parts)), chunk.passages))
                for suffix, content in ((".text", chunk.text if keep_text else b""), (".ids", text), (".spans", spans)):
                    parts[-1].spool(suffix, content)
        return cls(list(index), counts, capitals, sentences, seen.repeats, parts)

    def rewritten(self, words: list[str], rewrite: Callable[[np.ndarray], np.ndarray]) -> Corpus:
        """The same sentences in other words, with no breaks. It takes over this corpus's files."""

        def rewrite_part(part: Part) -> np.ndarray:
            text, counts = rewrite(part.ids()), np.zeros(len(words), np.int64)
            _count(text, counts)
            part.spool(".ids", text[text != BREAK])
            return counts

        counts = sum(LOCAL.map(rewrite_part, self.parts), np.zeros(len(words), np.int64))
        return replace(self, words=words, counts=counts, capitals=np.zeros_like(counts))

    def batches(self, label: str) -> Iterator[np.ndarray]:
        """The text as ids, in whole sentences of about ``BATCH_TOKENS`` together."""
        return map(joined, self.batches_for(LOCAL, label))

    def batches_for(self, workers: Workers, label: str) -> Iterator[Batch]:
        """The same batches, as files wherever the workers see those."""
        files: list[Path] = []
        size = 0
        for part in progress(self.parts, label):
            files.append(part.ids_file)
            size += part.ids_file.stat().st_size
            if size >= 4 * BATCH_TOKENS or part is self.parts[-1]:
                yield files if workers.see(files) else joined(files)
                files, size = [], 0


def renumbered(text: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The text with ``ids[word]`` for each word, and the same breaks and stops."""
    return looked_up(np.append(ids, [BREAK, STOP]).astype(np.int32), text)


@compiled(steps=lambda text, _: len(text))
def _count(text: np.ndarray, counts: np.ndarray) -> int:
    """Add each word's occurrences to its count, and give their total."""
    total = 0
    for word in text:
        if word >= 0:
            counts[word] += 1
            total += 1
    return total
