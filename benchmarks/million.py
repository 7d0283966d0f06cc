"""Build from a million clustered vectors, beside faiss's approximate indexes at 95% recall.

    python benchmarks/million.py WORK [--words N] [--indexes NAME...]

graphdsm's figure is the whole command: reading the file, all neighbours, and saving. faiss starts from unit vectors in
memory; its time is training and adding, plus that of 20,000 searches scaled to all words. Recall is against numpy.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np
from processes import measured

import graphdsm
from graphdsm.cli.common import show

N = 150
DIMENSIONS = 300
QUERIES = 20_000
CHECKED = 500
RECALL = 0.95
INDEXES = {"IVF": "IVF{},Flat", "IVF-PQ": "IVF{},PQ150x4fsr,RFlat", "HNSW": "HNSW32"}


def clustered(size: int) -> np.ndarray:
    """Unit vectors in overlapping clusters of unequal sizes, which lie near a subspace, as words' vectors do."""
    random, clusters = np.random.default_rng(0), size // 500
    centres, axes = random.normal(size=(clusters, 40)), random.normal(size=(40, DIMENSIONS)) / 40**0.5
    shares = np.arange(1, clusters + 1) ** -0.5
    vectors = np.empty((size, DIMENSIONS), np.float32)
    for part in np.array_split(vectors, size // 20_000 + 1):
        places = centres[random.choice(clusters, len(part), p=shares / shares.sum())]
        part[:] = (places + random.normal(size=places.shape)) @ axes + 0.5 * random.standard_normal(
            part.shape, np.float32
        )
        part /= np.linalg.norm(part, axis=1, keepdims=True)
    return vectors


def write_word2vec(vectors: np.ndarray, path: Path) -> None:
    with path.open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        file.writelines(b"w%d %b\n" % (row, vector.tobytes()) for row, vector in enumerate(vectors))


def true_neighbours(vectors: np.ndarray) -> list[set[int]]:
    """Those of the first rows, which are in no order."""
    found = []
    for first in range(0, CHECKED, 100):
        for row, scores in enumerate(vectors[first : first + 100] @ vectors.T, first):
            found.append(set(np.argpartition(-scores, N + 1)[: N + 1].tolist()) - {row})
    return found


def recall(lists: list[list[int]], truth: list[set[int]]) -> float:
    return sum(len(true.intersection(own)) for own, true in zip(lists, truth)) / (N * len(truth))


def ours(file: Path, truth: list[set[int]]) -> dict[str, object]:
    folder = file.with_suffix(".dsm")
    cost = measured(
        "-m", "graphdsm", "build", folder, "--vectors", f"v={file}", "--force", "--neighbor-search=approximate"
    )
    with graphdsm.open(folder) as net:
        lists = [[int(x.word[1:]) for x in net.neighbors(f"w{row}", n=N)] for row in range(CHECKED)]
        reported = net.manifest.report.get("neighbours", "exact")
    return {"index": "graphdsm", "setting": str(reported), "recall": recall(lists, truth), **cost}


def theirs(name: str, vectors: np.ndarray, truth: list[set[int]]) -> list[dict[str, object]]:
    """The least effort that reaches the recall, in steps of an eighth; for each depth of rescoring, if any."""
    import faiss

    start = time.process_time()
    index = faiss.index_factory(
        DIMENSIONS, INDEXES[name].format(int(2 * len(vectors) ** 0.5)), faiss.METRIC_INNER_PRODUCT
    )
    index.train(vectors[: int(100 * len(vectors) ** 0.5)])
    index.add(vectors)
    building = time.process_time() - start
    tried = []
    for refining in [f"k_factor_rf={k}," for k in (2, 3, 5)] if "RFlat" in INDEXES[name] else [""]:
        effort, found = 64 if name == "HNSW" else 1, 0.0
        while found < RECALL and effort < 4096:
            setting = f"{refining}{'efSearch' if name == 'HNSW' else 'nprobe'}={effort}"
            faiss.ParameterSpace().set_index_parameters(index, setting)
            found = recall(index.search(vectors[:CHECKED], N + 1)[1].tolist(), truth)
            effort += -(-effort // 8)
        start = time.process_time()
        index.search(vectors[:QUERIES], N + 1)
        searching = (time.process_time() - start) * len(vectors) / QUERIES
        tried.append(
            {"index": name, "setting": setting, "recall": found, "CPU s": building + searching, "building": building}
        )
    return tried


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--indexes", nargs="*", choices=["graphdsm", *INDEXES], default=["graphdsm", *INDEXES])
    options = parser.parse_args()
    vectors, file = clustered(options.words), options.work / "clustered.bin"
    truth = true_neighbours(vectors)
    options.work.mkdir(exist_ok=True)
    write_word2vec(vectors, file)
    for name in options.indexes:
        show([ours(file, truth)] if name == "graphdsm" else theirs(name, vectors, truth))


if __name__ == "__main__":
    main()
