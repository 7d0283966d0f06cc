"""Hard-wrapped prose: telling it from a list of items, and putting its lines and broken words together again."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median_low

import numpy as np

from .. import limits
from .file import soft_break

_STOP = r"""[.!?।؟]["'”’»)\]_]*"""
_ENDS_IN_STOP = re.compile(_STOP + "$")
_SENTENCE_END = re.compile(_STOP + r"(?=\s|$)")
_INDENT = re.compile(rb"\n[ \t]+")
_HYPHENS = "-\u2010\xad¬⸗"
# It starts at the line's end and looks back, which is many times quicker to find than a hyphen of several kinds.
_BROKEN_WORD = re.compile(rf"\n(?:(?<=[^\W\d_][{_HYPHENS}]\n)|(?<=[^\W\d_][{_HYPHENS}] \n))[ \t]*([^\W\d_]+)")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_PUNCTUATION_TO_SPACE = bytes.maketrans(string.punctuation.replace("-", "").encode(), b" " * 31)
_EVIDENCE = 100_000
"""How many characters of a block are searched for a broken word, whole or in halves."""
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw"}
_COMPOUND_HEAD = re.compile(r"well|self|half|(twen|thir|for|fif|six|seven|eigh|nine)ty")


def wrap_width(sample: str, join_lines: bool | None) -> int:
    """The usual length in bytes of a full line, if lines are to be joined; else 0."""
    if join_lines is not None:
        return int(join_lines)
    rows = [row.strip() for row in sample.splitlines()]
    pairs = [(row, following) for row, following in pairwise(rows) if row and following]
    if len(pairs) < 2 or not _are_full([len(row) for row, _ in pairs]) or not _run_on(sample, rows, pairs):
        return 0
    return median_low(len(row.encode()) for row, _ in pairs)


def _are_full(lengths: list[int]) -> bool:
    """Whether most lines come close to a margin that a page might have."""
    lengths = sorted(lengths)
    usual, widest = lengths[len(lengths) // 2], lengths[(len(lengths) - 1) * 19 // 20]
    return 30 <= widest <= 140 and usual >= 0.8 * widest


def _run_on(sample: str, rows: list[str], pairs: list[tuple[str, str]]) -> bool:
    """Whether sentences pay no heed to line ends."""
    stops = len(_SENTENCE_END.findall(sample))
    going_on = [following for row, following in pairs if not _ENDS_IN_STOP.search(row[-8:])]
    at_line_ends = len(pairs) - len(going_on)
    if 2 * at_line_ends >= min(len(pairs), stops) or 20 * stops < len(pairs):
        return False
    # Items have full stops inside ("13 oz. pack") but none at the end, or they start with capitals and figures.
    if 50 * sum(bool(_ENDS_IN_STOP.search(row[-8:])) for row in rows) < stops and (stops > 8 or sample.islower()):
        return False
    like_items = sum(row[0].isupper() or row[0] in "0123456789-*•" for row in going_on)
    return 4 * like_items <= 3 * len(going_on)


def breaks_words(sample: str) -> bool:
    """Whether lines of text often end inside a word."""
    broken = sum(rest.islower() for rest in _BROKEN_WORD.findall(sample))
    return broken > 0 and 100 * broken >= sample.count("\n") and sample.count(" ") > sample.count("\n")


def unwrapped(source: Iterable[bytes], width: int) -> Iterator[bytes]:
    """Join each line that is at least half full to the next, unless that one is empty."""
    held = joined = b""
    for block in source:
        if not block:
            continue
        text = np.frombuffer(bytearray(held + _INDENT.sub(b"\n", block.lstrip(b" \t"))), np.uint8)
        ends = np.flatnonzero(text == ord("\n"))
        lengths = np.diff(ends, prepend=-1) - 1
        text[ends[:-1][(2 * lengths[:-1] >= width) & (lengths[1:] > 0)]] = ord(" ")
        last = len(text) - 1 - lengths[-1]
        held, joined = text[last:].tobytes(), joined + text[:last].tobytes()
        end = joined.rfind(b"\n") + 1
        if not end and len(joined) > limits.MB:
            end = soft_break(joined)
        if end:
            yield joined[:end].removesuffix(b"\n") + b"\n"
            joined = joined[end:]
    yield joined + held


def with_whole_words(source: Iterable[bytes]) -> Iterator[bytes]:
    """Mend the words that a line's end breaks, and join those lines."""
    held = b""
    for block in source:
        text, held = _mended(held + block), b""
        last = text.rfind(b"\n", 0, -1) + 1
        if len(text) - last < limits.MB and text[last:].decode().rstrip().endswith(tuple(_HYPHENS)):
            text, held = text[:last], text[last:]
        yield text
    yield held


def _mended(block: bytes) -> bytes:
    parts = _BROKEN_WORD.split(block.decode())
    if len(parts) == 1:
        return block
    words = set("".join(parts[::2])[:_EVIDENCE].lower().encode().translate(_PUNCTUATION_TO_SPACE).split())
    for place in range(1, len(parts), 2):
        before, rest = parts[place - 1].rstrip(), parts[place]
        head = found[0] if (found := _LAST_WORD.search(before[-40:-1])) else ""
        parts[place - 1] = before[:-1] + ("" if before.endswith("\xad") else _joint(head, rest, words))
    return "".join(parts).encode()


def _joint(head: str, rest: str, words: set[bytes]) -> str:
    """A hyphen stays in a compound, such as "well-known". The words nearby show which are compounds."""

    def occurs(word: str) -> bool:
        return word.lower().encode() in words

    if occurs(head + rest):
        return ""
    if rest in _CONJUNCTIONS:  # "pre- and post-war"
        return "- "
    is_compound = occurs(f"{head}-{rest}") or (occurs(head) and occurs(rest)) or _COMPOUND_HEAD.fullmatch(head)
    starts_anew = rest[0].isupper() and not head.isupper()
    return "-" if is_compound or starts_anew else ""
