"""The sound encoder: descriptors or a pretrained model, and then one space for sounds and words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize

from graphdsm._runtime.checkpoints import find_checkpoint, lasting_name
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.bundle import Bundle
from graphdsm.errors import StorageError
from graphdsm.features.cache import open_cache, unchanged_fingerprint
from graphdsm.features.scanning import FileReader, Scanner, nothing_readable, read_files
from graphdsm.features.sounds import backbones, descriptors
from graphdsm.features.sounds.excerpts import excerpt
from graphdsm.loaders import decode_sound
from graphdsm.models.projection import Projection, centre_of, fit_projection

RECIPE = 1
"""Numbers the way in which a recording becomes a vector."""
DIMENSIONS = 192
WHITENING = 1.0


@dataclass(frozen=True)
class SoundFeatures:
    """Row-aligned features of the sounds that could be read, in the order asked for."""

    names: list[str]
    vectors: np.ndarray
    skipped: dict[str, str]
    """Why each of the other sounds could not be used."""
    excerpts: list[bytes]


class SoundEncoder:
    """``model`` is "mfcc", or a pretrained model's Hugging Face name or folder, whose vectors are cached."""

    projection: Projection
    centre: np.ndarray

    def __init__(self, model: str = "mfcc", fingerprint: str | None = None) -> None:
        self.model, self.fingerprint = model, fingerprint

    @property
    def is_pretrained(self) -> bool:
        return self.model.lower() != "mfcc"

    def transform(self, sounds: FileReader, names: Sequence[str], workers: Workers = LOCAL) -> SoundFeatures:
        """Describe the named sounds. Damaged and silent ones are skipped; if all are, that is an InputError."""
        skipped: dict[str, str] = {}
        if self.is_pretrained:
            return self._from_model(sounds, names, workers, skipped)
        scanner = _scanner(descriptors.describe_sounds, descriptors.RATE)
        batches = scanner.scan(read_files(sounds, names, skipped, "sounds"), workers, skipped)
        if not (found := [one for batch in batches for one in batch]):
            raise nothing_readable(skipped, "sounds")
        vectors = np.array([one.description for one in found])
        return SoundFeatures([one.name for one in found], vectors, skipped, [one.preview for one in found])

    def _from_model(
        self, sounds: FileReader, names: Sequence[str], workers: Workers, skipped: dict[str, str]
    ) -> SoundFeatures:
        self.fingerprint = unchanged_fingerprint(self.model, self.fingerprint, "sounds")
        describe = partial(backbones.encode_sounds, lasting_name(self.model), self.fingerprint)
        scanner = _scanner(describe, backbones.sampling_rate(find_checkpoint(self.model)))
        with open_cache("sounds", f"{self.fingerprint}-{RECIPE}") as cache:
            kept = cache.fill(sounds, names, scanner, workers, skipped)
            entries = [cache[name] for name in kept]
        return SoundFeatures(kept, np.array([x.vector for x in entries]), skipped, [x.preview for x in entries])

    def fit(self, vectors: np.ndarray) -> Self:
        """Learn the space from a collection, with no use of its tags: standardise each feature, then whiten."""
        mean = vectors.mean(axis=0) if len(vectors) > 1 else np.zeros_like(vectors[0])
        spread = vectors.std(axis=0)
        spread += spread.mean() or 1  # A feature that hardly varies here must not decide for a new sound.
        whitening = fit_projection((vectors - mean) / spread, DIMENSIONS, WHITENING)
        axes = whitening.axes / spread[:, None]
        self.projection = Projection(axes, mean @ axes + whitening.offset)
        self.centre = centre_of(normalize(self.projection(vectors)))
        return self

    def project(self, vectors: np.ndarray) -> np.ndarray:
        """How each sound differs from the average one. A word's vector is the sum of these over its sounds."""
        return normalize(self.projection(vectors)) - self.centre

    def to_bundle(self) -> Bundle:
        """The fitted space, with the model's name and checksum but not its weights."""
        model = lasting_name(self.model) if self.is_pretrained else self.model
        settings = {"model": model, "fingerprint": self.fingerprint, "recipe": RECIPE}
        return {**settings, "centre": self.centre, **self.projection.to_bundle("space")}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        if bundle["recipe"] > RECIPE:
            raise StorageError(f"The sounds were encoded by an unknown recipe, {bundle['recipe']}. Upgrade graphdsm.")
        encoder = cls(bundle["model"], bundle["fingerprint"])
        encoder.projection, encoder.centre = Projection.from_bundle(bundle, "space"), np.array(bundle["centre"])
        return encoder


def _scanner(describe: Callable[[list[np.ndarray]], Iterable[Any]], rate: int) -> Scanner:
    return Scanner(partial(decode_sound, rate=rate), describe, partial(excerpt, rate=rate))
