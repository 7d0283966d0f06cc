"""What a picture adds to the vector of a word that tags it."""

from __future__ import annotations

import numpy as np
from sklearn.preprocessing import normalize

from graphdsm.models.projection import centre_of, fit_projection

DIMENSIONS = 512
SAMPLE = 10_000


def whitened_looks(vectors: np.ndarray, whitening: float) -> np.ndarray:
    """How each picture's direction differs from the average picture's.

    Whitening keeps a few dominant contrasts, such as dark against light, from deciding every comparison.
    """
    projection = fit_projection(normalize(vectors[:: 1 + len(vectors) // SAMPLE]), DIMENSIONS, whitening)
    pictures = np.empty((len(vectors), len(projection.offset)), np.float32)
    for start in range(0, len(vectors), SAMPLE):
        pictures[start : start + SAMPLE] = normalize(projection(normalize(vectors[start : start + SAMPLE])))
    pictures -= centre_of(pictures)
    return pictures
