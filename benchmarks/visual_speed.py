"""Time pictures to word vectors beside a loop over OpenCV's SIFT followed by MiniBatchKMeans.

    python benchmarks/visual_speed.py DATA

DATA holds mirflickr/{images.zip,tags.tsv,lexicon.txt} and ratings/en-men3000.tsv. Each method runs in a process of
its own, once on a few pictures to load its libraries and then, timed, on all. Its correlations with MEN show that it
did the job.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import resource
import sys
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy import sparse, stats
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize

from graphdsm.features.pictures import picture_encoder
from graphdsm.loaders import Pictures, read_ratings, read_tags, read_words

Method = Callable[[Path, list[str], sparse.csr_array], np.ndarray]
WARM_UP = 64


def peer(images: Path, names: list[str], links: sparse.csr_array) -> np.ndarray:
    sift, descriptors = cv2.SIFT.create(), []
    with zipfile.ZipFile(images) as archive:
        for name in names:
            grey = cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_GRAYSCALE)
            found = sift.detectAndCompute(grey, None)[1]
            descriptors.append(np.zeros((0, 128), np.float32) if found is None else found)
    words = MiniBatchKMeans(1000, random_state=0).fit_predict(np.concatenate(descriptors))
    owners = np.repeat(np.arange(len(names)), [len(found) for found in descriptors])
    return (links @ sparse.csr_array((np.ones(len(words)), (owners, words)), shape=(len(names), 1000))).toarray()


def ours(images: Path, names: list[str], links: sparse.csr_array, paper: bool) -> np.ndarray:
    encoder = picture_encoder("sift", paper=paper)
    with Pictures(images) as pictures:
        return links @ encoder.looks(encoder.fit_transform(pictures, names).vectors)


METHODS: dict[str, Method] = {
    "OpenCV and MiniBatchKMeans": peer,
    "graphdsm --preset paper": partial(ours, paper=True),
    "graphdsm": partial(ours, paper=False),
}


def measure(method: Method, data: Path, limit: int | None) -> dict[str, float]:
    folder = data / "mirflickr"
    tags = read_tags(folder / "tags.tsv")
    names = sorted(tags)[:limit]
    rows = {word: row for row, word in enumerate(read_words(folder / "lexicon.txt"))}
    tagged = [set(" ".join(tags[name]).split()) & rows.keys() for name in names]
    pairs = np.array([(rows[word], column) for column, words in enumerate(tagged) for word in words])
    links = sparse.csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), shape=(len(rows), len(names)))

    method(folder / "images.zip", names[:WARM_UP], links[:, :WARM_UP])
    start, cpu = time.perf_counter(), time.process_time()
    vectors = method(folder / "images.zip", names, links)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu

    unit = normalize(vectors)
    ratings = [r for r in read_ratings(data / "ratings" / "en-men3000.tsv") if r.word1 in rows and r.word2 in rows]
    scores = [unit[rows[r.word1]] @ unit[rows[r.word2]] for r in ratings], [r.score for r in ratings]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    correlations = {"pearson": float(stats.pearsonr(*scores)[0]), "spearman": float(stats.spearmanr(*scores)[0])}
    return {"seconds": seconds, "cpu_seconds": cpu, "peak_mb": peak, **correlations}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pictures", type=int, help="use only this many pictures")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    options = parser.parse_args()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        results = {
            name: pool.submit(measure, method, options.data, options.pictures).result()
            for name, method in METHODS.items()
        }
    baseline = next(iter(results.values()))["seconds"]
    if options.json:
        print(json.dumps({name: row | {"speedup": baseline / row["seconds"]} for name, row in results.items()}))
        return
    print("| Method | Seconds | CPU seconds | Speed-up | Peak MB | MEN Pearson | MEN Spearman |")
    print("|---|---|---|---|---|---|---|")
    for name, row in results.items():
        print(
            f"| {name} | {row['seconds']:.1f} | {row['cpu_seconds']:.1f} | {baseline / row['seconds']:.1f}x "
            f"| {row['peak_mb']:,.0f} | {row['pearson']:.3f} | {row['spearman']:.3f} |"
        )


if __name__ == "__main__":
    main()
