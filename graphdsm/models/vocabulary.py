"""A language's words as the captioner numbers them, and how to write them out again."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

K = TypeVar("K")

END = 0
"""The token that starts and ends every caption."""
UNKNOWN = 1
FIRST_WORD = 2
LONGEST = 60
"""The most words of a caption that are read or written."""

_GAPS = {gap: gap for gap in ("", " ", "-", "'", "’", "、", "，")} | {",": ", ", "'s": "'s ", "’s": "’s "}


@dataclass(frozen=True)
class Vocabulary:
    """Words, with the capitals and punctuation that the tokeniser drops and a reader expects.

    They are learned from the captions, so "Hund", "T-Shirt", "l'herbe" and scripts without spaces need no rules.
    ``gaps`` maps two words, joined by a tab, to what usually stands between them, where that is not ``gap``.
    ``spellings`` has such keys too, where the next word changes the first one's form: "junge Frau" but "Junge".
    """

    words: list[str]
    spellings: dict[str, str]
    gaps: dict[str, str]
    gap: str
    capital: bool
    stop: str
    longest: int

    @classmethod
    def learn(cls, texts: Sequence[str], tokens: Sequence[Sequence[str]]) -> Vocabulary:
        """The vocabulary of some captions. A word must occur once in a small set, and five times in a large one."""
        counts = Counter(word for caption in tokens for word in caption)
        fewest = min(max(len(texts) // 1500, 1), 5)
        words = sorted(word for word, count in counts.items() if count >= fewest) or sorted(counts)
        known = set(words)
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        gaps: defaultdict[str, Counter[str]] = defaultdict(Counter)
        usual: defaultdict[str, Counter[str]] = defaultdict(Counter, gap=Counter(" "), stop=Counter([""]))
        for text, caption in zip(texts, tokens):
            text, end = unicodedata.normalize("NFC", text), 0
            for place, (start, stop) in enumerate(_spans(text.lower(), caption)):
                word, between = caption[place], text[end:start]
                gap = between.strip(" ") or between[:1]
                end = stop
                if place and word in known and text[start:stop].lower() == word:
                    for key in {word, "\t".join(caption[place : place + 2])}:
                        spellings[key][text[start:stop]] += 1
                    if gap in _GAPS and caption[place - 1] in known:
                        gaps[f"{caption[place - 1]}\t{word}"][_GAPS[gap]] += 1
                        usual["gap"][_GAPS[gap]] += 1
            last = text.rstrip()[-1]
            usual["stop"][last if unicodedata.category(last) == "Po" else ""] += 1
        forms, habits = _commonest(spellings), _commonest(usual)
        lengths = sorted(map(len, tokens))

        def expected_form(key: str) -> str:
            """A word is expected as it is; before a given next word, as it is usually written."""
            word, _, next_word = key.partition("\t")
            return forms[word] if next_word else word

        return cls(
            words=words,
            spellings={key: form for key, form in forms.items() if form != expected_form(key)},
            gaps={pair: between for pair, between in _commonest(gaps).items() if between != habits["gap"]},
            gap=habits["gap"],
            capital=2 * sum(text[:1].isupper() for text in texts) > len(texts),
            stop=habits["stop"],
            longest=min(lengths[len(lengths) * 999 // 1000], LONGEST),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "words": self.words,
            "spellings": self.spellings,
            "gaps": self.gaps,
            "gap": self.gap,
            "capital": self.capital,
            "stop": self.stop,
            "longest": self.longest,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Vocabulary:
        return cls(
            words=saved["words"],
            spellings=saved["spellings"],
            gaps=saved["gaps"],
            gap=saved["gap"],
            capital=saved["capital"],
            stop=saved["stop"],
            longest=saved["longest"],
        )

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, FIRST_WORD)}

    def encode(self, words: Sequence[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, tokens: Sequence[int]) -> list[str]:
        return [self.words[token - FIRST_WORD] for token in tokens]

    def write(self, words: Sequence[str]) -> str:
        """The words as a sentence."""
        gaps = ["", *(self.gaps.get(f"{left}\t{right}", self.gap) for left, right in pairwise(words))]
        pairs = pairwise([*words, ""])
        forms = (self.spellings.get(f"{word}\t{after}") or self.spellings.get(word, word) for word, after in pairs)
        text = "".join(gap + form for gap, form in zip(gaps, forms))
        return (text[:1].upper() + text[1:] if self.capital else text) + self.stop


def _spans(text: str, words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where each word stands in the text, up to the first that the tokeniser has changed."""
    end = 0
    for word in words:
        if (start := text.find(word, end)) < 0:
            return
        end = start + len(word)
        yield start, end


def _commonest(counters: Mapping[K, Counter[str]]) -> dict[K, str]:
    return {key: max(counter, key=counter.__getitem__) for key, counter in counters.items()}
