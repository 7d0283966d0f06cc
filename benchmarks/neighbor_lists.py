"""How good the default layer's top 10 are, beside gensim's skip-gram.

    python benchmarks/neighbor_lists.py DATA WORK [--peer] [wikipedia] [speeches] [novels]

DATA holds wikipedia-text/, state-of-the-union/, german-novels/, associations/ and ratings/. Networks and models are
made in WORK, unless they are there already. Every second cue and rated pair was held out when settings were chosen.
"""

from __future__ import annotations

import argparse
import json
import lzma
import tarfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import simplemma
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

import graphdsm
from graphdsm.cli.common import show
from graphdsm.features.text.function_words import function_words
from graphdsm.features.text.layers import default_min_count
from graphdsm.features.text.tokens import tokenize
from graphdsm.loaders import read_corpus, read_ratings
from graphdsm.wordnet import WordNet

RARE = 5


class Model(NamedTuple):
    knows: Callable[[str], bool]
    top: Callable[[str], list[tuple[str, int]]]
    """A word's ten nearest, with their frequencies."""
    score: Callable[[str, str], float]


def network(files: Sequence[Path], folder: Path, lang: str) -> Model:
    if not folder.exists():
        graphdsm.build(files, lang=lang).save(folder)
    net = graphdsm.open(folder)
    return Model(
        net.__contains__, lambda word: [(x.word, x.frequency or 0) for x in net.neighbors(word)], net.similarity
    )


def skip_gram(files: Sequence[Path], folder: Path, lang: str) -> Model:
    """300 dimensions and gensim's other defaults, on the same tokens, with the same minimum count."""
    from gensim.models import KeyedVectors, Word2Vec

    saved, text = folder.with_suffix(".gensim"), folder.with_suffix(".tokens")
    if not saved.exists():
        tokens = 0
        with text.open("w", encoding="utf-8") as file:
            for chunk in read_corpus(files):
                lines = tokenize(chunk.text.decode().splitlines(), lang)
                tokens += sum(map(len, lines))
                file.writelines(" ".join(line) + "\n" for line in lines)
        model = Word2Vec(corpus_file=str(text), sg=1, vector_size=300, min_count=default_min_count(tokens), workers=2)
        model.wv.save(str(saved))
    vectors = KeyedVectors.load(str(saved))

    def top(word: str) -> list[tuple[str, int]]:
        return [(other, vectors.get_vecattr(other, "count")) for other, _ in vectors.most_similar(word)]

    return Model(vectors.__contains__, top, vectors.similarity)


@cache
def lemma(word: str, lang: str = "en") -> str:
    return " ".join(simplemma.lemmatize(part, lang).lower() for part in word.split())


def fresh(cue: str, neighbors: Iterable[tuple[str, int]], lang: str = "en") -> set[str]:
    """The neighbours' lemmas. A repeat of the cue or of an earlier neighbour adds nothing."""
    return {lemma(word, lang) for word, _ in neighbors} - {lemma(cue, lang)}


def associates(data: Path) -> dict[str, set[str]]:
    responses = defaultdict(set)
    with lzma.open(data / "associations/usf.tsv.xz", "rt", encoding="utf-8") as file:
        for cue, response, *_ in (line.split("\t") for line in list(file)[1:]):
            responses[cue].add(lemma(response))
    return responses


def relatives(cues: Iterable[str]) -> dict[str, set[str]]:
    """Synonyms, hypernyms, hyponyms and sisters, in any sense."""
    synsets, children, senses = WordNet().synsets, defaultdict(list), defaultdict(list)
    parents = {key: synset.parents if key[0] in ("noun", "verb") else [] for key, synset in synsets.items()}
    words = {key: {word.lower().replace("_", " ") for word in synset.lemmas} for key, synset in synsets.items()}
    for key in synsets:
        for parent in parents[key]:
            children[parent].append(key)
        for word in words[key]:
            senses[word].append(key)
    found = {}
    for cue in cues:
        own = senses[cue] + senses[lemma(cue)]
        above = [parent for key in own for parent in parents[key]]
        below = [child for key in own + above for child in children[key]]
        found[cue] = {word for key in own + above + below for word in words[key]}
    return found


def list_figures(model: Model, cues: Sequence[str], answers: Mapping[str, Mapping[str, set[str]]]) -> dict[str, Any]:
    lists = {cue: model.top(cue.lower()) for cue in cues if model.knows(cue.lower())}
    new = {cue: fresh(cue, neighbors) for cue, neighbors in lists.items()}
    figures = {name: np.mean([len(new[cue] & right[cue]) / 10 for cue in new]) for name, right in answers.items()}
    return {"cues": len(lists), **figures, "repeats": np.mean([(len(lists[x]) - len(new[x])) / 10 for x in new])}


def rating_figures(model: Model, files: Iterable[Path], rows: slice = slice(None)) -> dict[str, float]:
    figures = {}
    for file in files:
        rated = [(a.lower(), b.lower(), score) for a, b, score in read_ratings(file)[rows]]
        rated = [(a, b, score) for a, b, score in rated if model.knows(a) and model.knows(b)]
        figures[file.stem] = spearmanr([model.score(a, b) for a, b, _ in rated], [x for _, _, x in rated]).statistic
    return figures


def halves_figures(halves: Sequence[Model], texts: Sequence[str], lang: str, cues: slice) -> dict[str, float]:
    """On the 600 commonest content words, every second of which is held out."""
    grammar = ENGLISH_STOP_WORDS | function_words(lang) if lang == "en" else function_words(lang)
    counts = Counter(lemma(word, lang) for words in tokenize(texts, lang) for word in words if word not in grammar)
    common = [x for x, _ in counts.most_common() if x.isalpha() and len(x) > 2 and x not in grammar][:600][cues]
    lists = {word: [half.top(word) for half in halves] for word in common if all(x.knows(word) for x in halves)}
    shown = [neighbor for both in lists.values() for neighbors in both for neighbor in neighbors]
    return {
        "shared": np.mean([len(fresh(cue, a, lang) & fresh(cue, b, lang)) for cue, (a, b) in lists.items()]),
        "rare": np.mean([frequency <= RARE for _, frequency in shown]),
        "function words": np.mean([word in grammar for word, _ in shown]),
        "repeats": np.mean([(len(x) - len(fresh(cue, x, lang))) / 10 for cue, both in lists.items() for x in both]),
    }


def written_halves(texts: Sequence[str], stem: Path) -> list[Path]:
    paths = [stem.with_name(f"{stem.name}-{half}.txt") for half in (0, 1)]
    for half, path in enumerate(paths):
        path.write_text("\n".join(texts[half::2]), encoding="utf-8")
    return paths


def speeches(data: Path) -> list[str]:
    with lzma.open(data / "state-of-the-union/speeches.jsonl.xz", "rt", encoding="utf-8") as file:
        return [speech["text"] for speech in map(json.loads, file) if int(speech["year"]) >= 1950]


def novels(data: Path) -> list[str]:
    with tarfile.open(data / "german-novels/novels.tar.xz") as archive:
        files = (archive.extractfile(member) for member in archive if member.isfile())
        return [file.read().decode() for file in files if file]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpora", nargs="*", default=["wikipedia", "speeches", "novels"])
    parser.add_argument("--peer", action="store_true", help="measure gensim's skip-gram instead")
    options = parser.parse_args()
    data, work, make = options.data, options.work, skip_gram if options.peer else network
    parts = {"tuning half": slice(0, None, 2), "held out": slice(1, None, 2), "all": slice(None)}
    if "wikipedia" in options.corpora:
        model = make(sorted(data.glob("wikipedia-text/*.xz")), work / "text.dsm", "en")
        responses = associates(data)
        answers = {"associates": responses, "relatives": relatives(responses)}
        ratings = [data / f"ratings/en-{name}.tsv" for name in ("men3000", "ws353", "simlex999")]
        show(
            {"Wikipedia": name}
            | list_figures(model, sorted(responses)[part], answers)
            | rating_figures(model, ratings, part)
            for name, part in parts.items()
        )
    for name, read, lang in (("speeches", speeches, "en"), ("novels", novels, "de")):
        if name in options.corpora:
            texts = read(data)
            paths = written_halves(texts, work / name)
            halves = [make([path], path.with_suffix(".dsm"), lang) for path in paths]
            show([{name: "held out"} | halves_figures(halves, texts, lang, parts["held out"])])
            if lang == "de":
                show([rating_figures(make(paths, work / "novels.dsm", lang), sorted(data.glob("ratings/de-*.tsv")))])


if __name__ == "__main__":
    main()
