"""Check candidate captions against a picture's neighbourhood and a knowledge base, and re-rank them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

from graphdsm.captioning.knowledge import Knowledge
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import find_words

CONCEPT_SUPPORT = 0.1
"""A word with this support is one of the picture's concepts."""
MIN_SUPPORT = 0.03
"""A word with less support is shown as unsupported."""
PENALTY = 0.3
_NEIGHBOURS_A_CONCEPT = 5


class Candidate(NamedTuple):
    """A caption as it is written, its words, and its score: a log probability, or like one."""

    text: str
    words: Sequence[str]
    score: float


def supports(
    words: Sequence[str], neighbourhood: Mapping[str, float], function_words: Set[str], knowledge: Knowledge | None
) -> dict[str, float]:
    """The support of each of a caption's content words: its share in the picture's neighbourhood.

    A knowledge base has the last say. A word that follows from one of the picture's concepts (a dog is an animal) is
    as certain as they are. A word gets no support if the knowledge base knows it but links it to none of them, or
    denies it of another word of the caption.
    """
    support = {word: neighbourhood.get(word, 0.0) for word in words if word not in function_words}
    if knowledge is not None:
        concepts = {word for word, share in neighbourhood.items() if share >= CONCEPT_SUPPORT} - function_words
        for word in support:
            if not knowledge.denied_of.get(word, set()).isdisjoint(words):
                support[word] = 0.0
            elif knowledge.implied_by.get(word, set()) & concepts:
                support[word] = max(support[word], CONCEPT_SUPPORT)
            elif word not in concepts and word in knowledge.related and not knowledge.related[word] & concepts:
                support[word] = 0.0
    return support


def best_supported(
    candidates: Sequence[Candidate],
    neighbourhood: Mapping[str, float],
    function_words: Set[str],
    knowledge: Knowledge | None = None,
) -> tuple[Candidate, list[str]]:
    """The best candidate and its unsupported words.

    Each content word costs a candidate ``PENALTY * max(0, 1 - support / CONCEPT_SUPPORT)``.
    """
    checked = []
    for candidate in candidates:
        support = supports(candidate.words, neighbourhood, function_words, knowledge)
        shortfall = sum(max(0.0, 1 - share / CONCEPT_SUPPORT) for share in support.values())
        unsupported = [word for word, share in support.items() if share < MIN_SUPPORT]
        checked.append((candidate._replace(score=candidate.score - PENALTY * shortfall), unsupported))
    return max(checked, key=lambda pair: pair[0].score)


def widened(
    neighbourhood: Mapping[str, float], function_words: Set[str], net: BaseNetwork, lang: str
) -> dict[str, float]:
    """Add the nearest words of the picture's concepts in a network's default layer, with a tenth of their support."""
    concepts = [
        word for word, share in neighbourhood.items() if share >= CONCEPT_SUPPORT and word not in function_words
    ]
    ids, wide = find_words(net.store, concepts, lang), dict(neighbourhood)
    edges = net.store.edges(net.manifest.layer().name, np.unique(ids[ids >= 0]))
    for concept, id in zip(concepts, ids):
        near = [net.nodes[target] for target in edges.target[edges.source == id]]
        for node in [node for node in near if (node.kind, node.lang) == ("word", lang)][:_NEIGHBOURS_A_CONCEPT]:
            wide[node.name] = max(wide.get(node.name, 0.0), neighbourhood[concept] / 10)
    return wide
