"""How close a picture is to texts in general, under a picture-and-text model. Such hubs turn up for every query."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphdsm.models.saving import Model, SavedForm

TEMPERATURE = 0.01
_SAME_PICTURE = 0.999
_BLOCK = 1024


class Hubness(Model):
    """A bank of texts: their unit vectors, their languages, and the row of each one's picture in ``pictures``."""

    saved_form = SavedForm("Hubness", settings=["texts", "langs", "owners", "pictures"], fitted=[])

    def __init__(self, texts: np.ndarray, langs: Sequence[str], owners: np.ndarray, pictures: np.ndarray) -> None:
        self.texts = texts
        self.langs = langs
        self.owners = owners
        self.pictures = pictures

    @classmethod
    def of(cls, texts: np.ndarray, langs: Sequence[str], owners: np.ndarray, pictures: np.ndarray) -> Hubness:
        """A bank that keeps only the pictures that own a text, in half precision."""
        used, owners = np.unique(owners, return_inverse=True)
        return cls(texts.astype(np.float16), list(langs), owners, pictures[used].astype(np.float16))

    def transform(self, pictures: np.ndarray, langs: Sequence[str]) -> np.ndarray:
        """Pictures x languages: the mean of two soft maxima of cosines, over that language's texts and over all.

        A picture's own texts do not make it a hub: each counts as an average text.
        """
        texts, known = self.texts.astype(np.float32), self.pictures.astype(np.float32)
        in_language = np.array(self.langs)[:, None] == np.array(langs)
        in_language |= ~in_language.any(axis=0)
        shares = (in_language / in_language.sum(axis=0)).astype(np.float32)
        found = []
        for block in np.array_split(pictures, len(pictures) // _BLOCK + 1):
            cosines, is_own = block @ texts.T, (block @ known.T > _SAME_PICTURE)[:, self.owners]
            cosines = np.where(is_own, cosines.mean(axis=1, keepdims=True), cosines)
            odds = np.exp(cosines.astype(np.float64) / TEMPERATURE)
            found.append(TEMPERATURE * (np.log(odds @ shares) + np.log(odds.mean(axis=1, keepdims=True))) / 2)
        return np.vstack(found, dtype=np.float32)
