"""`compare` on the State of the Union speeches, beside two gensim models aligned by Procrustes.

    python benchmarks/comparison.py DATA [--replace] [--no-peer]

For each seed, the speeches are dealt into random halves. Untouched, they should give no significant word. Then 20 of
the 2,300 commonest content words each take over another's uses in one half. They keep their own uses too, so a
rare word's hardly show in a frequent one. With --replace they lose their own in that half.
"""

from __future__ import annotations

import argparse
import json
import lzma
import re
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.linalg import orthogonal_procrustes

import graphdsm
from graphdsm.cli.common import show
from graphdsm.features.text.tokens import tokenize

WORDS, PLANTED, TOP = 2300, 20, 40


def sliced(texts: Sequence[str], halves: Sequence[str]) -> graphdsm.Network:
    return graphdsm.build(pl.DataFrame({"text": texts, "half": halves}), by="half")


def forms(net: graphdsm.Network, word: str) -> list[str]:
    return [word, *net.nodes.properties(int(net.nodes.find_words([word], "en")[0])).get("forms", [])]


def planted(net: graphdsm.Network, text: str, takers: dict[str, str]) -> str:
    """The text with each giver, in any of its forms, replaced by its taker."""
    taker = {form: word for giver, word in takers.items() for form in forms(net, giver)}
    return re.sub(r"\w+", lambda found: taker.get(found[0].lower(), found[0]), text)


def procrustes(sentences: Sequence[Sequence[list[str]]], words: Sequence[str]) -> list[str]:
    """The words by falling distance between two aligned skip-gram models (Hamilton, Leskovec and Jurafsky 2016)."""
    from gensim.models import Word2Vec

    first, second = (Word2Vec(own, sg=1, workers=2).wv for own in sentences)
    shared = [word for word in first.index_to_key if word in second]
    a, b = (np.array([model.get_vector(word, norm=True) for word in shared]) for model in (first, second))
    likeness = dict(zip(shared, (a @ orthogonal_procrustes(a, b)[0] * b).sum(axis=1)))
    return sorted((word for word in words if word in likeness), key=likeness.__getitem__)


def lemmatised(net: graphdsm.Network, texts: Sequence[str]) -> list[list[str]]:
    """The peer gets the same lemmas, and is not timed for them."""
    lemma = {form: word for word in net.nodes.names for form in forms(net, word)}
    sentences = [sentence for text in texts for sentence in re.split(r"(?<=[.!?])\s+", text)]
    return [[lemma.get(form, form) for form in sentence] for sentence in tokenize(sentences, "en")]


def trial(texts: Sequence[str], seed: int, replace: bool, peer: bool) -> dict[str, float]:
    random = np.random.default_rng(seed)
    halves = random.permutation(np.resize(["a", "b"], len(texts))).tolist()
    untouched = sliced(texts, halves)
    rows = untouched.compare("a", "b")
    common = sorted((x for x in rows if x.word.isalpha()), key=lambda x: (-x.frequency_a - x.frequency_b, x.word))
    words = [row.word for row in common[:WORDS]]
    givers, takers = random.choice(words, (2, PLANTED), replace=False).tolist()
    changes = dict(zip(givers, takers)) | {word: f"{word}x" for word in takers if replace}
    texts = [planted(untouched, x, changes) if half == "b" else x for x, half in zip(texts, halves)]
    scored = set(words) - set(givers)

    began = time.process_time()
    net = sliced(texts, halves)
    built = time.process_time()
    ranking = [row.word for row in net.compare("a", "b")]
    figures = {
        "significant by chance": np.mean([row.significant for row in rows]),
        "found": len(set([word for word in ranking if word in scored][:TOP]) & set(takers)),
        "found among all": len(set(ranking[:TOP]) & set(takers)),
        "build, CPU s": built - began,
        "compare, CPU s": time.process_time() - built,
    }
    if peer:
        sentences = [lemmatised(net, [x for x, own in zip(texts, halves) if own == half]) for half in "ab"]
        began = time.process_time()
        figures["gensim found"] = len(set(procrustes(sentences, sorted(scored))[:TOP]) & set(takers))
        figures["gensim, CPU s"] = time.process_time() - began
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--replace", action="store_true")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    with lzma.open(options.data / "state-of-the-union/speeches.jsonl.xz", "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    trials = [trial(texts, seed, options.replace, not options.no_peer) for seed in range(5)]
    means = {name: float(np.mean([figures[name] for figures in trials])) for name in trials[0]}
    show([*({"seed": seed} | figures for seed, figures in enumerate(trials)), {"seed": "mean"} | means])


if __name__ == "__main__":
    main()
