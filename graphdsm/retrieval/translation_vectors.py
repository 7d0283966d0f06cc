"""Vectors in which words of different languages meet through their pictures, with no dictionary."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from graphdsm._runtime.workers import LOCAL
from graphdsm.models.base import membership, unit
from graphdsm.models.projection import fit_projection

APPEARANCE_SHARE = 0.2
APPEARANCE_DIMENSIONS = 48
HALF_TRUST_PICTURES = 1.5
HUBNESS_NEIGHBOURS = 3
USUAL_HUBNESS = 0.2


def bridge_vectors(uses: sparse.csr_array, langs: np.ndarray, pictures: np.ndarray) -> sparse.csr_array:
    """A row for each word. ``uses`` counts, for each word and picture, the picture's documents that have the word.

    Two words are alike by (1 - s) cos(sqrt uses) + s cos(mean picture features): they meet by sharing pictures and,
    where their languages share none, by having pictures that look alike. The cosine of two rows of different
    languages is that likeness times each word's trust, which a column for each language brings about. Trust is
    m / (m + HALF_TRUST_PICTURES) for a word with m pictures,
    times sqrt(USUAL_HUBNESS / h) where its hubness h is over USUAL_HUBNESS.
    """
    shared = (1 - APPEARANCE_SHARE) ** 0.5 * normalize(uses.sqrt())
    projection = fit_projection(pictures, APPEARANCE_DIMENSIONS, whitening=1)
    appearance = APPEARANCE_SHARE**0.5 * unit(shared @ unit(projection(pictures)))
    _, language = np.unique(langs, return_inverse=True)
    count = np.diff(uses.indptr)
    trust = (count / (count + HALF_TRUST_PICTURES)).astype(np.float32)
    trust *= np.sqrt(USUAL_HUBNESS / np.maximum(_hubness(shared, appearance, language, trust), USUAL_HUBNESS))
    slack = membership(language).T * np.sqrt(1 / trust**2 - 1)[:, None]
    return sparse.csr_array(
        sparse.hstack([shared, sparse.csr_array(appearance), slack], format="csr", dtype=np.float32)
    )


def _hubness(shared: sparse.csr_array, appearance: np.ndarray, language: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Each word's mean likeness to its best trusted matches, HUBNESS_NEIGHBOURS for each other language."""
    by_picture, neighbours = shared.T.tocsr(), min(HUBNESS_NEIGHBOURS * int(language.max()), len(language))

    def block(rows: np.ndarray) -> np.ndarray:
        scores = ((shared[rows] @ by_picture).toarray() + appearance[rows] @ appearance.T) * trust
        scores[language[rows, None] == language] = 0
        return np.partition(scores, -neighbours)[:, -neighbours:].mean(axis=1)

    return np.concatenate(list(LOCAL.map(block, np.array_split(range(len(appearance)), len(appearance) // 256 + 1))))
