"""Dense word vectors from a corpus: positive PMI, factorised, with a word's inflections folded in."""

from __future__ import annotations

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.counts import window_counts
from graphdsm.features.text.factorisation import eigenpairs, to_ppmi
from graphdsm.spaces import Cosine

EIGENVALUE_POWER = 0.35
FOLDING = 0.7


def latent_vectors(
    corpus: Corpus, words: np.ndarray, dimensions: int | None = None, workers: Workers = LOCAL
) -> np.ndarray:
    """A vector for each of the words, which are also the contexts.

    Frequent words count for less and take up less of the window. This is word2vec's subsampling, taken in
    expectation, so that no evidence is thrown away and no chance is involved. A large corpus can afford a narrower
    window and more dimensions, which tell similar words from merely related ones.
    """
    counts, tokens = corpus.counts[words], int(corpus.counts.sum())
    reach = 5 if tokens < 10_000_000 else 3
    window, dimensions = np.linspace(1, 1 / reach, reach), dimensions or int(np.clip(1.75 * tokens ** (1 / 3), 32, 576))
    weights, widths = (np.minimum(1, np.sqrt(share * tokens / counts)) for share in (1e-5, 1e-4))
    matrix = to_ppmi(window_counts(corpus, words, words, window, widths, workers), weights)
    values, vectors = eigenpairs(matrix, dimensions)
    vectors[np.diff(matrix.indptr) == 0] = 0
    return fold_inflections(vectors * values**EIGENVALUE_POWER, [corpus.words[id] for id in words], counts)


def fold_inflections(vectors: np.ndarray, words: list[str], counts: np.ndarray) -> np.ndarray:
    """Move each word towards those that differ from it only in their ending and are already used alike.

    No dictionary is needed: "cars" draws "car" and "card" does not, because only the first has a similar vector.
    """
    space = Cosine(np.arange(len(words)), vectors)
    a, b = (space.locate(ids) for ids in _same_stem(words))
    a, b = a[(a >= 0) & (b >= 0)], b[(a >= 0) & (b >= 0)]
    alike = np.clip((space.scores(space.ids[a], space.ids[b][:, None])[:, 0] - 0.2) / 0.2, 0, 1)
    pull = FOLDING * alike * np.minimum(1, np.sqrt(counts[space.ids[b]] / counts[space.ids[a]]))
    folded = np.zeros_like(vectors)
    folded[space.ids] = space.vectors + csr_array((pull, (a, b)), (len(space.ids),) * 2, np.float32) @ space.vectors
    return folded


def _same_stem(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs, both ways, with a stem of three letters or more, and endings of up to one and up to three letters."""
    table = pl.DataFrame({"word": words}).with_row_index("id").filter(~pl.col("word").str.contains(r"[\d ]"))

    def stems(longest: int) -> pl.DataFrame:
        cuts = [pl.col("word").str.head(-cut) if cut else pl.col("word") for cut in range(longest + 1)]
        return pl.concat(table.select("id", stem=cut) for cut in cuts).filter(pl.col("stem").str.len_chars() >= 3)

    pairs = stems(1).join(stems(3), on="stem").select("id", "id_right").to_numpy().astype(np.int64)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    both = np.unique(np.concatenate([pairs @ [len(words), 1], pairs @ [1, len(words)]]))
    return both // len(words), both % len(words)
