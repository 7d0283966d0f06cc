"""Features of documents in several languages: tf-idf, polylingual topics or a pretrained encoder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from graphdsm.core.spelling import Spelling
from graphdsm.features.text.pretrained import MEAN_OF_TOKENS, TextEncoder
from graphdsm.features.text.tokens import tokenize
from graphdsm.models.base import Matrix, membership, unit
from graphdsm.models.saving import Model, SavedForm
from graphdsm.models.topics import PolylingualTopics


@dataclass(frozen=True)
class Texts:
    """Texts with their languages and words."""

    raw: Sequence[str]
    langs: Sequence[str]
    tokens: Sequence[Sequence[str]]

    @classmethod
    def of(cls, raw: Sequence[str], langs: Sequence[str], spelling: Spelling | None = None) -> Texts:
        tokens: dict[int, list[str]] = {}
        for lang, rows in rows_by_language(langs).items():
            tokens.update(zip(rows, tokenize([raw[row] for row in rows], lang, spelling or Spelling())))
        return cls(raw, langs, [tokens[row] for row in range(len(raw))])

    def __len__(self) -> int:
        return len(self.raw)

    def __getitem__(self, rows: Iterable[int]) -> Texts:
        rows = list(rows)
        return Texts(
            [self.raw[row] for row in rows], [self.langs[row] for row in rows], [self.tokens[row] for row in rows]
        )

    def terms(self) -> list[list[str]]:
        """Each text's words, as "language word"."""
        return [[f"{lang} {word}" for word in words] for lang, words in zip(self.langs, self.tokens)]


def rows_by_language(langs: Sequence[str]) -> dict[str, list[int]]:
    """Where each language occurs, in the order of the codes."""
    return {lang: [row for row, own in enumerate(langs) if own == lang] for lang in sorted(set(langs))}


def count_matrix(rows: Sequence[Sequence[str]], vocabulary: Sequence[str]) -> sparse.csr_array:
    """How often each row has each term of the vocabulary."""
    ids = dict(zip(vocabulary, range(len(vocabulary))))
    columns = np.array([ids.get(term, -1) for term in chain.from_iterable(rows)], np.int32)
    owners = np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) for row in rows])
    kept = columns >= 0
    return sparse.csr_array((np.ones(kept.sum(), np.float32), (owners[kept], columns[kept])), (len(rows), len(ids)))


class TfidfFeatures(Model):
    """Three blocks of tf-idf: words, pairs of adjacent words, and pieces of 3 or 4 characters.

    Words and pairs belong to one language. Pieces are shared, which ties inflections, compounds and cognates
    together. Each block keeps its ``max_terms`` commonest terms. With ``dimensions``, rows are reduced by the SVD of
    each picture's summed texts, which is cross-language latent semantic indexing (Dumais et al. 1997).
    """

    _WEIGHTS = (1.0, 0.5, 1.0)
    _MIN_COUNTS = (1, 4, 3)

    saved_form = SavedForm(
        "TfidfFeatures", settings=["max_terms", "dimensions"], fitted=["vocabularies_", "idf_", "axes_"]
    )

    def __init__(self, max_terms: int = 40_000, dimensions: int | None = None) -> None:
        self.max_terms = max_terms
        self.dimensions = dimensions

    def fit(self, texts: Texts, owners: np.ndarray) -> Self:
        """Learn the terms and their weights. ``owners`` numbers each text's picture."""
        words, pairs, pieces = (Counter(chain.from_iterable(rows)) for rows in self._terms(texts, _distinct(texts)))
        self.vocabularies_ = [
            [term for term, count in counts.most_common(self.max_terms) if count >= least]
            for counts, least in zip((words, pairs, pieces), self._MIN_COUNTS)
        ]
        blocks = self._counts(texts)
        document_counts = [np.bincount(block.indices, minlength=block.shape[1]) for block in blocks]
        self.idf_ = [np.log((len(texts) + 1) / count).astype(np.float32) for count in document_counts]
        self.axes_ = None
        if self.dimensions:
            summed = normalize(membership(owners) @ self._weigh(blocks))
            axes = randomized_svd(summed, min(self.dimensions, *summed.shape), n_iter=2, random_state=0)[2]
            self.axes_ = np.ascontiguousarray(axes.T)
        return self

    def transform(self, texts: Texts) -> Matrix:
        """Sparse rows or, with ``dimensions``, dense ones."""
        rows = self._weigh(self._counts(texts))
        return rows if self.axes_ is None else unit(rows @ self.axes_)

    def _terms(self, texts: Texts, distinct: list[str]) -> tuple[list[list[str]], ...]:
        """Words and pairs for each text; pieces for each distinct word."""
        pairs = [[f"{lang} {a} {b}" for a, b in pairwise(words)] for lang, words in zip(texts.langs, texts.tokens)]
        marked = (f"<{word}>" for word in distinct)
        pieces = [[word[at : at + size] for size in (3, 4) for at in range(len(word) - size + 1)] for word in marked]
        return texts.terms(), pairs, pieces

    def _counts(self, texts: Texts) -> list[sparse.csr_array]:
        distinct = _distinct(texts)
        words, pairs, pieces = map(count_matrix, self._terms(texts, distinct), self.vocabularies_)
        return [words, pairs, count_matrix(texts.tokens, distinct) @ pieces]

    def _weigh(self, blocks: list[sparse.csr_array]) -> sparse.csr_array:
        for block, idf in zip(blocks, self.idf_):
            block.data = (1 + np.log(block.data)) * idf[block.indices]
        scaled = [weight * normalize(block) for block, weight in zip(blocks, self._WEIGHTS) if block.shape[1]]
        return sparse.csr_array(sparse.hstack(scaled, format="csr"))


def _distinct(texts: Texts) -> list[str]:
    return sorted(set(chain.from_iterable(texts.tokens)))


class TopicFeatures(Model):
    """A text's polylingual topics. All the texts of one picture make one tuple of aligned documents."""

    saved_form = SavedForm("TopicFeatures", settings=["n_topics"], fitted=["topics_"])

    def __init__(self, n_topics: int = 100) -> None:
        self.n_topics = n_topics

    def fit(self, texts: Texts, owners: np.ndarray) -> Self:
        tuples: dict[int, dict[str, list[str]]] = {}
        for owner, lang, words in zip(owners.tolist(), texts.langs, texts.tokens):
            tuples.setdefault(owner, {}).setdefault(lang, []).extend(words)
        self.topics_ = PolylingualTopics(self.n_topics).fit(list(tuples.values()))
        return self

    def transform(self, texts: Texts) -> np.ndarray:
        mixtures = np.empty((len(texts), self.n_topics), np.float32)
        for lang, rows in rows_by_language(texts.langs).items():
            mixtures[rows] = self.topics_.transform(texts[rows].tokens, lang)
        return mixtures


class EncoderFeatures(Model):
    """The sentence vectors of a pretrained model: a Hugging Face name or a folder."""

    saved_form = SavedForm(
        "EncoderFeatures",
        settings=["model"],
        fitted=["source_", "fingerprint_", "recipe_", "prefix_"],
        defaults={"recipe_": MEAN_OF_TOKENS, "prefix_": ""},
    )

    def __init__(self, model: str) -> None:
        self.model = model

    def fit(self, texts: Texts, owners: np.ndarray) -> Self:
        encoder = TextEncoder.of(self.model)
        self.source_, self.fingerprint_ = encoder.model, encoder.fingerprint
        self.recipe_, self.prefix_ = encoder.recipe, encoder.prefix
        return self

    def transform(self, texts: Texts) -> np.ndarray:
        return TextEncoder(self.source_, self.fingerprint_, self.recipe_, self.prefix_).transform(texts.raw)


TextFeatures = TfidfFeatures | TopicFeatures | EncoderFeatures
