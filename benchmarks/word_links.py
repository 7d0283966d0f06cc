"""A judge for translations: word alignments of parallel sentences, and the commonest nouns of captions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from graphdsm.wordnet import default_folder

Sentences = Sequence[Sequence[str]]


def best_sources(sources: Sentences, targets: Sentences) -> set[tuple[int, int, int]]:
    """(sentence, source place, target place) for each target word, by IBM Model 1 with a prior for the diagonal."""
    pairs: dict[tuple[str, str], int] = {}
    cells = [
        (row, i, j, pairs.setdefault((a, b), len(pairs)), abs((i + 0.5) / len(source) - (j + 0.5) / len(target)))
        for row, (source, target) in enumerate(zip(sources, targets))
        for j, b in enumerate(target)
        for i, a in enumerate(source)
    ]
    table = np.array(cells)
    places, pair, prior = table[:, :3].astype(int), table[:, 3].astype(int), np.exp(-2 * table[:, 4])
    starts, token = np.flatnonzero(places[:, 1] == 0), np.cumsum(places[:, 1] == 0) - 1
    source_word = np.unique([a for a, _ in pairs], return_inverse=True)[1]
    chance = np.ones(len(pairs))
    for _ in range(8):
        weight = chance[pair] * prior
        counts = np.bincount(pair, weight / np.bincount(token, weight)[token])
        chance = counts / (np.bincount(source_word, counts)[source_word] + 1)
    weight = chance[pair] * prior
    return set(map(tuple, places[weight == np.maximum.reduceat(weight, starts)[token]].tolist()))


def word_links(sources: Sentences, targets: Sentences) -> dict[str, Counter[str]]:
    """How often each source word is linked to each target word, counting the links on which both directions agree."""
    backward = {(row, i, j) for row, j, i in best_sources(targets, sources)}
    links: dict[str, Counter[str]] = defaultdict(Counter)
    for row, i, j in sorted(best_sources(sources, targets) & backward):
        links[sources[row][i]][targets[row][j]] += 1
    return links


def commonest_nouns(captions: Sentences) -> list[str]:
    """The words that WordNet 3.0's sense counts say are mostly nouns, commonest first. Plurals count apart."""
    folder = default_folder()
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for key, _, _, count in map(str.split, (folder / "index.sense").read_text().splitlines()):
        lemma, _, sense = key.partition("%")
        uses[lemma][{"1": "noun", "2": "verb"}.get(sense[0], "other")] += int(count) + 0.1
    irregular = {
        kind: dict(line.split()[:2] for line in (folder / f"{kind}.exc").read_text().splitlines())
        for kind in ("noun", "verb")
    }
    endings = {"noun": {"s": [""], "es": [""], "ies": ["y"]}}
    endings["verb"] = endings["noun"] | {"ing": ["", "e"], "ed": ["", "e"]}

    def weight(word: str, kind: str) -> float:
        stems = {word[: -len(end)] + new for end, news in endings[kind].items() if word.endswith(end) for new in news}
        return sum(uses[stem][kind] for stem in stems | {word, irregular[kind].get(word, word)})

    counts = Counter(word for caption in captions for word in caption if word not in ENGLISH_STOP_WORDS)
    words = (word for word, _ in counts.most_common() if word.isalpha() and len(word) > 1)
    return [word for word in words if weight(word, "noun") > weight(word, "verb") + uses[word]["other"]]
