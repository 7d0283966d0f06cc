"""From the vectors of pictures to the vectors of the words that tag them."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from graphdsm.models.projection import centre_of, fit_projection

DIMENSIONS = 512
SAMPLE = 10_000


def summed_vectors(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """The first paper's rule: the sum of a word's pictures."""
    return (links > 0).astype(np.float32) @ vectors


def whitened_vectors(vectors: np.ndarray, links: sparse.csr_array, whitening: float) -> np.ndarray:
    """The direction in which a word's pictures differ from the average picture, each picture counting alike.

    Whitening keeps a few dominant contrasts, such as dark against light, from deciding every comparison.
    """
    projection = fit_projection(normalize(vectors[:: 1 + len(vectors) // SAMPLE]), DIMENSIONS, whitening)
    pictures = np.empty((len(vectors), len(projection.offset)), np.float32)
    for start in range(0, len(vectors), SAMPLE):
        pictures[start : start + SAMPLE] = normalize(projection(normalize(vectors[start : start + SAMPLE])))
    pictures -= centre_of(pictures)
    return normalize(summed_vectors(pictures, links))
