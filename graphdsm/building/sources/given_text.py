"""What ``text=`` may be in Python: files, sentences, lists of tokens, or a frame."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from graphdsm.core.rows import is_frame, records_of
from graphdsm.errors import InputError
from graphdsm.loaders import Chunk, Passages, without_markup

_FILE_NAME = re.compile(r"[^\s]*[/\\][^\s]*|[^\n]*\w\.[A-Za-z]\w{0,7}")
_ITEMS_A_CHUNK = 100_000
_SAMPLE = 100


@dataclass(frozen=True)
class TextInMemory:
    """Each item is a document: a string, or a sentence as a list of tokens, which are taken as they are."""

    items: Iterable[Any]

    def chunks(self) -> Iterator[Chunk]:
        items, first = iter(self.items), 0
        while batch := list(islice(items, _ITEMS_A_CHUNK)):
            yield _chunk(batch, first)
            first += len(batch)


def as_text(given: Any) -> Any:
    """A list of ``Path``, a frame or a ``TextInMemory``; None if there is nothing."""
    if given is None or is_frame(given):
        return given
    if isinstance(given, str | os.PathLike):
        return [Path(given)]
    items = iter(given)
    sample = list(islice(items, _SAMPLE))
    if all(map(_names_a_file, sample)):
        return [Path(item) for item in chain(sample, items)] or None
    if any(isinstance(item, os.PathLike) for item in sample) or _are_files(sample):
        return [Path(item) for item in chain(sample, items)]
    return TextInMemory(chain(sample, items))


def _names_a_file(item: Any) -> bool:
    return isinstance(item, os.PathLike) or (isinstance(item, str) and bool(_FILE_NAME.fullmatch(item)))


def _are_files(items: Sequence[Any]) -> bool:
    """One mistyped name among files is a missing file, and does not make them all sentences."""
    existing = sum(isinstance(item, str) and os.path.exists(item) for item in items)  # noqa: PTH110
    return 2 * existing >= len(items)


def frame_as_file(frame: Any, folder: Path) -> Path:
    """A frame is read as any table is."""
    path = folder / "frame.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, default=str) + "\n" for record in records_of(frame))
    return path


def _chunk(items: list[Any], first: int) -> Chunk:
    tokens = None
    if all(item is None or isinstance(item, str | float) for item in items):
        # A frame's column has None or NaN where a text is missing.
        lines = [item if isinstance(item, str) else "" for item in items]
    else:
        sentences = [_tokens(item) for item in items]
        lines = [" ".join(sentence).replace("\n", " ") for sentence in sentences]
        table = pl.DataFrame({"form": sentences}, {"form": pl.List(pl.String)}).with_row_index("line")
        absent = pl.lit(None, pl.String)
        tokens = table.explode("form", empty_as_null=False).with_columns(lemma=absent, pos=absent)
    encoded = [line.encode(errors="replace") + b"\n" for line in lines]
    encoded = list(map(without_markup, encoded)) if tokens is None else encoded
    lengths = pl.Series([len(line) for line in encoded])
    numbers = list(range(first, first + len(items)))
    starts, names = (lengths.cum_sum() - lengths).to_list(), [str(number + 1) for number in numbers]
    return Chunk(b"".join(encoded), Passages(starts, numbers, ["text"] * len(items), names), tokens)


def _tokens(item: Any) -> list[str]:
    if isinstance(item, Iterable) and not isinstance(item, str | bytes | dict):
        tokens = list(item)
        if all(isinstance(token, str) for token in tokens):
            return tokens
    raise InputError(f"Give text as files, as strings, or as lists of tokens, and not a mix. One item is {item!r:.60}.")
