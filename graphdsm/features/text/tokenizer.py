"""Text as word ids, a chunk at a time, with the place of each sentence in the text as written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphdsm._runtime.compiling import compiled
from graphdsm.core.spelling import Spelling, with_spaces
from graphdsm.features.text.interning import intern
from graphdsm.features.text.phrases import BREAK, STOP, Phrases
from graphdsm.features.text.tokens import END, LINK, PAUSE, is_literal, tokens
from graphdsm.loaders import Chunk

LONGEST_SENTENCE = 200
"""Text with no punctuation is cut every so many words, or all its words would share a sentence."""

ANNOTATION = "\t"
"""Joins the form, lemma and part of speech of a word of an annotated corpus."""


class Encoded(NamedTuple):
    words: list[str]
    """The distinct words."""
    capitals: np.ndarray
    """How often each is written with a capital first."""
    text: np.ndarray
    """Indexes into ``words``, with ``BREAK`` for punctuation and ``STOP`` after each sentence."""
    spans: np.ndarray
    """Each sentence's first byte in the chunk, and the byte after its last. Both lie at white space."""


@dataclass(frozen=True)
class Tokenizer:
    """The tokeniser with a network's settings.

    Each of ``phrases`` is the words of a name such as "ice cream". ``literals`` are listed words such as "c++".
    """

    lang: str = "en"
    spelling: Spelling = field(default_factory=Spelling)
    phrases: dict[tuple[str, ...], str] = field(default_factory=dict)
    literals: frozenset[str] = frozenset()

    def with_phrases(self, names: Sequence[str]) -> Tokenizer:
        """A tokeniser that also knows those of the names that have several words, or signs that matter."""
        literals = {word for name in names for word in name.split() if self.spelling.unify and is_literal(word)}
        known = replace(self, literals=self.literals | literals)
        phrases = {words: name for words, name in zip(known._words(names), names) if len(words) > 1}
        return replace(known, phrases=phrases | self.phrases)

    def as_in_text(self, names: Sequence[str]) -> list[str]:
        """What each entry of a word list is called when text has it: "l'" is "l", and "dr." is "dr"."""
        split = self.with_phrases(names)._words(names)
        return [words[0] if len(words) == 1 else name for words, name in zip(split, names)]

    def _words(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        split = self._tokens(pl.Series(names, dtype=pl.String)).to_list()
        return [tuple(token for token in found if token not in (END, PAUSE)) for found in split]

    def lists(self, texts: Sequence[str]) -> list[list[str]]:
        """The words of each text, with each phrase as one."""
        if not texts:
            return []
        words, ids, lengths = self._ids(pl.Series(texts, dtype=pl.String) + END)
        index = {word: id for id, word in enumerate(words)}
        found = {}
        for parts, name in self.phrases.items():
            if all(part in index for part in parts):
                found[tuple(index[part] for part in parts)] = len(words)
                words.append(name)
        Phrases(found).join(ids)
        return [[words[id] for id in part.tolist() if id >= 0] for part in np.split(ids, lengths.cumsum()[:-1])]

    def encode(self, chunk: Chunk) -> Encoded:
        """A chunk's single words. Phrases are joined later, when the whole corpus has shown which there are."""
        return self._encode_plain(chunk.text) if chunk.tokens is None else self._encode_annotated(chunk)

    def _encode_plain(self, chunk: bytes) -> Encoded:
        """Only the distinct runs between white space go through the tokeniser: a twentieth of a large text."""
        joined, runs, run_starts = intern(np.frombuffer(chunk, np.uint8))
        distinct = pl.Series([joined.tobytes()]).cast(pl.String).str.split(" ").explode(empty_as_null=False)
        words, ids, lengths = self._ids(distinct)
        capital, small = (distinct.str.contains(rf"^\W*[{first}]").to_numpy() for first in (r"\p{Lu}", r"\p{Ll}\d"))
        newline = (distinct == END).to_numpy()
        text, places, capitals = _expand(runs, np.append(0, lengths.cumsum()), ids, capital, small, newline, len(words))
        return Encoded(words, capitals, *_sentences(text, places, run_starts, LONGEST_SENTENCE))

    def _encode_annotated(self, chunk: Chunk) -> Encoded:
        assert chunk.tokens is not None
        rows = chunk.tokens.select(pl.concat_str(pl.col("form", "lemma", "pos").fill_null(""), separator=ANNOTATION))
        distinct = rows.to_series().unique(maintain_order=True)
        index: dict[str, int] = {}
        links = distinct.str.contains(f"^(?:{LINK})") & self.spelling.unify
        ids = [BREAK if link else self._annotated_id(row, index) for row, link in zip(distinct, links)]
        inverse = rows.to_series().replace_strict(distinct, range(len(distinct)), return_dtype=pl.Int32).to_numpy()
        text = np.array(ids, np.int32)[inverse]
        capital = distinct.str.contains(r"^\p{Lu}").to_numpy()[inverse]
        capitals = np.bincount(text[capital & (text >= 0)], minlength=len(index))
        lines = chunk.tokens["line"].to_numpy().astype(np.int32)
        ends = np.flatnonzero(np.diff(lines, append=-1)) + 1
        text, lines = np.insert(text, ends, STOP), np.insert(lines, ends, lines[ends - 1])
        line_starts = np.append(0, np.flatnonzero(np.frombuffer(chunk.text, np.uint8) == 10) + 1).astype(np.int32)
        return Encoded(list(index), capitals, *_sentences(text, lines, line_starts, LONGEST_SENTENCE))

    def _annotated_id(self, row: str, index: dict[str, int]) -> int:
        form, lemma, pos = row.rsplit(ANNOTATION, 2)
        if not any(map(str.isalnum, form)):
            return BREAK
        form, lemma = (self.spelling(" ".join(word.split()), self.lang) for word in (form, lemma))
        return index.setdefault(ANNOTATION.join([form, lemma, pos]) if lemma or pos else form, len(index))

    def _tokens(self, texts: pl.Series) -> pl.Series:
        return tokens(texts, self.lang, self.spelling, self.literals)

    def _ids(self, texts: pl.Series) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Distinct words, every text's tokens as indexes into them, and the number of tokens in each text."""
        lists = self._tokens(texts)
        # The two marks come first, so that they become BREAK and STOP.
        flat = pl.Series([PAUSE, END]).append(lists.explode(empty_as_null=False))
        joined, ids, _ = intern(np.frombuffer(flat.str.join(" ").cast(pl.Binary).item(), np.uint8))
        words = joined.tobytes().decode().split(" ")[2:]
        return (
            list(map(with_spaces, words)) if self.spelling.unify else words,
            ids[2:] - 2,
            lists.list.len().to_numpy().astype(np.int64),
        )


@compiled(steps=lambda runs, starts, ids, *_: 4 * len(runs) + len(ids))
def _expand(
    runs: np.ndarray, starts: np.ndarray, ids: np.ndarray, capital: Any, small: Any, newline: Any, words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The runs' tokens, the place of each token's run, and how often each word starts a run with a capital.

    A sentence that began with a capital goes on past a full stop if a small letter follows.
    """
    size = 0
    for run in runs:
        size += starts[run + 1] - starts[run]
    text, places, capitals = np.empty(size, np.int32), np.empty(size, np.int32), np.zeros(words, np.int64)
    at, cased = 0, False
    for place, run in enumerate(runs):
        if at == 0 or text[at - 1] == STOP:
            if cased and small[run]:
                text[at - 1] = BREAK
            else:
                cased = capital[run]
        cased &= not newline[run]
        uncounted = capital[run]
        for p in range(starts[run], starts[run + 1]):
            text[at], places[at] = ids[p], place
            if uncounted and ids[p] >= 0:
                capitals[ids[p]] += 1
                uncounted = False
            at += 1
    return text, places, capitals


@compiled(steps=lambda text, *_: 4 * len(text))
def _sentences(text: np.ndarray, places: np.ndarray, starts: np.ndarray, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """The text with no empty sentence and every sentence ended, and their spans.

    Token i comes from the bytes between ``starts[places[i]]`` and the next of ``starts``.
    """
    out = np.empty(len(text) + len(text) // longest + 1, np.int32)
    spans = np.empty((len(text) // 2 + 2, 2), np.int32)
    size = count = length = 0
    for at, id in enumerate(text):
        if id >= 0 and not length:
            spans[count, 0] = starts[places[at]]
        if id >= 0 or (id == BREAK and length):
            out[size] = id
            size, length = size + 1, length + (id >= 0)
        if length and (length == longest or id == STOP or at == len(text) - 1):
            out[size], spans[count, 1] = STOP, starts[places[at] + 1]
            size, count, length = size + 1, count + 1, 0
    return out[:size], spans[:count].copy()
