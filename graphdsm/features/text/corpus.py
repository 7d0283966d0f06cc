"""A corpus as word ids: tokenised once, a chunk at a time, and kept on disk for the passes that count."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numba import uint64

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm._runtime.simd import prefetch
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.errors import StorageError
from graphdsm.features.text.tokens import END, PAUSE, tokens

STOP = -1
"""The id that follows every sentence."""
_PAUSE = -2

LONGEST_SENTENCE = 200
"""Text with no punctuation is cut every so many words, or all its words would share a sentence."""


@dataclass(frozen=True)
class Tokenizer:
    """The tokeniser with a network's settings. Each of ``phrases`` is the words of a name such as "ice cream"."""

    lang: str = "en"
    lower: bool = True
    phrases: dict[tuple[str, ...], str] = field(default_factory=dict)

    def with_phrases(self, names: Sequence[str]) -> Tokenizer:
        """A tokeniser for which those of the names that have several words are one token."""
        split = tokens(pl.Series(names, dtype=pl.String), self.lang, self.lower).to_list()
        words = [tuple(token for token in found if token not in (END, PAUSE)) for found in split]
        return Tokenizer(self.lang, self.lower, {key: name for key, name in zip(words, names) if len(key) > 1})

    def lists(self, texts: Sequence[str]) -> list[list[str]]:
        """The words of each text."""
        if not texts:
            return []
        words, ids, lengths = self._ids(pl.Series(texts, dtype=pl.String) + END)
        ends = lengths.cumsum()
        self._join_phrases(words, ids)
        return [[words[id] for id in part.tolist() if id >= 0] for part in np.split(ids, ends[:-1])]

    def encode(self, chunk: bytes) -> tuple[list[str], np.ndarray]:
        """The distinct words of UTF-8 text, and the text as their indexes with ``STOP`` after each sentence.

        Only the distinct runs between white space go through the tokeniser: a twentieth of a large text.
        """
        joined, runs = _intern(np.frombuffer(chunk, np.uint8))
        distinct = pl.Series([joined.tobytes()]).cast(pl.String).str.split(" ").explode(empty_as_null=False)
        words, ids, lengths = self._ids(distinct)
        capital, small = (distinct.str.contains(rf"^\W*[{first}]").to_numpy() for first in (r"\p{Lu}", r"\p{Ll}\d"))
        text = _expand(runs, np.concatenate([[0], lengths.cumsum()]), ids, capital, small, (distinct == END).to_numpy())
        self._join_phrases(words, text)
        return words, _sentences(text, LONGEST_SENTENCE)

    def _ids(self, texts: pl.Series) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Distinct words, every text's tokens as indexes into them, and the number of tokens in each text."""
        lists = tokens(texts, self.lang, self.lower)
        flat = pl.Series([PAUSE, END]).append(lists.explode(empty_as_null=False))
        joined, ids = _intern(np.frombuffer(flat.str.join(" ").cast(pl.Binary).item(), np.uint8))
        return joined.tobytes().decode().split(" ")[2:], ids[2:] - 2, lists.list.len().to_numpy().astype(np.int64)

    def _join_phrases(self, words: list[str], ids: np.ndarray) -> None:
        """Replace each longest match by one new word, in place."""
        if not self.phrases:
            return
        index = {word: id for id, word in enumerate(words)}
        steps: dict[int, int] = {}
        names = [-1]
        for phrase, name in self.phrases.items():
            if all(word in index for word in phrase):
                state = 0
                for word in phrase:
                    state = steps.setdefault(state << 32 | index[word], len(names))
                    names += [-1] * (state == len(names))
                names[state] = len(words)
                words.append(name)
        keys = sorted(steps)
        _match(ids, np.array(keys, np.int64), np.array([steps[key] for key in keys], np.int64), np.array(names))


@dataclass(frozen=True)
class Corpus:
    words: list[str]
    counts: np.ndarray
    sentences: int
    files: list[Path]

    @classmethod
    def read(cls, chunks: Iterable[bytes], tokenizer: Tokenizer, scratch: Path, workers: Workers = LOCAL) -> Corpus:
        index: dict[str, int] = {}
        files: list[Path] = []
        counts, sentences = np.zeros(0, np.int64), 0
        with progress(None, "Reading text", unit=" words", unit_scale=True) as bar:
            for words, text in workers.map(tokenizer.encode, chunks):
                ids = np.array([index.setdefault(word, len(index)) for word in words] + [STOP], np.int32)
                counts = np.pad(counts, (0, len(index) - len(counts)))
                stops = _renumber(text, ids, counts)
                files.append(_spooled(text, scratch / str(len(files))))
                sentences += stops
                bar.update(len(text) - stops)
        return cls(list(index), counts, sentences, files)

    def batches(self, label: str, size: int = 8_000_000) -> Iterator[np.ndarray]:
        """The text as ids, in whole sentences of about ``size`` tokens together."""
        held: list[np.ndarray] = []
        for file in progress(self.files, label):
            held.append(np.fromfile(file, np.int32))
            if sum(map(len, held)) >= size or file == self.files[-1]:
                yield np.concatenate(held)
                held = []


def _spooled(text: np.ndarray, path: Path) -> Path:
    try:
        path.write_bytes(text.data)
    except OSError as error:
        raise StorageError(
            f"Cannot write to {path.parent}: {error.strerror}. A build needs room there for 4 bytes a word of text."
        ) from error
    return path


@compiled()
def _intern(text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct runs of bytes between ASCII white space, joined by spaces, and each run's index among them.

    A newline is a run of its own.
    """
    runs, joined = np.empty(len(text) + 1, np.int32), np.empty(2 * len(text) + 1, np.uint8)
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
            count += 1
    return joined[: max(np.int64(size) - 1, 0)], runs[:count]


@compiled()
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


@compiled()
def _doubled(table: np.ndarray) -> np.ndarray:
    larger, mask = np.zeros((2 * len(table), 2), np.uint64), uint64(2 * len(table) - 1)
    for old in range(len(table)):
        if table[old, 0]:
            slot = (table[old, 0] >> uint64(32)) & mask
            while larger[slot, 0]:
                slot = (slot + uint64(1)) & mask
            larger[slot, 0], larger[slot, 1] = table[old, 0], table[old, 1]
    return larger


@compiled()
def _expand(runs: np.ndarray, starts: np.ndarray, ids: np.ndarray, capital: Any, small: Any, newline: Any) -> Any:
    """The runs' tokens. A sentence that began with a capital goes on past a full stop if a small letter follows."""
    size = 0
    for run in runs:
        size += starts[run + 1] - starts[run]
    text, at, cased = np.empty(size, np.int32), 0, False
    for run in runs:
        if at == 0 or text[at - 1] == STOP:
            if cased and small[run]:
                text[at - 1] = _PAUSE
            else:
                cased = capital[run]
        cased &= not newline[run]
        for p in range(starts[run], starts[run + 1]):
            text[at] = ids[p]
            at += 1
    return text


@compiled()
def _match(text: np.ndarray, keys: np.ndarray, states: np.ndarray, names: np.ndarray) -> None:
    for start in range(len(text)):
        state, name, end = 0, -1, start
        for at in range(start, len(text)):
            key = state << 32 | text[at]
            step = np.searchsorted(keys, key)
            if step == len(keys) or keys[step] != key:
                break
            state = states[step]
            if names[state] >= 0:
                name, end = names[state], at
        if name >= 0:
            text[start], text[start + 1 : end + 1] = name, _PAUSE


@compiled()
def _sentences(text: np.ndarray, longest: int) -> np.ndarray:
    """Drop pauses and empty sentences, and end every sentence."""
    out, size, length = np.empty(len(text) + len(text) // longest + 1, np.int32), 0, 0
    for id in text:
        if id >= 0:
            out[size] = id
            size, length = size + 1, length + 1
        if length == longest or (id == STOP and length):
            out[size] = STOP
            size, length = size + 1, 0
    out[size] = STOP
    return out[: size + (length > 0)]


@compiled()
def _renumber(text: np.ndarray, ids: np.ndarray, counts: np.ndarray) -> int:
    stops = 0
    for at in range(len(text)):
        text[at] = ids[text[at]]
        if text[at] == STOP:
            stops += 1
        else:
            counts[text[at]] += 1
    return stops
