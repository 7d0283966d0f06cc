"""The picture encoder that uses a pretrained model."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from graphdsm._runtime.checkpoints import find_checkpoint, lasting_name
from graphdsm._runtime.devices import one_thread_each
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError, StorageError
from graphdsm.features.pictures import backbones
from graphdsm.features.pictures.cache import Entry, FeatureCache, open_cache
from graphdsm.features.pictures.scanning import PictureFeatures, PictureReader, nothing_readable, read_files, scan
from graphdsm.features.pictures.word_vectors import whitened_vectors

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

    def fit_transform(self, pictures: PictureReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Note which weights the model has now, and encode the named pictures."""
        self.fingerprint_: str | None = None
        return self.transform(pictures, names, workers)

    def transform(self, pictures: PictureReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Encode the named pictures, or read them from the cache."""
        fingerprint = find_checkpoint(self.model).fingerprint()
        if getattr(self, "fingerprint_", None) not in (None, fingerprint):
            raise InputError(
                f"The model {self.model} has changed since the stored pictures were encoded with it. "
                "Put back its earlier files, or build again."
            )
        self.fingerprint_ = fingerprint
        skipped: dict[str, str] = {}
        with open_cache(f"{fingerprint}-{self.recipe}") as cache:
            keys = self._fill(cache, read_files(pictures, names, skipped), workers, skipped)
            kept = [name for name in names if name not in skipped]
            if not kept:
                raise nothing_readable(skipped)
            first = cache[keys[kept[0]]]
            vectors = np.empty((len(kept), *first.vector.shape), np.float32)
            regions = np.empty((len(kept), *first.regions.shape), np.float16) if self.regions else None
            thumbnails = []
            for row, name in enumerate(kept):
                entry = cache[keys[name]]
                vectors[row] = entry.vector
                thumbnails.append(entry.thumbnail)
                if regions is not None:
                    regions[row] = entry.regions
        return PictureFeatures(kept, vectors, skipped, thumbnails, regions)

    def word_vectors(self, vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
        """A unit vector for each word that has a picture, else zeros. ``links`` is words x pictures."""
        return whitened_vectors(vectors, links, WHITENING)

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

    def _fill(
        self, cache: FeatureCache, files: Iterator[tuple[str, bytes]], workers: Workers, skipped: dict[str, str]
    ) -> dict[str, bytes]:
        """Encode the files that the cache lacks, and give every file's key. If it lacks none, torch is not loaded."""
        keys = {}

        def is_new(file: tuple[str, bytes]) -> bool:
            name, content = file
            keys[name] = hashlib.sha256(content).digest()
            return keys[name] not in cache

        new = filter(is_new, files)
        if first := next(new, None):
            describe = partial(backbones.encode_pictures, lasting_name(self.model), str(self.fingerprint_), self.recipe)
            with one_thread_each():
                for batch in scan(chain([first], new), describe, MAX_SIDE, workers, skipped):
                    cache.update((keys[one.name], Entry(one.thumbnail, *one.description)) for one in batch)
        return keys
