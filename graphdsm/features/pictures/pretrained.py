"""The picture encoder that uses a pretrained model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from graphdsm._runtime.checkpoints import lasting_name
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.bundle import Bundle
from graphdsm.errors import StorageError
from graphdsm.features.cache import open_cache, unchanged_fingerprint
from graphdsm.features.pictures import backbones
from graphdsm.features.pictures.scanning import PictureFeatures, picture_scanner
from graphdsm.features.pictures.whitening import whitened_looks
from graphdsm.features.scanning import FileReader

MAX_SIDE = 512
WHITENING = 0.7


class PretrainedEncoder(BaseEstimator):
    """The vectors of a Hugging Face model or of a local folder, cached by each file's content.

    With ``regions``, the features also hold a 4 x 4 grid of region vectors a picture. ``recipe`` numbers the way in
    which the model's output becomes a vector: a stored encoder keeps the one that it was made with.
    """

    def __init__(self, model: str, regions: bool = False, recipe: int = backbones.RECIPE) -> None:
        self.model = model
        self.regions = regions
        self.recipe = recipe

    def fit_transform(self, pictures: FileReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Note which weights the model has now, and encode the named pictures."""
        self.fingerprint_: str | None = None
        return self.transform(pictures, names, workers)

    def transform(self, pictures: FileReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Encode the named pictures, or read them from the cache."""
        self.fingerprint_ = unchanged_fingerprint(self.model, getattr(self, "fingerprint_", None), "pictures")
        describe = partial(backbones.encode_pictures, lasting_name(self.model), self.fingerprint_, self.recipe)
        skipped: dict[str, str] = {}
        with open_cache("pictures", f"{self.fingerprint_}-{self.recipe}") as cache:
            kept = cache.fill(pictures, names, picture_scanner(describe, MAX_SIDE), workers, skipped)
            first = cache[kept[0]]
            vectors = np.empty((len(kept), *first.vector.shape), np.float32)
            regions = np.empty((len(kept), *first.regions.shape), np.float16) if self.regions else None
            thumbnails = []
            for row, name in enumerate(kept):
                entry = cache[name]
                vectors[row] = entry.vector
                thumbnails.append(entry.preview)
                if regions is not None:
                    regions[row] = entry.regions
        return PictureFeatures(kept, vectors, skipped, thumbnails, regions)

    def looks(self, vectors: np.ndarray) -> np.ndarray:
        """What each of a collection's pictures adds to a word's vector."""
        return whitened_looks(vectors, WHITENING)

    def to_bundle(self) -> Bundle:
        """Everything that ``restore_encoder`` needs: the model's name, checksum and recipe, not its weights."""
        return {
            "kind": "pretrained",
            "model": lasting_name(self.model),
            "fingerprint": getattr(self, "fingerprint_", None),
            "recipe": self.recipe,
        }

    @classmethod
    def from_bundle(cls, bundle: Bundle, regions: bool = False) -> Self:
        """The inverse of ``to_bundle``."""
        recipe = bundle.get("recipe", backbones.FIRST_RECIPE)
        if recipe > backbones.RECIPE:
            raise StorageError(f"The pictures were encoded by an unknown recipe, {recipe}. Upgrade graphdsm.")
        encoder = cls(bundle["model"], regions, recipe)
        encoder.fingerprint_ = bundle["fingerprint"]
        return encoder
