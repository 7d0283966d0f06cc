"""A picture-and-text model's own search, plus what the user's documents add to it in each language."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Self

import numpy as np
from sklearn.base import clone

from graphdsm.features.text.documents import TextFeatures, Texts, rows_by_language
from graphdsm.features.text.function_words import function_words
from graphdsm.features.text.tower import TextTower
from graphdsm.loaders import language_code
from graphdsm.models.base import SharedSpace, unit
from graphdsm.models.blending import FEWEST_QUERIES, Trial, blend_weights
from graphdsm.models.saving import SavedForm
from graphdsm.retrieval.hubness import Hubness
from graphdsm.retrieval.model import Aligner, words_by_language
from graphdsm.retrieval.pairs import Pairs
from graphdsm.store.lookup import match_language

HELD_OUT = 1000
"""The most pictures that take a turn at being held out. The text tower reads one document of each in each language."""
MANY_DOCUMENTS = 5000
"""In a language with more, the learned space alone places the network's own documents and words."""
ENOUGH_KNOWN = 2 / 3
"""The share of known words from which a text relies fully on what was learned."""
# How a picture's vector divides its length among the blocks. Texts make up for it, so no ranking depends on these.
_LEARNED_LENGTH = 0.5
_HUBNESS_LENGTH = 0.3


class TowerAligner(Aligner):
    """score(text, picture) = cos(towers) + known(text) * (a * learned(text, picture) - b * hubness(picture)).

    ``learned`` is the score of ``features`` and ``space``, and ``known`` rises from 0 to 1 with the share of the text's
    content words that the documents have. Each language has its own a and b, chosen on held-out pictures. They are 0,
    which leaves the untrained model, unless they clearly help there.

    A vector has three blocks: the learned space, one column of hubness a language, and the tower's own vector. The
    first two are absent if no language uses them.
    """

    saved_form = SavedForm(
        "TowerAligner",
        settings=["features", "space", "model"],
        fitted=["words_", "width_", "source_", "fingerprint_", "weights_", "hubness_", "usual_", "learned_width_"],
    )

    def __init__(self, features: TextFeatures, space: SharedSpace, model: str) -> None:
        super().__init__(features, space)
        self.model = model

    def untrained(self, width: int) -> Self:
        """Become the model as it is, for picture features of that width."""
        tower = TextTower.of(self.model)
        self.source_, self.fingerprint_, self.width_ = tower.model, tower.fingerprint, width
        self.words_ = {}
        self.weights_: dict[str, list[float]] = {}
        self.hubness_: Hubness | None = None
        self.usual_, self.learned_width_ = np.zeros(0, np.float32), 0
        return self

    def fit(self, pairs: Pairs) -> Self:
        """Choose each language's weights, and then learn from all the documents if any language gains by it."""
        self.untrained(pairs.pictures.vectors.shape[1])
        self.words_ = words_by_language(pairs.texts)
        self._many = {lang for lang, count in Counter(pairs.texts.langs).items() if count > MANY_DOCUMENTS}
        if len(pairs.pictures.names) < FEWEST_QUERIES:
            return self
        held_out = np.random.default_rng(0).permutation(len(pairs.pictures.names))[:HELD_OUT]
        rows = _first_documents(pairs, held_out)
        read = self._tower.transform(pairs.texts[rows].raw)
        for lang, trials in self._trials(pairs, held_out, rows, read).items():
            if (weights := blend_weights(trials)) is not None:
                self.weights_[lang] = weights[1:].tolist()
        if self.weights_:
            self._fit(pairs)
            pictures = unit(pairs.pictures.vectors)
            self.hubness_ = Hubness.of(read, pairs.texts[rows].langs, pairs.owners[rows], pictures)
            self.usual_ = self.hubness_.transform(pictures[held_out], list(self.weights_)).mean(axis=0)
            self.learned_width_ = self.space.transform_pictures(pairs.pictures.vectors[:1]).shape[1]
        return self

    def _trials(self, pairs: Pairs, held_out: np.ndarray, rows: np.ndarray, read: np.ndarray) -> dict[str, list[Trial]]:
        """Each language's three scores in each fold, by a model that never saw it. ``read`` has a vector a row."""
        trials = defaultdict(list)
        texts, owners, pictures = pairs.texts[rows], pairs.owners[rows], unit(pairs.pictures.vectors)
        folds = max(2, math.ceil(5 * len(held_out) / len(pictures)))
        for fold in map(np.sort, np.array_split(held_out, folds)):
            learner = Aligner(clone(self.features), clone(self.space))
            learner.fit(pairs[np.flatnonzero(~np.isin(pairs.owners, fold))])
            learned_pictures = learner.transform_pictures(pairs.pictures.vectors[fold])
            inside = np.isin(owners, fold)
            bank = Hubness.of(read[~inside], texts[np.flatnonzero(~inside)].langs, owners[~inside], pictures)
            for lang in learner.words_:
                if not len(asked := np.flatnonzero(inside & (np.array(texts.langs) == lang))):
                    continue
                known = _familiarity(texts[asked], learner.words_[lang])
                learned = learner.transform_texts(texts[asked]) @ learned_pictures.T
                hubness = bank.transform(pictures[fold], [lang]).T
                scores = np.stack([read[asked] @ pictures[fold].T, known * learned, -known * hubness])
                trials[lang].append(Trial(scores, np.searchsorted(fold, owners[asked])))
        return dict(sorted(trials.items()))

    def fit_transform(self, pairs: Pairs) -> np.ndarray:
        return self.fit(pairs).transform_nodes(pairs.texts)

    def language(self, lang: str) -> str:
        """Any language will do: the text tower reads it as well as it can."""
        return match_language(lang, self.words_) or language_code(lang)

    def transform_texts(self, texts: Texts) -> np.ndarray:
        """A vector for each text, whatever its words."""
        vectors, (learned, hubness, tower) = self._blocks(len(texts))
        tower[:] = self._tower.transform(texts.raw)
        by_language = rows_by_language(texts.langs)
        for column, (lang, (a, b)) in enumerate(self.weights_.items()):
            if rows := by_language.get(lang):
                known = _familiarity(texts[rows], self.words_[lang])
                learned[rows] = a / _LEARNED_LENGTH * known * super().transform_texts(texts[rows])
                hubness[rows, column] = -b * _HUBNESS_LENGTH * known[:, 0]
                vectors[rows] /= math.hypot(1, a / _LEARNED_LENGTH, b * _HUBNESS_LENGTH)
        return vectors

    def transform_nodes(self, texts: Texts) -> np.ndarray:
        """The text tower is slow, and is spared the languages in which many documents have taught the learned space."""
        vectors, (learned, _, _) = self._blocks(len(texts))
        is_spared = np.isin(texts.langs, list(self._many.intersection(self.weights_)))
        if len(spared := np.flatnonzero(is_spared)):
            learned[spared] = super().transform_texts(texts[spared])
        if len(read := np.flatnonzero(~is_spared)):
            vectors[read] = self.transform_texts(texts[read])
        return vectors

    def between_texts(self, vectors: np.ndarray) -> np.ndarray:
        """The towers' and the learned space's cosines, each weighted by both texts' reliance on it."""
        if not self.weights_:
            return vectors
        learned, _, tower = self._split(vectors)
        blocks = [(learned, self.space.between_texts(unit(learned))), (tower, unit(tower))]
        return unit(np.hstack([np.linalg.norm(own, axis=1, keepdims=True) ** 0.5 * units for own, units in blocks]))

    def transform_pictures(self, features: np.ndarray) -> np.ndarray:
        if self.hubness_ is None:
            return unit(features)
        hubness = (self.hubness_.transform(unit(features), list(self.weights_)) - self.usual_) / _HUBNESS_LENGTH
        hubness /= np.maximum(np.linalg.norm(hubness, axis=1, keepdims=True) / _HUBNESS_LENGTH, 1)
        blocks = [_LEARNED_LENGTH * super().transform_pictures(features), hubness, unit(features)]
        return np.hstack(blocks) / math.hypot(_LEARNED_LENGTH, _HUBNESS_LENGTH, 1)

    @property
    def _tower(self) -> TextTower:
        return TextTower(self.source_, self.fingerprint_)

    def _blocks(self, count: int) -> tuple[np.ndarray, list[np.ndarray]]:
        """Vectors of zeros, and views of their three blocks."""
        vectors = np.zeros((count, self.learned_width_ + len(self.weights_) + self.width_), np.float32)
        return vectors, self._split(vectors)

    def _split(self, vectors: np.ndarray) -> list[np.ndarray]:
        return np.split(vectors, [self.learned_width_, self.learned_width_ + len(self.weights_)], axis=1)


def _first_documents(pairs: Pairs, pictures: np.ndarray) -> np.ndarray:
    """The row of the first document that each of these pictures has in each language."""
    first: dict[tuple[int, str], int] = {}
    for row in np.flatnonzero(np.isin(pairs.owners, pictures)).tolist():
        first.setdefault((pairs.owners[row], pairs.texts.langs[row]), row)
    return np.array(list(first.values()))


def _familiarity(texts: Texts, words: list[str]) -> np.ndarray:
    """A column, for texts of one language: how far each one's content words are among ``words``, from 0 to 1."""
    known, grammar = set(words), function_words(texts.langs[0])
    content = ([word for word in tokens if word not in grammar] or tokens for tokens in texts.tokens)
    shares = np.array([[sum(word in known for word in own) / max(len(own), 1)] for own in content], np.float32)
    return np.minimum(shares / ENOUGH_KNOWN, 1)
