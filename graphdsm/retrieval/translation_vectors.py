"""Vectors in which words of different languages meet through their pictures, with no dictionary."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from graphdsm._runtime.workers import LOCAL
from graphdsm.models.base import membership, unit
from graphdsm.models.projection import fit_projection

LOOK_SHARE = 0.2
LOOK_SIZE = 48
HALF_TRUST_PICTURES = 1.5
RIVALS = 3
USUAL_HUBNESS = 0.2


def bridge_vectors(uses: sparse.csr_array, langs: np.ndarray, pictures: np.ndarray) -> sparse.csr_array:
    """A row for each word. ``uses`` counts, for each word and picture, the picture's documents that have the word.

    Two words are alike by (1 - s) cos(sqrt uses) + s cos(mean picture features): they meet by sharing pictures and,
    where their languages share none, by having pictures that look alike. The cosine of two rows of different
    languages is that likeness times each word's trust, which a column for each language brings about. Trust is
    m / (m + HALF_TRUST_PICTURES) for a word with m pictures,
    times sqrt(USUAL_HUBNESS / h) where its hubness h is over USUAL_HUBNESS.
    """
    shared = (1 - LOOK_SHARE) ** 0.5 * normalize(uses.sqrt())
    look = LOOK_SHARE**0.5 * unit(shared @ unit(fit_projection(pictures, LOOK_SIZE, whitening=1)(pictures)))
    language, count = np.unique(langs, return_inverse=True)[1], np.diff(uses.indptr)
    trust = (count / (count + HALF_TRUST_PICTURES)).astype(np.float32)
    trust *= np.sqrt(USUAL_HUBNESS / np.maximum(_hubness(shared, look, language, trust), USUAL_HUBNESS))
    slack = membership(language).T * np.sqrt(1 / trust**2 - 1)[:, None]
    return sparse.csr_array(sparse.hstack([shared, sparse.csr_array(look), slack], format="csr", dtype=np.float32))


def _hubness(shared: sparse.csr_array, look: np.ndarray, language: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Each word's mean likeness to its best trusted matches, RIVALS for each other language."""
    by_picture, rivals = shared.T.tocsr(), min(RIVALS * int(language.max()), len(language))

    def block(rows: np.ndarray) -> np.ndarray:
        scores = ((shared[rows] @ by_picture).toarray() + look[rows] @ look.T) * trust
        scores[language[rows, None] == language] = 0
        return np.partition(scores, -rivals)[:, -rivals:].mean(axis=1)

    return np.concatenate(list(LOCAL.map(block, np.array_split(range(len(look)), len(look) // 256 + 1))))
