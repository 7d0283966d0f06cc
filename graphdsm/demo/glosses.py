"""WordNet's glosses as the demo's corpus and lexicon."""

from __future__ import annotations

import re
from collections import Counter

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from graphdsm.wordnet import WordNet

_STOP_WORDS = ENGLISH_STOP_WORDS - {"bill", "fire", "interest", "name", "side", "system"}
_SHORT_OR_NUMERAL = re.compile("..?|[ivx]+")
_LEAST_COUNT = 10
_LEAST_COUNT_IF_IN_USE = 5


def sentences(wordnet: WordNet) -> list[str]:
    """A line for each meaning: its words, those of the meaning above it and its gloss, all in base forms."""
    lines = []
    for synset in wordnet.synsets.values():
        parents = [wordnet.synsets[parent].lemmas[0] for parent in synset.parents]
        text = " ".join([*synset.lemmas, *parents, synset.gloss]).lower()
        lines.append(" ".join(map(wordnet.base_form, re.findall("[a-z]+", text))))
    return lines


def lexicon(wordnet: WordNet, lines: list[str]) -> set[str]:
    """The content words that are common in the lines, or less so but seen in WordNet's tagged texts."""
    counts = Counter(word for line in lines for word in set(line.split()))
    lemmas = {lemma for synset in wordnet.synsets.values() for lemma in synset.lemmas}
    common = {word for word in lemmas if counts[word] >= _LEAST_COUNT}
    in_use = {word for word in +wordnet.uses if counts[word] >= _LEAST_COUNT_IF_IN_USE}
    return {word for word in (common | in_use) - _STOP_WORDS if not _SHORT_OR_NUMERAL.fullmatch(word)}
