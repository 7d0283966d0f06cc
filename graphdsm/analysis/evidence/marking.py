"""Where words stand in a sentence as written, and which part of a long stretch of text is the sentence."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

Mark = tuple[int, int, int]
"""A word's first character, the one after its last, and which of the words it is."""

LONGEST_SHOWN = 600
_MARGIN = 120
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)
_ENDS = "。！？｡।॥؟۔።။។\u2028\u2029\x85"
_SENTENCE = re.compile(rf"[^{_ENDS}]+[{_ENDS}」』）”’]*")


class Marker:
    """Finds a word by its spellings, as the tokeniser would have read them."""

    def __init__(self, spellings: Iterable[str], any_case: bool) -> None:
        self._pattern = _pattern(tuple(spellings), any_case)

    def find(self, text: str) -> list[tuple[int, int]]:
        found = (match.span() for match in self._pattern.finditer(text))
        return [(start, stop) for start, stop in found if _is_boundary(text, start) and _is_boundary(text, stop)]


@lru_cache(1024)
def _pattern(spellings: tuple[str, ...], any_case: bool) -> re.Pattern[str]:
    written = {unicodedata.normalize(form, spelling) for spelling in spellings for form in ("NFC", "NFD")}
    longest_first = sorted(written, key=lambda spelling: (-len(spelling), spelling))
    choices = "|".join(r"\W*".join(map(re.escape, spelling.split())) for spelling in longest_first)
    return re.compile(choices.replace("'", "['’]"), re.IGNORECASE if any_case else 0)


def _is_boundary(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) < 2 or not all(map(_is_in_word, pair)) or bool(_UNSPACED.search(pair))


def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def marks(text: str, markers: Sequence[Marker]) -> list[Mark]:
    """Every place of the words, in order. Of two that overlap, the longer counts."""
    found = [(start, stop, which) for which, marker in enumerate(markers) for start, stop in marker.find(text)]
    kept: list[Mark] = []
    for mark in sorted(found, key=lambda mark: (mark[0], -mark[1])):
        if not kept or mark[0] >= kept[-1][1]:
            kept.append(mark)
    return kept


def trimmed(stretch: str, place: int, markers: Sequence[Marker]) -> tuple[str, list[Mark]]:
    """The sentence that is at about that place in a stretch and has the words, with their marks."""
    sentences = [match[0].strip() for match in _SENTENCE.finditer(stretch)]
    text = stretch
    if len(sentences) > 1:
        nearest_first = sorted(range(len(sentences)), key=lambda number: abs(number - place))
        fitting = (sentences[i] for i in nearest_first if all(marker.find(sentences[i]) for marker in markers))
        text = next(fitting, stretch)
    if len(text) > LONGEST_SHOWN:
        start, stop = closest(marks(text, markers))
        start, stop = max(start - _MARGIN, 0), stop + _MARGIN
        text = ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")
    return text, marks(text, markers)


def closest(found: Sequence[Mark]) -> tuple[int, int]:
    """The shortest span from one word to another; or the first word's, if there is no other."""
    spans = [(left[0], right[1]) for left, right in pairwise(found) if left[2] != right[2]]
    return min(spans, key=lambda span: span[1] - span[0], default=found[0][:2] if found else (0, 0))
