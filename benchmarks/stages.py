"""The stages that speed.py times, each beside its peers.

A contender takes the inputs, does its untimed set-up, and returns the work to time and a function that reduces the
work's result to an answer that can be compared.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import graphdsm
from graphdsm._runtime.workers import CORES
from graphdsm.loaders import read_corpus, read_ratings

N = 150
Job = tuple[Callable[[], Any], Callable[[Any], Any]]


@dataclass(frozen=True)
class Inputs:
    """Made once in ``work``. The small ones warm up libraries and compilers."""

    data: Path
    work: Path
    small: bool = False

    def path(self, name: str) -> Path:
        return self.work / f"{'small' if self.small else 'full'}-{name}"

    def make(self) -> None:
        import scipy.sparse
        from gensim.models import KeyedVectors

        from graphdsm.features.text.counts import window_counts
        from graphdsm.features.text.layers import vocabulary

        with self.path("text.txt").open("wb") as file:
            for chunk in read_corpus(sorted((self.data / "wikipedia-text").glob("*.xz"))):
                file.write(chunk.text)
                if self.small:
                    break
        corpus = read(self)
        words, every = vocabulary(corpus, 1)[:20_000], vocabulary(corpus, 1)
        scipy.sparse.save_npz(self.path("context.npz"), window_counts(corpus, words, every, np.ones(1)).sign(), False)
        size, random = 7000 if self.small else 50_000, np.random.default_rng(1)
        vectors = random.standard_normal((size, 300)) + random.standard_normal((size // 100, 300)).repeat(100, axis=0)
        names = [f"w{i:06}" for i in range(size)]
        graphdsm.build(vectors={"v": (names, random.permutation(vectors))}).save(self.path("net"), force=True)
        keyed = KeyedVectors(300)
        keyed.add_vectors(*graphdsm.open(self.path("net")).vectors())
        keyed.save(str(self.path("gensim")), separately=["vectors"])


def read(inputs: Inputs) -> Any:
    """The text in word forms, as the peers have it."""
    from graphdsm.building.sources.text import CHUNK_BYTES
    from graphdsm.features.text.corpus import Corpus
    from graphdsm.features.text.tokenizer import Tokenizer

    chunks, scratch = read_corpus(inputs.path("text.txt"), CHUNK_BYTES), Path(tempfile.mkdtemp(dir=inputs.work))
    corpus = Corpus.read(chunks, Tokenizer(), scratch, keep_repeats=True)
    return corpus.rewritten(corpus.words, lambda text: text)


def weight_sums(edges: Any) -> np.ndarray:
    return np.bincount(edges.source, edges.weight)


def dense_faiss(inputs: Inputs) -> Job:
    import faiss

    vectors = graphdsm.open(inputs.path("net")).vectors()[1]

    def work() -> Any:
        index = faiss.IndexFlatIP(vectors.shape[1])
        index.add(vectors)
        return index.search(vectors, N + 1)

    return work, lambda found: found[0][:, 1:].sum(axis=1)


def dense_ours(inputs: Inputs) -> Job:
    from graphdsm.neighbors.search import top_n
    from graphdsm.spaces import Cosine

    vectors = graphdsm.open(inputs.path("net")).vectors()[1]
    return lambda: top_n(Cosine(np.arange(len(vectors)), vectors), N), weight_sums


def context_matrix(inputs: Inputs) -> Any:
    import scipy.sparse

    matrix = scipy.sparse.load_npz(inputs.path("context.npz"))
    return matrix[np.diff(matrix.indptr) > 0][: 1000 if inputs.small else None]


def sparse_topn(inputs: Inputs) -> Job:
    from scipy.sparse import csr_matrix
    from sklearn.preprocessing import normalize
    from sparse_dot_topn import sp_matmul_topn

    units = csr_matrix(normalize(context_matrix(inputs)))
    return lambda: sp_matmul_topn(units, units.T.tocsr(), N + 1, n_threads=CORES), lambda found: found.sum(1).A1 - 1


def sparse_sklearn(inputs: Inputs) -> Job:
    from sklearn.neighbors import NearestNeighbors

    matrix, search = context_matrix(inputs), NearestNeighbors(n_neighbors=N, metric="cosine", n_jobs=CORES)
    return lambda: search.fit(matrix).kneighbors(), lambda found: (1 - found[0]).sum(axis=1)


def sparse_ours(inputs: Inputs) -> Job:
    from graphdsm.neighbors.search import top_n
    from graphdsm.spaces import SparseCosine

    matrix = context_matrix(inputs)
    return lambda: top_n(SparseCosine(np.arange(matrix.shape[0]), matrix), N), weight_sums


def probe_counts(words: list[str], counts: Any) -> np.ndarray:
    """The two tokenisers differ a little, so these agree only to a few percent."""
    ids = [words.index(word) for word in ("the", "of", "and", "water", "war", "new")]
    block = counts[ids][:, ids].toarray()
    return np.maximum(block, block.T)[:3].ravel()


def counts_sklearn(inputs: Inputs) -> Job:
    from sklearn.feature_extraction.text import CountVectorizer

    def work() -> Any:
        vectorizer = CountVectorizer(binary=True, min_df=20, token_pattern=r"\w+", dtype=np.int32)
        with inputs.path("text.txt").open(encoding="utf-8") as lines:
            sentences = vectorizer.fit_transform(lines)
        return vectorizer.get_feature_names_out().tolist(), sentences.T @ sentences

    return work, lambda found: probe_counts(*found)


def counts_ours(inputs: Inputs) -> Job:
    from graphdsm.features.text.counts import sentence_counts
    from graphdsm.features.text.layers import vocabulary

    def work() -> Any:
        corpus = read(inputs)
        words = vocabulary(corpus, 20)
        return [corpus.words[id] for id in words], sentence_counts(corpus, words)

    return work, lambda found: probe_counts(*found)


def men(inputs: Inputs, words: list[str], vectors: np.ndarray) -> float:
    net = graphdsm.build(vectors={"v": (words, vectors)}, n=1)
    return net.evaluate(read_ratings(inputs.data / "ratings" / "en-men3000.tsv")).spearman or 0.0


def latent_gensim(inputs: Inputs) -> Job:
    """It gets its fastest input, a file that is tokenised already."""
    from gensim.models import Word2Vec

    corpus, path = read(inputs), inputs.path("tokens.txt")
    words = np.array([*corpus.words, "\n"], object)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(words[batch]) for batch in corpus.batches("Writing tokens"))
    options = {"vector_size": 300, "sg": 1, "min_count": 20, "epochs": 1 if inputs.small else 5, "workers": CORES}
    return lambda: Word2Vec(corpus_file=str(path), **options).wv, lambda wv: men(inputs, wv.index_to_key, wv.vectors)


def latent_ours(inputs: Inputs) -> Job:
    from graphdsm.features.text.latent import default_dimensions, default_window, latent_vectors
    from graphdsm.features.text.layers import vocabulary

    def work() -> Any:
        corpus = read(inputs)
        words = vocabulary(corpus, 20)
        tokens = int(corpus.counts.sum())
        vectors = latent_vectors(corpus, words, default_window(tokens), default_dimensions(tokens))
        return [corpus.words[id] for id in words], vectors

    return work, lambda found: men(inputs, *found)


def strengths(graph: Any) -> list[float]:
    return [strength for _, strength in graph.in_degree(weight="weight")]


def graph_networkx(inputs: Inputs) -> Job:
    import networkx as nx

    net = graphdsm.open(inputs.path("net"))

    def work() -> Any:
        graph, names = nx.MultiDiGraph(), net.nodes.names
        graph.add_nodes_from(names)
        graph.add_edges_from(
            (names[a], names[b], "v", {"layer": "v", "modality": "text", "weight": w, "rank": r, "distance": 1 / w})
            for a, b, w, r in zip(*(column.tolist() for column in net.store.edges("v", max_rank=30).columns))
        )
        return graph

    return work, strengths


def graph_ours(inputs: Inputs) -> Job:
    net = graphdsm.open(inputs.path("net"))
    return lambda: net.graph(n=30), strengths


def random_pairs(inputs: Inputs, size: int) -> list[list[int]]:
    return np.random.default_rng(0).integers(size, size=(3000 if inputs.small else 100_000, 2)).tolist()


def correlation_numpy(inputs: Inputs) -> Job:
    net = graphdsm.open(inputs.path("net"))
    vectors, near = net.vectors()[1], net.store.edges("v", max_rank=100).target.reshape(-1, 100)
    pairs = random_pairs(inputs, len(vectors))

    def correlation(a: int, b: int) -> float:
        return max(np.corrcoef(vectors[[a, b]] @ vectors[near[word]].T)[0, 1] for word in (a, b))

    return lambda: [correlation(a, b) for a, b in pairs], np.asarray


def correlation_ours(inputs: Inputs) -> Job:
    net = graphdsm.open(inputs.path("net"))
    pairs = [(net.nodes.names[a], net.nodes.names[b]) for a, b in random_pairs(inputs, len(net.nodes))]
    return lambda: net.similarities(pairs, metric="correlation", n=100), np.asarray


def process(*args: Any) -> Callable[[], Any]:
    return lambda: json.loads(subprocess.run([sys.executable, *map(str, args)], capture_output=True, check=True).stdout)


def lookup_gensim(inputs: Inputs) -> Job:
    script = (
        "import json, sys; from gensim.models import KeyedVectors\n"
        "print(json.dumps(KeyedVectors.load(sys.argv[1], mmap='r').most_similar('w000123')))"
    )
    return process("-c", script, inputs.path("gensim")), lambda rows: [weight for _, weight in rows]


def lookup_ours(inputs: Inputs) -> Job:
    work = process("-m", "graphdsm", "neighbors", inputs.path("net"), "w000123", "--json")
    return work, lambda rows: [row["weight"] for row in rows]


@dataclass(frozen=True)
class Stage:
    peers: dict[str, Callable[[Inputs], Job]]
    ours: Callable[[Inputs], Job]
    agree: Callable[[Any, Any], Any] = lambda peer, ours: np.allclose(peer, ours, rtol=1e-4, atol=1e-4)


STAGES = {
    "dense": Stage({"faiss": dense_faiss}, dense_ours),
    "sparse": Stage({"sparse_dot_topn": sparse_topn, "scikit-learn": sparse_sklearn}, sparse_ours),
    "counts": Stage({"CountVectorizer": counts_sklearn}, counts_ours, lambda *both: np.allclose(*both, rtol=0.03)),
    "latent": Stage({"gensim": latent_gensim}, latent_ours, lambda peer, ours: ours >= peer),
    "networkx": Stage({"add_edges_from": graph_networkx}, graph_ours),
    "correlation": Stage({"numpy loop": correlation_numpy}, correlation_ours),
    "neighbors": Stage({"gensim": lookup_gensim}, lookup_ours),
}
