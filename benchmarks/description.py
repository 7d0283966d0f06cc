"""Measure the multilingual word space, the captioner, verification and the nearest captions.

    python benchmarks/description.py DATA WORK [--only PART...] [--split val|test] [--langs LANG...] [--seed N]
        [--image-encoder MODEL]

DATA holds flickr8k/{images.zip,train,val,test.jsonl.gz}, multi30k/{train,test}.jsonl.gz and ratings/. The captioners
and the aligned network are kept in WORK and used again; delete one to time its training.
"""

from __future__ import annotations

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from sacrebleu import BLEU

import graphdsm
from graphdsm.cli.common import note, table
from graphdsm.features.text.documents import count_matrix
from graphdsm.features.text.tokens import tokenize
from graphdsm.loaders import Document, Pictures, read_documents, read_parallel
from graphdsm.models.base import unit
from graphdsm.store import folder as folders
from graphdsm.wordnet import WordNet, default_folder

LANGUAGES = ("en", "de", "fr", "cs", "es")


def plain(text: str) -> str:
    """Lower case without punctuation, by a rule that owes nothing to graphdsm's tokeniser."""
    return " ".join(re.findall(r"\w+", text.lower()))


def bleu(captions: Sequence[str], references: Sequence[Sequence[str]], order: int = 4) -> float:
    streams = list(zip_longest(*([plain(text) for text in texts] for texts in references)))
    return BLEU(tokenize="none", max_ngram_order=order).corpus_score(list(map(plain, captions)), streams).score


@cache
def english_nouns() -> Callable[[str], list[str]]:
    """Finds the base forms of the words that SemCor, by WordNet's counts, tags as nouns more often than not."""
    base_form, lead = WordNet().base_form, Counter[str]()
    for line in (default_folder() / "index.sense").read_text().splitlines():
        lemma, _, sense = line.partition("%")
        lead[lemma] += (int(line.split()[3]) + 1) * (1 if sense[0] == "1" else -1)
    return lambda text: [base for base in map(base_form, plain(text).split()) if len(base) > 2 and lead[base] > 0]


def stray_nouns(captions: Sequence[str], references: Sequence[Sequence[str]], lang: str) -> str | None:
    """The percentage of the captions' nouns that none of the picture's references has. German nouns have capitals."""
    strays = []
    for caption, texts in zip(captions, references):
        if lang == "en":
            strays += [noun not in english_nouns()(" ".join(texts)) for noun in english_nouns()(caption)]
        elif lang == "de":
            nouns = [word.lower() for word in re.findall(r"\w+", caption)[1:] if word[0].isupper()]
            strays += [noun not in plain(" ".join(texts)).split() for noun in nouns]
    return f"{100 * np.mean(strays):.1f}" if strays else None


class Benchmark:
    def __init__(self, data: Path, work: Path, split: str, langs: list[str], seed: int, encoder: str) -> None:
        self.data, self.work, self.split, self.langs, self.seed = data, work, split, langs, seed
        self.images, self.encoder = data / "flickr8k/images.zip", encoder

    def documents(self, split: str, langs: Sequence[str] = LANGUAGES) -> list[Document]:
        return [row for row in read_documents(self.data / f"flickr8k/{split}.jsonl.gz") if row.lang in langs]

    def words(self) -> list[dict[str, Any]]:
        """Find each English test sentence's translation among 1,000, by the sums of the words' vectors."""
        test = read_parallel(self.data / "multi30k/test.jsonl.gz")
        held_out = {plain(text) for row in test for text in row.values()}
        parallel = read_parallel(self.data / "multi30k/train.jsonl.gz")
        parallel = [row for row in parallel if held_out.isdisjoint(map(plain, row.values()))]
        documents = self.documents("train")
        leaking = {row.image for row in documents if plain(row.text) in held_out}
        documents = [row for row in documents if row.image not in leaking]
        note(f"Left out all captions of {len(leaking)} pictures that have a test sentence among theirs.")
        rows = []
        sources = {"parallel": (parallel, None), "documents": (None, documents), "both": (parallel, documents)}
        for name, source in sources.items():
            net = graphdsm.embed(*source, seed=self.seed)
            keys, vectors = net.vectors("multilingual")
            sums = {}
            for lang in LANGUAGES:
                texts = tokenize([row[lang] for row in test], lang)
                counts = count_matrix([[f"word:{lang}:{word}" for word in words] for words in texts], keys)
                sums[lang] = unit(counts @ vectors)
            row: dict[str, Any] = {"trained on": name, "words": len(keys)}
            for lang in LANGUAGES[1:]:
                found = (sums["en"] @ sums[lang].T).argmax(axis=1) == np.arange(len(test))
                row[f"en-{lang} %"] = f"{100 * found.mean():.1f}"
            rated = net.evaluate(self.data / "ratings/en-de-ws353.tsv", langs=("en", "de"))
            rows.append(row | {"en-de WS353": f"{rated.spearman:.2f} ({rated.covered} of {rated.pairs})"})
        return rows

    def captions(self) -> list[dict[str, Any]]:
        model = self.captioner("shared", LANGUAGES, self.data / "multi30k/train.jsonl.gz")
        rows = [self.scores("shared", model, lang, verify=verify) for lang in self.langs for verify in (False, True)]
        return [*rows, self.scores("shared", model, "en", verify=True, knowledge="wordnet")]

    def alone(self) -> list[dict[str, Any]]:
        models = {lang: self.captioner(f"{lang}-alone", [lang], None) for lang in ("fr", "cs")}
        return [self.scores("alone", models[lang], lang, verify=verify) for lang in models for verify in (False, True)]

    def nearest(self) -> list[dict[str, Any]]:
        if not folders.kind_of(net := self.work / "aligned"):
            graphdsm.align(self.documents("train"), self.images, image_encoder=self.encoder).save(net)
        return [self.scores("nearest", net, lang, verify=verify) for lang in LANGUAGES[:2] for verify in (False, True)]

    def captioner(self, name: str, langs: Sequence[str], parallel: Path | None) -> Path:
        model = self.work / f"{name}-{self.seed}"
        if not folders.kind_of(model) or "checkpoint" in folders.read_folder(model, "captioner")[0]:
            wall, cpu = time.perf_counter(), time.process_time()
            splits = self.documents("train", langs), self.documents("val", langs)
            graphdsm.train_captioner(model, *splits, self.images, parallel, self.encoder, report=note, seed=self.seed)
            print(f"Training {name}: {time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU\n")
        return model

    @cached_property
    def references(self) -> dict[str, dict[Path, list[str]]]:
        """For each language, the held-out pictures, as files, and their captions."""
        references: dict[str, dict[Path, list[str]]] = {lang: defaultdict(list) for lang in LANGUAGES}
        (self.work / "pictures").mkdir(parents=True, exist_ok=True)
        with Pictures(self.images) as pictures:
            for row in self.documents(self.split):
                if not (path := self.work / "pictures" / Path(row.image).name).exists():
                    path.write_bytes(pictures.read(str(pictures.find(row.image))))
                references[row.lang][path] = [*references[row.lang][path], row.text]
        return references

    def scores(self, name: str, source: Path, lang: str, **options: Any) -> dict[str, Any]:
        found = graphdsm.describe(source, list(self.references[lang]), lang, **options)
        captions, references = [row.text for row in found], list(self.references[lang].values())
        row = {"source": name, "lang": lang, "verified": options.get("knowledge", options["verify"])}
        row |= {f"BLEU-{order}": f"{bleu(captions, references, order):.1f}" for order in range(1, 5)}
        flagged = f"{100 * np.mean([bool(one.unsupported) for one in found]):.1f}" if options["verify"] else None
        return row | {"stray nouns %": stray_nouns(captions, references, lang), "flagged captions %": flagged}


def main() -> None:
    parts = ["words", "captions", "alone", "nearest"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--split", choices=["val", "test"], default="test", help="the flickr8k pictures to caption")
    parser.add_argument("--langs", nargs="+", choices=LANGUAGES, default=LANGUAGES, help="for the shared captioner")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--image-encoder", default="google/siglip-base-patch16-224", help="give each its own WORK")
    arguments = parser.parse_args()
    benchmark = Benchmark(
        arguments.data, arguments.work, arguments.split, arguments.langs, arguments.seed, arguments.image_encoder
    )
    for part in arguments.only:
        print(table(getattr(benchmark, part)()), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
