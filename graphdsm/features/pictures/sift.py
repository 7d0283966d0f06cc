"""The two picture encoders that learn their visual words from the collection itself."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.bundle import Bundle
from graphdsm.features.pictures.codebook import kmeans, nearest
from graphdsm.features.pictures.descriptors import SIDE, Patches, dense_patches, keypoint_sift
from graphdsm.features.pictures.fisher import Channel
from graphdsm.features.pictures.scanning import Describe, Frames, PictureFeatures, picture_scanner
from graphdsm.features.pictures.whitening import whitened_looks
from graphdsm.features.scanning import FileReader, Scanned, nothing_readable, read_files
from graphdsm.models.projection import Projection, fit_projection

COLOUR_WEIGHT = 0.8
PICTURE_WHITENING = 0.5
WORD_WHITENING = 0.4


class _SampledEncoder(BaseEstimator):
    """Learns a code from the descriptions of a sample of pictures, then streams the others through it."""

    max_side: int
    sample_size: int

    def fit_transform(self, pictures: FileReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Learn from the named pictures, and encode them."""
        skipped: dict[str, str] = {}
        sample = self._sample(pictures, names, self.sample_size, self._describe, workers, skipped)
        self._fit([one.description for one in sample])
        vectors = self._code([one.description for one in sample])
        done = {one.name: Scanned(one.name, vector, one.preview) for one, vector in zip(sample, vectors)}
        del sample
        return self._complete(pictures, names, done, workers, skipped)

    def transform(self, pictures: FileReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Encode new pictures in the fitted space."""
        return self._complete(pictures, names, {}, workers, {})

    def _describe(self, batch: list[Frames]) -> list[Any]:
        raise NotImplementedError

    def _fit(self, descriptions: list[Any]) -> None:
        raise NotImplementedError

    def _code(self, descriptions: list[Any]) -> np.ndarray:
        raise NotImplementedError

    def _encode(self, batch: list[Frames]) -> np.ndarray:
        return self._code(self._describe(batch))

    def _sample(
        self,
        pictures: FileReader,
        names: Sequence[str],
        size: int,
        describe: Describe,
        workers: Workers,
        skipped: dict[str, str],
    ) -> list[Scanned]:
        """Describe a seeded choice of pictures, and choose again while none of them can be read."""
        distinct = sorted(set(names))
        order = np.random.default_rng(0).permutation(len(distinct))
        for start in range(0, len(distinct), size):
            chosen = [distinct[position] for position in np.sort(order[start : start + size])]
            files = read_files(pictures, chosen, skipped, "pictures", "Learning visual words")
            batches = picture_scanner(describe, self.max_side).scan(files, workers, skipped)
            if sample := [one for batch in batches for one in batch]:
                return sample
        raise nothing_readable(skipped, "pictures")

    def _complete(
        self,
        pictures: FileReader,
        names: Sequence[str],
        done: dict[str, Scanned],
        workers: Workers,
        skipped: dict[str, str],
    ) -> PictureFeatures:
        files = read_files(pictures, sorted(set(names) - done.keys() - skipped.keys()), skipped, "pictures")
        for batch in picture_scanner(self._encode, self.max_side).scan(files, workers, skipped):
            done.update((one.name, one) for one in batch)
        kept = [name for name in names if name in done]
        if not kept:
            raise nothing_readable(skipped, "pictures")
        vectors = np.stack([done[name].description for name in kept])
        return PictureFeatures(kept, vectors, skipped, [done[name].preview for name in kept])


class KeypointEncoder(_SampledEncoder):
    """The first paper's bag of visual words: a picture counts how many of its SIFT keypoints fall in each cluster."""

    max_side = 400
    sample_size = 1000
    points_per_word = 100
    rounds = 8

    def __init__(self, visual_words: int = 1000) -> None:
        self.visual_words = visual_words

    def looks(self, vectors: np.ndarray) -> np.ndarray:
        """The first paper's rule: a word's vector is the sum of its pictures' histograms, as they are."""
        return vectors

    def to_bundle(self) -> Bundle:
        """Everything that ``restore_encoder`` needs."""
        return {"kind": "keypoints", "codebook": self.codebook_}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The inverse of ``to_bundle``."""
        encoder = cls()
        encoder.codebook_ = np.array(bundle["codebook"], np.float32)
        return encoder

    def _describe(self, batch: list[Frames]) -> list[np.ndarray]:
        return [np.concatenate([keypoint_sift(frame) for frame in frames]) for frames in batch]

    def _fit(self, descriptions: list[np.ndarray]) -> None:
        points = np.concatenate(descriptions)
        chosen = np.random.default_rng(0).permutation(len(points))[: self.visual_words * self.points_per_word]
        points = points[chosen].astype(np.float32)
        # With as many words as keypoints, no two pictures would share one.
        size = int(np.clip(len(points) // 4, 1, self.visual_words))
        self.codebook_ = kmeans(points, size, self.rounds) if len(points) else np.zeros((1, 128), np.float32)

    def _code(self, descriptions: list[np.ndarray]) -> np.ndarray:
        words = (nearest(self.codebook_, points.astype(np.float32)) for points in descriptions)
        return np.array([np.bincount(found, minlength=len(self.codebook_)) for found in words], np.float32)


class DenseEncoder(_SampledEncoder):
    """Fisher vectors of dense SIFT and of local colour, reduced to their principal axes."""

    max_side = 2 * SIDE
    sample_size = 6000
    patch_pictures = 400
    patch_count = 32_000

    def __init__(self, dimensions: int = 512) -> None:
        self.dimensions = dimensions

    def fit_transform(self, pictures: FileReader, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Learn from the named pictures, and encode them."""
        describe = partial(_some_patches, self.patch_count // int(np.clip(len(names), 1, self.patch_pictures)))
        sample = self._sample(pictures, names, self.patch_pictures, describe, workers, {})
        patches = Patches(*map(np.concatenate, zip(*(one.description for one in sample))))
        self.shape_ = Channel.fit(patches.shape, patches.place, dimensions=40, words=48)
        self.colour_ = Channel.fit(patches.colour, patches.place, dimensions=16, words=32)
        return super().fit_transform(pictures, names, workers)

    def looks(self, vectors: np.ndarray) -> np.ndarray:
        """What each of a collection's pictures adds to a word's vector."""
        return whitened_looks(vectors, WORD_WHITENING)

    def to_bundle(self) -> Bundle:
        """Everything that ``restore_encoder`` needs."""
        return {
            "kind": "dense",
            **self.shape_.to_bundle("shape"),
            **self.colour_.to_bundle("colour"),
            **self.picture_.to_bundle("picture"),
        }

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The inverse of ``to_bundle``."""
        encoder = cls()
        encoder.shape_ = Channel.from_bundle(bundle, "shape")
        encoder.colour_ = Channel.from_bundle(bundle, "colour")
        encoder.picture_ = Projection.from_bundle(bundle, "picture")
        return encoder

    def _describe(self, batch: list[Frames]) -> list[np.ndarray]:
        return [np.mean([self._describe_frame(frame) for frame in frames], axis=0) for frames in batch]

    def _describe_frame(self, frame: np.ndarray) -> np.ndarray:
        shape, colour, place = dense_patches(frame)
        return np.concatenate([self.shape_(shape, place), COLOUR_WEIGHT * self.colour_(colour, place)])

    def _fit(self, descriptions: list[np.ndarray]) -> None:
        self.picture_ = fit_projection(np.stack(descriptions), self.dimensions, PICTURE_WHITENING)

    def _code(self, descriptions: list[np.ndarray]) -> np.ndarray:
        return self.picture_(np.stack(descriptions))


def _some_patches(count: int, batch: list[Frames]) -> list[Patches]:
    random, chosen = np.random.default_rng(0), []
    for frames in batch:
        patches = dense_patches(frames[len(frames) // 2])
        rows = random.permutation(len(patches.place))[:count]
        chosen.append(Patches(*(part[rows] for part in patches)))
    return chosen
