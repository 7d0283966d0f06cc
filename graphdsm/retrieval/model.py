"""The whole fitted model: text features, then a shared space."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any, Self

import numpy as np

from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.pictures import PictureEncoder, picture_encoder
from graphdsm.features.text.documents import (
    EncoderFeatures,
    TextFeatures,
    Texts,
    TfidfFeatures,
    TopicFeatures,
    rows_by_language,
)
from graphdsm.features.text.tokens import tokenize
from graphdsm.models.base import Matrix, SharedSpace, require_pictures
from graphdsm.models.centroids import CentroidSpace
from graphdsm.models.contrastive import ContrastiveSpace
from graphdsm.models.kcca import KernelCCA
from graphdsm.models.kernels import KERNELS
from graphdsm.models.saving import Model, SavedForm
from graphdsm.models.supervised import SupervisedSpace
from graphdsm.retrieval.pairs import Pairs
from graphdsm.store.lookup import match_language

METHODS: dict[str, Callable[[str], SharedSpace]] = {
    "contrastive": lambda kernel: ContrastiveSpace(),
    "kcca": lambda kernel: KernelCCA(kernel=kernel),
    "c2sur": lambda kernel: CentroidSpace(KernelCCA(kernel=kernel)),
    "supervised": lambda kernel: SupervisedSpace(kernel),
}
_DENSE_TFIDF = 256
_BLOCK = 16_384


class Aligner(Model):
    """Takes texts in the languages that it learnt, and pictures' features, into one space."""

    saved_form = SavedForm("Aligner", settings=["features", "space"], fitted=["words_", "width_"])

    def __init__(self, features: TextFeatures, space: SharedSpace) -> None:
        self.features = features
        self.space = space

    def fit(self, pairs: Pairs) -> Self:
        """Learn the text features, then the space."""
        self._fit(pairs)
        return self

    def fit_transform(self, pairs: Pairs) -> np.ndarray:
        """Fit, and give the documents' vectors without encoding them again."""
        return self.space.transform_texts(self._fit(pairs))

    def _fit(self, pairs: Pairs) -> Matrix:
        require_pictures(len(pairs.pictures.names))
        texts = pairs.texts
        self.words_ = {
            lang: sorted({word for row in rows for word in texts.tokens[row]})
            for lang, rows in rows_by_language(texts.langs).items()
        }
        self.width_ = pairs.pictures.vectors.shape[1]
        rows = self.features.fit(texts, pairs.owners).transform(texts)
        self.space.fit(rows, pairs.pictures.vectors, pairs.owners, pairs.labels)
        return rows

    def language(self, lang: str) -> str:
        """The language's code, if it is one of those learnt."""
        if not (known := match_language(lang, self.words_)):
            raise InputError(
                f"No document in the language {lang!r} was aligned. Choose one of: {', '.join(self.words_)}."
            )
        return known

    def knows(self, texts: Texts) -> np.ndarray:
        """Which texts have a word that was seen in their language."""
        known = {lang: set(self.words_[self.language(lang)]) for lang in set(texts.langs)}
        return np.array([not known[lang].isdisjoint(words) for lang, words in zip(texts.langs, texts.tokens)], bool)

    def likelier_language(self, texts: Texts, spelling: Spelling) -> str | None:
        """If the texts' one language lacks most of their words: another that has most, or any where it has none."""
        stated = texts.langs[0]

        def share(lang: str) -> float:
            tokens = texts.tokens[:100] if lang == stated else tokenize(texts.raw[:100], lang, spelling)
            known, words = set(self.words_[lang]), list(chain.from_iterable(tokens))
            return sum(word in known for word in words) / max(len(words), 1)

        if (own := share(stated)) >= 0.5:
            return None
        best = max(self.words_, key=share)
        return best if share(best) > (0.5 if own else 0) else None

    def transform_texts(self, texts: Texts) -> np.ndarray:
        """A vector for each text; zeros for one with no known word."""
        known = self.knows(texts)
        blocks = np.array_split(range(len(texts)), len(texts) // _BLOCK + 1)
        vectors = np.vstack([self.space.transform_texts(self.features.transform(texts[rows])) for rows in blocks])
        return vectors * known[:, None]

    def between_texts(self, vectors: np.ndarray) -> np.ndarray:
        """Texts' vectors in the form in which they are compared with each other."""
        return self.space.between_texts(vectors)

    def transform_pictures(self, features: np.ndarray) -> np.ndarray:
        """A vector for each row of picture features."""
        if features.shape[1] != self.width_:
            raise InputError(f"These picture features have {features.shape[1]} columns; `align` had {self.width_}.")
        return self.space.transform_pictures(features)


def recipe(
    image_encoder: str = "sift",
    text_encoder: str | None = None,
    method: str | None = None,
    kernel: str = "auto",
    topics: int = 100,
    preset: str | None = None,
) -> tuple[PictureEncoder, Aligner, dict[str, Any]]:
    """The unfitted picture encoder and aligner for ``align``'s options, and those options with defaults filled in."""
    paper = preset == "paper"
    text_encoder = text_encoder or ("topics" if paper else "tfidf")
    method = method or ("c2sur" if paper else "contrastive")
    for name, value, allowed in (
        ("preset", preset or "paper", ["paper"]),
        ("method", method, METHODS),
        ("kernel", kernel, ["auto", *KERNELS]),
    ):
        if value not in allowed:
            raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(allowed)}.")
    if method == "contrastive" and kernel != "auto":
        raise InputError("The contrastive method has no kernel. Add --method kcca, c2sur or supervised.")
    if topics < 2:
        raise InputError(f"topics must be at least 2, not {topics}.")
    features: TextFeatures
    match text_encoder.lower():
        case "tfidf" | "tf-idf":
            features = TfidfFeatures(dimensions=None if method == "contrastive" else _DENSE_TFIDF)
        case "topics":
            features = TopicFeatures(topics)
        case _:
            features = EncoderFeatures(text_encoder)
    settings = {"method": method, "text_encoder": text_encoder, "image_encoder": image_encoder}
    return picture_encoder(image_encoder, paper), Aligner(features, METHODS[method](kernel)), settings
