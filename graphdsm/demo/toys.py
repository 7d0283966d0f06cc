"""Tiny, made-up data for examples. It needs no extra and no download."""

from __future__ import annotations

import numpy as np

from graphdsm.network import Network, build

_WORDS = {
    # Its company in text (animals, homes, roads, food), and its look (furry, long-legged, metal, red).
    "dog": ([4, 3, 1, 0], [4, 3, 0, 0]),
    "cat": ([4, 4, 0, 1], [4, 2, 0, 1]),
    "wolf": ([5, 0, 0, 1], [5, 3, 0, 0]),
    "horse": ([3, 1, 3, 0], [2, 5, 0, 0]),
    "car": ([0, 1, 5, 0], [0, 0, 4, 2]),
    "bus": ([0, 0, 5, 1], [0, 1, 5, 1]),
    "apple": ([0, 1, 0, 5], [0, 0, 1, 5]),
    "tomato": ([0, 2, 0, 4], [0, 0, 0, 5]),
}
_GERMAN = {"dog": "Hund", "horse": "Pferd", "car": "Auto", "apple": "Apfel"}
_PICTURES_EACH = 10


def toy() -> Network:
    """A network of eight words, in memory: dog, cat, wolf, horse, car, bus, apple and tomato.

    Returns:
        The layers ``text``, ``visual`` and their fusion ``fused``, each with five neighbours a word.

    Examples:
        >>> graphdsm.demo.toy()
        <Network of 8 nodes; layers: text, visual, fused>
    """
    words = list(_WORDS)
    text, visual = (np.array(rows, np.float32) for rows in zip(*_WORDS.values()))
    return build(vectors={"text": (words, text), "visual": (words, visual)}, modalities={"visual": "visual"}, n=5)


def toy_documents() -> tuple[list[tuple[str, str, str]], tuple[list[str], np.ndarray]]:
    """Ten pictures each of a dog, a horse, a car and an apple, named in English and German.

    Returns:
        The ``documents`` and ``images`` that ``align`` takes. Rows of features stand for the pictures.

    Examples:
        >>> documents, (names, features) = graphdsm.demo.toy_documents()
        >>> documents[:2]
        [('dog-0.jpg', 'en', 'dog'), ('dog-0.jpg', 'de', 'Hund')]
    """
    shown = {f"{word}-{number}.jpg": word for word in _GERMAN for number in range(_PICTURES_EACH)}
    documents = [row for name, word in shown.items() for row in ((name, "en", word), (name, "de", _GERMAN[word]))]
    looks = np.array([_WORDS[word][1] for word in shown.values()])
    return documents, (list(shown), np.random.default_rng(0).normal(looks, 0.1))
