"""The most central of some captions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphdsm.features.text.documents import count_matrix

_LONGEST_GRAM = 4


def centralities(captions: Sequence[Sequence[str]]) -> np.ndarray:
    """Each caption's mean agreement with all of them: the F-score of shared n-grams, averaged over n from 1 to 4."""
    agreement = np.zeros(len(captions))
    for n in range(1, _LONGEST_GRAM + 1):
        rows = [[" ".join(words[at : at + n]) for at in range(len(words) - n + 1)] for words in captions]
        grams = count_matrix(rows, sorted(set().union(*rows))).minimum(1)
        shared = (grams @ grams.T).toarray()
        sizes = shared.diagonal()
        scores = 2 * shared / np.maximum(sizes[:, None] + sizes, 1)
        agreement += (scores.sum(axis=1) - scores.diagonal() + 1) / len(captions)
    return agreement / _LONGEST_GRAM
