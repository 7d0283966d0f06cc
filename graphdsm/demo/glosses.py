"""WordNet's glosses as the demo's corpus and lexicon."""

from __future__ import annotations

import re
from collections import Counter

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from graphdsm.wordnet import WordNet

_FORMULAS = {
    "basic",
    "bearing",
    "chiefly",
    "especially",
    "genus",
    "primarily",
    "type",
    "typically",
    "usually",
    "variety",
}
"""The words in which definitions are phrased would be neighbours of every plant, animal and coin."""
_STOP_WORDS = (ENGLISH_STOP_WORDS | _FORMULAS) - {"bill", "fire", "interest", "name", "side", "system"}
_WORD = re.compile("[a-z]+")
_SHORT_OR_NUMERAL = re.compile("..?|[ivx]+")
_LEAST_COUNT = 10
_LEAST_COUNT_IF_IN_USE = 5


def sentences(wordnet: WordNet) -> list[str]:
    """A line for each meaning: its words, in brackets those of the meanings above it, and its gloss."""
    lines = []
    for synset in wordnet.synsets.values():
        parents = ", ".join(wordnet.synsets[parent].lemmas[0] for parent in synset.parents)
        entry = ", ".join(synset.lemmas) + (f" ({parents})" if parents else "")
        lines.append(f"{entry.replace('_', ' ')}: {synset.gloss.strip()}")
    return lines


def lexicon(wordnet: WordNet, lines: list[str]) -> set[str]:
    """The content words that are common in the lines, or less so but seen in WordNet's tagged texts."""
    counts = Counter(word for line in lines for word in set(map(wordnet.base_form, _WORD.findall(line.lower()))))
    lemmas = {lemma for synset in wordnet.synsets.values() for lemma in synset.lemmas}
    common = {word for word in lemmas if counts[word] >= _LEAST_COUNT}
    in_use = {word for word in +wordnet.uses if counts[word] >= _LEAST_COUNT_IF_IN_USE}
    return {word for word in (common | in_use) - _STOP_WORDS if not _SHORT_OR_NUMERAL.fullmatch(word)}
