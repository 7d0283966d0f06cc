"""The whole fitted model: text features, then a shared space."""

from __future__ import annotations

from itertools import chain
from typing import Self

import numpy as np

from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.documents import (
    TextFeatures,
    Texts,
    rows_by_language,
)
from graphdsm.features.text.tokens import tokenize
from graphdsm.models.base import Matrix, SharedSpace, require_pictures
from graphdsm.models.saving import Model, SavedForm
from graphdsm.retrieval.pairs import Pairs
from graphdsm.store.lookup import match_language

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
        self.words_ = words_by_language(texts)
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

    def likelier_language(self, texts: Texts, spelling: Spelling, least_share: float = 0) -> str | None:
        """If the texts' one language lacks most of their words: another that has most.

        Where it has none at all, the other needs only more than ``least_share`` of them.
        """
        stated = texts.langs[0]

        def share(lang: str) -> float:
            tokens = texts.tokens[:100] if lang == stated else tokenize(texts.raw[:100], lang, spelling)
            known, words = set(self.words_[lang]), list(chain.from_iterable(tokens))
            return sum(word in known for word in words) / max(len(words), 1)

        if (own := share(stated)) >= 0.5:
            return None
        best = max(self.words_, key=share)
        return best if share(best) > (0.5 if own else least_share) else None

    def transform_texts(self, texts: Texts) -> np.ndarray:
        """A vector for each text; zeros for one with no known word."""
        known = self.knows(texts)
        blocks = np.array_split(range(len(texts)), len(texts) // _BLOCK + 1)
        vectors = np.vstack([self.space.transform_texts(self.features.transform(texts[rows])) for rows in blocks])
        return vectors * known[:, None]

    def transform_nodes(self, texts: Texts) -> np.ndarray:
        """The vectors under which the network keeps the documents and words that were just fitted."""
        return self.transform_texts(texts)

    def between_texts(self, vectors: np.ndarray) -> np.ndarray:
        """Texts' vectors in the form in which they are compared with each other."""
        return self.space.between_texts(vectors)

    def transform_pictures(self, features: np.ndarray) -> np.ndarray:
        """A vector for each row of picture features."""
        if features.shape[1] != self.width_:
            raise InputError(f"These picture features have {features.shape[1]} columns; `align` had {self.width_}.")
        return self.space.transform_pictures(features)


def words_by_language(texts: Texts) -> dict[str, list[str]]:
    return {
        lang: sorted({word for row in rows for word in texts.tokens[row]})
        for lang, rows in rows_by_language(texts.langs).items()
    }
