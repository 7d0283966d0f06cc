"""Every figure of docs/retrieval.md.

    python benchmarks/retrieval.py DATA [PART...]   # all but timing by default; --help lists the parts
    python benchmarks/retrieval.py DATA timing      # on a quiet machine

DATA holds wiki-crossmodal/, flickr8k/, multi30k/, mirflickr/, wikipedia-text/ and ratings/.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from sklearn.model_selection import KFold
from word_links import commonest_nouns, word_links

import graphdsm
from graphdsm.cli.common import show
from graphdsm.evaluation.search import evaluate_search
from graphdsm.explorer.routes.search import search as search_route
from graphdsm.explorer.session import Session
from graphdsm.features.text.tokens import tokenize
from graphdsm.loaders import Pictures, read_documents, read_parallel, read_ratings, read_tags
from graphdsm.models.base import unit
from graphdsm.models.centroids import CentroidSpace
from graphdsm.models.kcca import KernelCCA
from graphdsm.models.ranking import random_measures, ranking_measures
from graphdsm.models.supervised import SupervisedSpace

DINO = "facebook/dinov2-small"
SIGLIP = "google/siglip-base-patch16-224"
MIRFLICKR_PICTURES = 3000


def wiki_splits(data):
    """Texts, pictures and classes of the official training and test sets."""
    folder = data / "wiki-crossmodal"
    features = loadmat(folder / "raw_features.mat")
    classes = [np.loadtxt(folder / f"{name}set_txt_img_cat.list", int, usecols=2) for name in ("train", "test")]
    return [(features[f"T_{part}"], features[f"I_{part}"], kinds) for part, kinds in zip(("tr", "te"), classes)]


def both_maps(texts, pictures, classes):
    by_picture, by_text = (
        ranking_measures(*sides, classes, classes)["map"] for sides in ((pictures, texts), (texts, pictures))
    )
    return {"picture query": by_picture, "text query": by_text, "mean": (by_picture + by_text) / 2}


def wiki_maps(train, test):
    centroids = CentroidSpace().fit(*train[:2])
    spaces = {
        "kcca": KernelCCA().fit(*train[:2]),
        "c2sur before its centroids": centroids.space_,
        "c2sur": centroids,
        "supervised": SupervisedSpace().fit(*train[:2], labels=train[2]),
    }
    chance = random_measures(test[2], test[2])["map"]
    maps = {"random": dict.fromkeys(("picture query", "text query", "mean"), chance)}
    return maps | {name: both_maps(*space.transform(*test[:2]), test[2]) for name, space in spaces.items()}


def wiki(data):
    """wiki-crossmodal, official split, MAP"""
    show({"method": name, **maps} for name, maps in wiki_maps(*wiki_splits(data)).items())


def folds(data):
    """wiki-crossmodal, 10-fold cross-validation over all pairs, mean MAP"""
    whole = [np.concatenate(parts) for parts in zip(*wiki_splits(data))]
    splits = KFold(10, shuffle=True, random_state=0).split(whole[0])
    runs = [wiki_maps(*([column[rows] for column in whole] for rows in split)) for split in splits]
    means = {name: [run[name]["mean"] for run in runs] for name in runs[0]}
    show({"method": name, "mean": np.mean(maps), "deviation": np.std(maps)} for name, maps in means.items())


def timing(data):
    """wiki-crossmodal, seconds to fit"""
    from cca_zoo.nonparametric import KCCA

    (texts, pictures, _), test = wiki_splits(data)
    settings = CentroidSpace().fit(texts, pictures).space_.settings_
    gamma, ridge = ([settings[f"{side}_{name}"] for side in ("text", "picture")] for name in ("gamma", "ridge"))

    def timed(model, *views):
        start = time.perf_counter()
        model.fit(*views)
        return time.perf_counter() - start

    peer = KCCA(10, kernel="rbf", gamma=[0.5 / rows.var(axis=0).sum() for rows in (texts, pictures)])
    slowest, axes = timed(peer, [texts, pictures]), peer.transform(list(test[:2]))
    best = max(both_maps(*(unit(view[:, :count]) for view in axes), test[2])["mean"] for count in range(2, 11))
    rows = [("cca-zoo KCCA, RBF, its best number of axes", slowest, best)]
    for name, model in (
        ("kernel CCA, settings given", KernelCCA(gamma=gamma, ridge=ridge, cv=0)),
        ("c2sur, with its cross-validation", CentroidSpace()),
    ):
        rows.append((name, timed(model, texts, pictures), both_maps(*model.transform(*test[:2]), test[2])["mean"]))
    show({"model": name, "seconds": took, "times faster": slowest / took, "MAP": score} for name, took, score in rows)


def flickr(data):
    """flickr8k test through align, search and translate, with DINOv2-small"""
    folder = data / "flickr8k"
    train, test = (read_documents(folder / f"{split}.jsonl.gz") for split in ("train", "test"))
    with tempfile.TemporaryDirectory() as scratch:
        graphdsm.align(train, folder / "images.zip", image_encoder=DINO).save(Path(scratch) / "net")
        net, new = graphdsm.open(Path(scratch) / "net"), unpacked(folder, {row.image for row in test}, scratch)
        show(row for lang in net.nodes.languages for row in recalls(net, test, lang, new))
        print()
        show(translations(net, train, read_parallel(data / "multi30k" / "train.jsonl.gz")))


def unpacked(folder, names, scratch):
    """A new folder with some of a data set's pictures."""
    (new := Path(scratch) / folder.name).mkdir()
    with Pictures(folder / "images.zip") as pictures:
        for name in names:
            (new / name).write_bytes(pictures.read(pictures.find(name)))
    return new


def first_captions(rows):
    first = {}
    for row in rows:
        first.setdefault((row.image, row.lang), row)
    return list(first.values())


def towers(data):
    """flickr8k test, each picture's first caption, through align and search, with SigLIP"""
    folder = data / "flickr8k"
    train, test = read_documents(folder / "train.jsonl.gz"), first_captions(read_documents(folder / "test.jsonl.gz"))
    with tempfile.TemporaryDirectory() as scratch:
        new = unpacked(folder, {row.image for row in test}, scratch)
        graphdsm.align(train, folder / "images.zip", image_encoder=SIGLIP).save(Path(scratch) / "net")
        nets = {"untrained": graphdsm.align(images=new, image_encoder=SIGLIP)}
        nets["aligned"] = net = graphdsm.open(Path(scratch) / "net")
        for lang in net.nodes.languages:
            show({"model": name} | row for name in nets for row in recalls(nets[name], test, lang, new))
        print()
        show(query_times(net, [row.text for row in test if row.lang == "en"][:21]))


def query_times(net, queries):
    """The first query, which loads the models, is left out."""
    session = Session(net)
    for where, ask in (("Python", net.search), ("explorer", lambda text: search_route(session, {"q": text}))):
        times = []
        for query in queries:
            start = time.perf_counter(), time.process_time()
            ask(query)
            times.append([time.perf_counter() - start[0], time.process_time() - start[1]])
        yield {"query in": where} | dict(zip(("median ms", "median CPU ms"), 1000 * np.median(times[1:], axis=0)))


def few(data):
    """flickr8k test, first captions, SigLIP aligned on the English and German captions of a few pictures"""
    folder = data / "flickr8k"
    train, test = (
        [row for row in read_documents(folder / f"{split}.jsonl.gz") if row.lang in ("en", "de")]
        for split in ("train", "test")
    )
    names = np.random.default_rng(0).permutation(sorted({row.image for row in train}))
    for count in (10, 50, 200, 1000):
        chosen = set(names[:count])
        some = [row for row in train if row.image in chosen]
        rows = evaluate_search(some, folder / "images.zip", first_captions(test), at=(1, 10), image_encoder=SIGLIP)
        show({"pictures": count} | row for row in rows if row["ranking"] != "random")


def untagged(data):
    """MEN, Spearman: the layer visual from mirflickr's tags and from SigLIP's, on the same pictures and pairs"""
    folder = data / "mirflickr"
    tags = read_tags(folder / "tags.tsv")
    with Pictures(folder / "images.zip") as pictures:
        names = np.random.default_rng(0).permutation(sorted(pictures.names))[:MIRFLICKR_PICTURES]
    names = [Path(name).name for name in names]
    text = sorted((data / "wikipedia-text").glob("*.xz"))
    words = graphdsm.build(text, lexicon=folder / "lexicon.txt", sentences=False)
    with tempfile.TemporaryDirectory() as scratch:
        images, nets = unpacked(folder, names, scratch), {}
        for source, given in (("tags", {name: tags[name] for name in names if name in tags}), ("no tags", None)):
            nets[source] = graphdsm.Network(words.store)
            nets[source].add(images=images, tags=given, image_encoder=SIGLIP)
    known = set.intersection(*(set(net.vectors("visual")[0]) for net in nets.values()))
    men = read_ratings(data / "ratings/en-men3000.tsv")
    for part, pairs in (("odd rows", men[::2]), ("even rows", men[1::2])):
        pairs = [pair for pair in pairs if {pair.word1, pair.word2} <= known]
        for source, net in nets.items():
            print(f"\n{source}: {len(net.vectors('visual')[0])} words; {len(pairs)} pairs of the {part}")
            show(net.study(pairs, ["visual"], [10], control=True).control)


def recalls(net, test, lang, new):
    captions = [row for row in test if row.lang == lang]
    names = sorted({row.image for row in captions})
    pictures = net.search_many([row.text for row in captions], lang=lang, among=new)
    documents = net.search_many(images=[new / name for name in names], to=lang, documents=captions)
    for direction, wanted, found in (
        ("caption to picture", [row.image for row in captions], [[hit.name for hit in hits] for hits in pictures]),
        ("picture to caption", names, [[hit.image for hit in hits] for hits in documents]),
    ):
        shares = {f"R@{k}": 100 * np.mean([own in hits[:k] for own, hits in zip(wanted, found)]) for k in (1, 5, 10)}
        yield {"lang": lang, "direction": direction, **shares}


def translations(net, train, parallel):
    """Judged by alignments of those multi30k sentences that are training captions in no language."""
    langs = ("en", "de", "fr")
    captions = {lang: tokenize([row.text for row in train if row.lang == lang], lang) for lang in langs}
    sentences = {lang: tokenize([row.get(lang, "") for row in parallel], lang) for lang in langs}
    seen = {tuple(words) for lang in langs for words in captions[lang]} | {()}
    unseen = [row for row in zip(*sentences.values()) if seen.isdisjoint(map(tuple, row))]
    nouns = commonest_nouns(captions["en"])[:300]
    for place, lang in enumerate(langs[1:], 1):
        links = word_links([row[0] for row in unseen], [row[place] for row in unseen])
        counts = [(links[noun], links[noun][net.translate(noun, lang, n=1)[0].word]) for noun in nouns]
        yield {
            "to": lang,
            "sentences": len(unseen),
            "a tenth of the links": 100 * np.mean([own >= max(all_.total() / 10, 1) for all_, own in counts]),
            "the commonest link": 100 * np.mean([own == max(all_.values(), default=1) for all_, own in counts]),
        }


def three_languages(data, **options):
    folder = data / "flickr8k"
    train, test = (
        [row for row in read_documents(folder / f"{split}.jsonl.gz") if row.lang in ("en", "de", "es")]
        for split in ("train", "test")
    )
    show(evaluate_search(train, folder / "images.zip", test, **options))


def paper(data):
    """flickr8k test, the paper's recipe: polylingual topics, SIFT histograms, C2SUR"""
    three_languages(data, preset="paper")


def sift(data):
    """flickr8k test, the defaults, with no pretrained model"""
    three_languages(data)


def memory(data):
    """Peak memory of `graphdsm align` on flickr8k's 30,000 English training captions"""
    folder = data / "flickr8k"
    rows = [row for row in read_documents(folder / "train.jsonl.gz") if row.lang == "en"]
    with tempfile.TemporaryDirectory() as scratch:
        documents = Path(scratch) / "documents.jsonl"
        documents.write_text("\n".join(json.dumps({"image": r.image, "lang": "en", "text": r.text}) for r in rows))
        for method in ("contrastive", "c2sur"):
            arguments = ["--documents", documents, "--images", folder / "images.zip", "--image-encoder", DINO]
            command = [sys.executable, "-m", "graphdsm", "align", Path(scratch) / method, "--method", method]
            _, status, usage = os.wait4(subprocess.Popen([*command, *arguments], stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0, "align failed"
            print(f"{method}: {usage.ru_maxrss / 2**20:.2f} GB, {usage.ru_utime + usage.ru_stime:.0f} CPU seconds")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (memory, wiki, folds, towers, few, untagged, flickr, paper, sift, timing)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    given = parser.parse_args()
    for name in given.parts or list(parts)[:-1]:
        print(f"\n## {parts[name].__doc__}\n", flush=True)
        parts[name](given.data)
