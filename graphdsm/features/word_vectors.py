"""From the vectors of pictures to the vectors of the words that tag them."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from graphdsm.features.projection import centre_of


def summed_vectors(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """The first paper's rule: the sum of a word's pictures."""
    return (links > 0).astype(np.float32) @ vectors


def centred_vectors(vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    """The direction in which a word's pictures differ from the average picture."""
    unit = normalize(vectors)
    return normalize(summed_vectors(unit - centre_of(unit), links))
