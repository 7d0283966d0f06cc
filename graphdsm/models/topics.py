"""The polylingual topic model (Mimno, Wallach, Naradowsky, Smith and McCallum 2009)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm.errors import InputError
from graphdsm.models.saving import Model, SavedForm

Tokens = Sequence[str]
_INFERENCE_STEPS = 20


class PolylingualTopics(Model):
    """Topics that span languages, by collapsed Gibbs sampling.

    The aligned documents of a tuple share one distribution over topics. Each topic has, for each language, its own
    distribution over that language's words. A tuple need not have every language.

    Args:
        n_topics: How many topics.
        alpha: The total mass of the Dirichlet prior on a tuple's topics.
        beta: The Dirichlet prior on a topic's words, for each word.
        n_iter: How many sweeps over the tokens. The last fifth are averaged.
        random_state: The seed.

    Attributes:
        vocabulary_: Each language's words.
        components_: For each language, the probability of each word (row) in each topic (column).
        tuple_topics_: The distribution over topics of each training tuple.

    Examples:
        >>> pets, roads = {"en": ["dog"] * 9, "de": ["hund"] * 9}, {"en": ["car"] * 9, "de": ["auto"] * 9}
        >>> model = PolylingualTopics(n_topics=2).fit([pets, roads] * 5)
        >>> sorted(zip(model.top_words("en", 1), model.top_words("de", 1)))
        [(['car'], ['auto']), (['dog'], ['hund'])]
        >>> topic = model.transform([["hund", "hund"]], "de").argmax()
        >>> model.top_words("en", 1)[topic]
        ['dog']
    """

    saved_form = SavedForm(
        "PolylingualTopics",
        settings=["n_topics", "alpha", "beta", "n_iter", "random_state"],
        fitted=["vocabulary_", "components_", "tuple_topics_"],
    )

    def __init__(
        self, n_topics: int = 100, alpha: float = 1.0, beta: float = 0.01, n_iter: int = 150, random_state: int = 0
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.beta = beta
        self.n_iter = n_iter
        self.random_state = random_state

    def fit(self, tuples: Sequence[Mapping[str, Tokens]], y: Any = None) -> Self:
        """Learn the topics.

        Args:
            tuples: Each maps a language to the tokens of its document in that language.
            y: Ignored; scikit-learn's pipelines pass it.

        Returns:
            This model, fitted.

        Raises:
            InputError: There are no tokens.
        """
        ids: dict[tuple[str, str], int] = {}
        tokens = [
            (place, ids.setdefault((lang, word), len(ids)))
            for place, documents in enumerate(tuples)
            for lang, document in documents.items()
            for word in document
        ]
        if not tokens:
            raise InputError("The documents have no words to learn topics from.")
        owners, words = np.ascontiguousarray(np.array(tokens, np.int32).T)
        languages, language_of = np.unique([lang for lang, _ in ids], return_inverse=True)
        rng = np.random.default_rng(self.random_state)
        topics = rng.integers(self.n_topics, size=len(words), dtype=np.int32)
        by_tuple, by_word, by_language = (
            self._count(rows, topics, size)
            for rows, size in ((owners, len(tuples)), (words, len(ids)), (language_of[words], len(languages)))
        )
        smoothing = (self.beta * np.bincount(language_of)).astype(np.float32)
        state = owners, words, topics, language_of, by_tuple, by_word, by_language, smoothing
        priors = np.float32(self.alpha / self.n_topics), np.float32(self.beta)
        mean, kept = np.zeros_like(by_word), max(self.n_iter // 5, 1)
        for sweep in progress(range(self.n_iter), "Sampling topics"):
            _sweep(*state, *priors, rng.random(len(words), np.float32))
            if sweep >= self.n_iter - kept:
                mean += by_word / kept
        self.vocabulary_ = {str(lang): [word for own, word in ids if own == lang] for lang in languages}
        smoothed = {str(lang): mean[language_of == place] + self.beta for place, lang in enumerate(languages)}
        self.components_ = {lang: counts / counts.sum(axis=0) for lang, counts in smoothed.items()}
        self.tuple_topics_ = (by_tuple + priors[0]) / (by_tuple.sum(axis=1, keepdims=True) + self.alpha)
        return self

    def _count(self, rows: np.ndarray, topics: np.ndarray, size: int) -> np.ndarray:
        cells = rows.astype(np.int64) * self.n_topics + topics
        return np.bincount(cells, minlength=size * self.n_topics).reshape(size, -1).astype(np.float32)

    def transform(self, documents: Sequence[Tokens], lang: str) -> np.ndarray:
        """Infer the topics of new documents.

        Args:
            documents: Each one's tokens. Unknown words are passed over.
            lang: Their language.

        Returns:
            A distribution over the topics for each document.

        Raises:
            InputError: No training document was in this language.
        """
        ids = {word: place for place, word in enumerate(self._words(lang))}
        known = [[ids[word] for word in document if word in ids] for document in documents]
        ends = np.cumsum([len(document) for document in known], dtype=np.int64)
        words = np.array([word for document in known for word in document], np.int64)
        return _infer(words, ends, np.array(self.components_[lang]), np.float32(self.alpha / self.n_topics))

    def top_words(self, lang: str, n: int = 10) -> list[list[str]]:
        """Each topic's likeliest words.

        Args:
            lang: The words' language.
            n: How many for each topic.

        Returns:
            A list of words for each topic, the likeliest first.

        Raises:
            InputError: No training document was in this language.
        """
        words = self._words(lang)
        return [[words[place] for place in np.argsort(-topic, stable=True)[:n]] for topic in self.components_[lang].T]

    def _words(self, lang: str) -> list[str]:
        if lang not in self.vocabulary_:
            raise InputError(f"The topics know no language {lang!r}. Choose one of {', '.join(self.vocabulary_)}.")
        return self.vocabulary_[lang]


@compiled(fastmath=True, error_model="numpy")
def _sweep(
    owners: np.ndarray,
    words: np.ndarray,
    topics: np.ndarray,
    language_of: np.ndarray,
    by_tuple: np.ndarray,
    by_word: np.ndarray,
    by_language: np.ndarray,
    smoothing: np.ndarray,
    alpha: np.float32,
    beta: np.float32,
    draws: np.ndarray,
) -> None:
    """Redraw each token's topic k with weight (n_tuple,k + alpha) (n_word,k + beta) / (n_lang,k + V_lang beta)."""
    weights = np.empty(by_word.shape[1], np.float32)
    for token in range(len(words)):
        lang = language_of[words[token]]
        in_tuple, in_word, in_language = by_tuple[owners[token]], by_word[words[token]], by_language[lang]
        topic, mass, total = topics[token], smoothing[lang], np.float32(0)
        in_tuple[topic] -= 1
        in_word[topic] -= 1
        in_language[topic] -= 1
        for k in range(len(weights)):
            weight = (in_tuple[k] + alpha) * (in_word[k] + beta) / (in_language[k] + mass)
            weights[k] = weight
            total += weight
        left, topic = draws[token] * total - weights[0], 0
        while left >= 0 and topic < len(weights) - 1:
            topic += 1
            left -= weights[topic]
        topics[token] = topic
        in_tuple[topic] += 1
        in_word[topic] += 1
        in_language[topic] += 1


@compiled(fastmath=True, error_model="numpy")
def _infer(words: np.ndarray, ends: np.ndarray, components: np.ndarray, alpha: np.float32) -> np.ndarray:
    """Expectation-maximisation of each document's topics with the topics' words held fixed; it draws nothing."""
    size = components.shape[1]
    mixtures = np.full((len(ends), size), 1 / size, np.float32)
    counts = np.empty(size, np.float32)
    for place in range(len(ends)):
        mixture = mixtures[place]
        for _ in range(_INFERENCE_STEPS):
            counts[:] = alpha
            for word in words[ends[place - 1] if place else 0 : ends[place]]:
                chances, total = components[word], np.float32(0)
                for k in range(size):
                    total += mixture[k] * chances[k]
                for k in range(size):
                    counts[k] += mixture[k] * chances[k] / total
            mixture[:] = counts / counts.sum()
    return mixtures
