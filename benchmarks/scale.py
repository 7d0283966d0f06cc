"""Time and memory at scale on one machine.

    python benchmarks/scale.py DATA WORK [build] [count] [vectors]

DATA holds wikipedia-text/*.xz and mirflickr/. The networks stay in WORK, as all.dsm and vectors.dsm.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from accuracy import builds

import graphdsm
from graphdsm import database
from graphdsm.building.sources.text import CHUNK_BYTES
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.counts import sentence_counts
from graphdsm.features.text.layers import vocabulary
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.loaders import read_corpus


def build(data: Path, work: Path) -> str:
    net = graphdsm.build(**builds(data)["all"])
    net.save(work / "all.dsm", force=True)
    return f"Default build of the text and pictures: {len(net.nodes):,} words"


def count(data: Path, work: Path, copies: float) -> str:
    """Repeated text has the same pairs, so memory that grew would be following the corpus."""
    files = builds(data)["text"]["text"]
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        chunks = read_corpus((files * 10)[: int(copies * len(files))], CHUNK_BYTES)
        corpus = Corpus.read(chunks, Tokenizer(), Path(scratch), keep_repeats=True)
        counts = sentence_counts(corpus, vocabulary(corpus, int(20 * max(copies, 1))))
    return f"Counting {corpus.counts.sum():,} tokens: {counts.shape[0]:,} words, {counts.nnz:,} pairs"


def vectors(data: Path, work: Path) -> str:
    matrix = np.random.default_rng(0).standard_normal((200_000, 300), np.float32)
    graphdsm.build(vectors={"v": ([f"w{i}" for i in range(len(matrix))], matrix)}).save(work / "vectors.dsm", True)
    return "Building from 200,000 x 300 vectors"


def serve(data: Path, work: Path) -> str:
    with (
        tempfile.TemporaryDirectory(dir=work) as home,
        patch("graphdsm.database.server.process.data_folder", lambda: Path(home)),
    ):
        try:
            served = database.start(work / "vectors.dsm")
            assert graphdsm.open(served.uri).neighbors("w7") == graphdsm.open(work / "vectors.dsm").neighbors("w7")
        finally:
            database.stop()
    return "Serving their 30M edges from Neo4j (memory is Python's)"


def timed(job: Callable[..., str], *args: Any) -> str:
    start = time.perf_counter()
    what = job(*args)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return f"{what}: {time.perf_counter() - start:.1f} s, {peak:.2f} GB"


JOBS: dict[str, list[tuple[Any, ...]]] = {
    "build": [(build,)],
    "count": [(count, 0.25), (count, 1), (count, 10)],
    "vectors": [(vectors,), (serve,)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for job, *args in (step for name in options.jobs for step in JOBS[name]):
            print(pool.submit(timed, job, options.data, options.work, *args).result(), flush=True)


if __name__ == "__main__":
    main()
