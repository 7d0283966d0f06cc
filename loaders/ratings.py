"""People's ratings of word pairs, as they are published."""

from __future__ import annotations

import math
import re
import warnings
from itertools import dropwhile
from typing import NamedTuple

from .errors import InputError
from .streams import PathLike
from .tables import Record, ends_in_total, number, read_table
from .word_tables import MISSING

_PAIRS = [(f"{stem}{a}", f"{stem}{b}") for stem in ("word", "w", "term", "item", "concept") for a, b in ("12", "ab")]
_PAIRS += [("cue", "target"), ("prime", "target"), ("source", "target")]
_SCORES = ["score", "simlex999", "humanmean", "mean", "average", "averagescore", "avg", "similarity", "sim"]
_SCORES += ["relatedness", "rating", "gold", "human"]
_MISSING = {*MISSING, "none", "?"}
_PART_OF_SPEECH = re.compile(r"(?<=.)[-_./#](n|v|j|a|r|nn|vb|jj|noun|verb|adj|adv)$", re.IGNORECASE)


class Rating(NamedTuple):
    """How alike people judged two words to be."""

    word1: str
    word2: str
    score: float


def read_ratings(path: PathLike) -> list[Rating]:
    """Read people's ratings of word pairs.

    Args:
        path: A table of two words and a score, with or without a header.

    Returns:
        The rated pairs, in order. Pairs with no score are left out, with a warning.

    Raises:
        InputError: The file cannot be read, or it is unclear which column holds the scores.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("ratings.csv").write_text("word1,word2,score\\nsun,moon,7.5\\n")
        >>> read_ratings("ratings.csv")
        [Rating(word1='sun', word2='moon', score=7.5)]
    """
    table = [row for row in read_table(path, _is_header) if not _is_comment(row)]
    named = bool(table and table[0].cells)
    if not named:
        table = _below_titles(table)
        table = [Record(row.path, row.place, {str(i): cell for i, cell in enumerate(row.loose)}, []) for row in table]
    if not table:
        raise InputError(f"{path} holds no rated pairs. Each row needs two words and a number.")
    first, second, score = _columns(table, named)
    ratings: list[Rating] = []
    unrated = []
    for row in table:
        row.check_width()
        word1, word2, cell = row.text(first), row.text(second), row.text(score)
        if not word2 and row is table[-1] and ends_in_total(word1, [*(x.score for x in ratings), number(cell) or 0]):
            break
        if not word1 or not word2:
            raise row.error("expected two words and a number. Mend or remove the row.")
        if cell.lower() in _MISSING:
            unrated.append(row.place)
        elif (value := number(cell)) is None or not math.isfinite(value):
            raise row.error(f"the score {cell[:40]!r} is not a number. Mend or remove the row.")
        else:
            ratings.append(Rating(word1, word2, value))
    if not ratings:
        raise InputError(f"{path} has no scores. Each row needs two words and a number.")
    if unrated:
        warnings.warn(
            f"{path}: left out {len(unrated):,} pairs with no score, the first at {unrated[0]}.", stacklevel=2
        )
    return _without_parts_of_speech(ratings)


def _is_header(names: list[str]) -> bool:
    if "word1" in names or "word2" in names or _pair(names):
        return not any(map(str.isdigit, names[:3]))
    return sum(map(bool, names)) > 2 and any(name in _SCORES for name in names) and not any(map(str.isdigit, names))


def _pair(names: list[str]) -> tuple[str, str] | None:
    return next((pair for pair in _PAIRS if set(pair) <= set(names)), None)


def _is_comment(row: Record) -> bool:
    first = str(next(iter(row.cells.values()), "")) if row.cells else "".join(row.loose[:1])
    return bool(re.match(r"#+(\s|$)", first))


def _below_titles(table: list[Record]) -> list[Record]:
    """Drop what stands above the first row with a score, sound or not, in the column where most rows have one."""
    middle = table[len(table) // 2 :]
    scored = (i for row in middle for i, cell in enumerate(row.loose) if i >= 2 and number(cell) is not None)
    if (column := next(scored, None)) is None:
        return table if any(sum(map(bool, row.loose)) > 2 for row in table) else []

    def is_title(row: Record) -> bool:
        if len(row.loose) <= column or not all(row.loose[1:column]):
            return True
        cell = row.loose[column]
        return number(cell) is None and cell.lower() not in _MISSING and not re.search(r"^#|\s\d+[.,]\d+$", cell)

    return list(dropwhile(is_title, table))


def _columns(table: list[Record], named: bool) -> tuple[str, str, str]:
    """The columns of the two words and of the score."""
    sample = table[:200]
    cells = {
        name: filled
        for name in table[0].cells
        if (filled := [str(r.cells[name]) for r in sample if r.cells.get(name) not in ("", None)])
    }
    numeric = [name for name, column in cells.items() if 2 * sum(number(c) is not None for c in column) > len(column)]
    textual = [name for name in cells if name not in numeric]
    if len(textual) > 2:  # One-letter codes, such as the kind of relation, may come first.
        textual = [name for name in textual if max(map(len, cells[name])) > 1] or textual
    pair = _pair(list(table[0].cells)) or ([] if table[0].column(["word1", "word2"]) else textual[:2])
    if len(pair) < 2:
        raise table[0].error("expected two words and a number. Name the columns word1, word2 and score.")
    if score := table[0].column(_SCORES):
        return pair[0], pair[1], score
    order = list(table[0].cells)
    numeric = [name for name in numeric if name not in pair]
    after = [name for name in numeric if order.index(name) > order.index(pair[1])]
    if not (candidates := after or numeric[::-1]):
        raise table[0].error("there is no column of scores. Name the columns word1, word2 and score.")
    if named and len(candidates) > 1:
        raise table[0].error(f'several columns hold numbers ({", ".join(candidates[:3])}). Name the right one "score".')
    return pair[0], pair[1], candidates[0]


def _without_parts_of_speech(ratings: list[Rating]) -> list[Rating]:
    """Turn sun-n into sun, if nearly every word has such a suffix: vitamin-a alone keeps its own."""
    tagged = sum(bool(_PART_OF_SPEECH.search(word)) for rating in ratings for word in rating[:2])
    if tagged < 0.9 * 2 * len(ratings):
        return ratings
    return [Rating(_PART_OF_SPEECH.sub("", a), _PART_OF_SPEECH.sub("", b), score) for a, b, score in ratings]
