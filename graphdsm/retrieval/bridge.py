"""Vectors in which words of different languages meet through their pictures, with no dictionary."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from graphdsm.features.projection import fit_projection
from graphdsm.models.base import membership, unit

LOOK_SHARE = 0.2
LOOK_SIZE = 48
DOUBT = 1.5


def bridge_vectors(uses: sparse.csr_array, langs: Sequence[str], pictures: np.ndarray) -> sparse.csr_array:
    """A row for each word. ``uses`` counts, for each word and picture, the picture's documents that have the word.

    The cosine of two words of different languages is (1 - s) cos(sqrt uses) + s cos(mean picture features), so words
    meet by sharing pictures and, where the languages share none, by having pictures that look alike. A column for
    each language lengthens the row of a word with m pictures by (m + DOUBT) / m, which lowers rare words' cosines.
    """
    shared = normalize(uses.sqrt())
    look = unit(shared @ unit(fit_projection(pictures, LOOK_SIZE, whitening=1)(pictures)))
    doubt = np.sqrt((1 + DOUBT / np.diff(uses.indptr)) ** 2 - 1)
    slack = membership(np.unique(langs, return_inverse=True)[1]).T * doubt[:, None]
    blocks = [(1 - LOOK_SHARE) ** 0.5 * shared, sparse.csr_array(LOOK_SHARE**0.5 * look), slack]
    return sparse.csr_array(sparse.hstack(blocks, format="csr", dtype=np.float32))
