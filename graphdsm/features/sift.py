"""The two picture encoders that learn their visual words from the collection itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from graphdsm.bundle import Bundle
from graphdsm.features.codebook import kmeans, nearest
from graphdsm.features.descriptors import SIDE, Patches, dense_patches, keypoint_sift, standard_size
from graphdsm.features.fisher import Mixture, fisher_vector, fit_mixture
from graphdsm.features.projection import Projection, fit_projection
from graphdsm.features.scanning import (
    Describe,
    Frames,
    PictureFeatures,
    PictureSource,
    Scanned,
    nothing_readable,
    read_files,
    scan,
)
from graphdsm.features.word_vectors import centred_vectors, summed_vectors
from graphdsm.workers import LOCAL, Workers


class _SampledEncoder(BaseEstimator):
    """Learns a code from the descriptions of a sample of pictures, then streams the others through it."""

    max_side: int
    sample_size: int

    def fit_transform(self, pictures: PictureSource, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Learn from the named pictures, and encode them."""
        skipped: dict[str, str] = {}
        sample = self._sample(pictures, names, self.sample_size, self._describe, workers, skipped)
        self._fit([one.description for one in sample])
        vectors = self._code([one.description for one in sample])
        done = {one.name: Scanned(one.name, vector, one.thumbnail) for one, vector in zip(sample, vectors)}
        del sample
        return self._complete(pictures, names, done, workers, skipped)

    def transform(self, pictures: PictureSource, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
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
        pictures: PictureSource,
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
            files = read_files(pictures, chosen, skipped, "Learning visual words")
            if sample := [one for batch in scan(files, describe, self.max_side, workers, skipped) for one in batch]:
                return sample
        raise nothing_readable(skipped)

    def _complete(
        self,
        pictures: PictureSource,
        names: Sequence[str],
        done: dict[str, Scanned],
        workers: Workers,
        skipped: dict[str, str],
    ) -> PictureFeatures:
        files = read_files(pictures, sorted(set(names) - done.keys() - skipped.keys()), skipped)
        for batch in scan(files, self._encode, self.max_side, workers, skipped):
            done.update((one.name, one) for one in batch)
        kept = [name for name in names if name in done]
        if not kept:
            raise nothing_readable(skipped)
        vectors = np.stack([done[name].description for name in kept])
        return PictureFeatures(kept, vectors, skipped, [done[name].thumbnail for name in kept])


class KeypointEncoder(_SampledEncoder):
    """The first paper's bag of visual words: a picture counts how many of its SIFT keypoints fall in each cluster."""

    max_side = 400
    sample_size = 1000
    points_per_word = 100
    rounds = 8

    def __init__(self, visual_words: int = 1000) -> None:
        self.visual_words = visual_words

    def word_vectors(self, vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
        """The sum of each word's histograms. ``links`` is words x pictures."""
        return summed_vectors(vectors, links)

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
    sample_size = 2000
    patch_pictures = 400
    patch_count = 32_000

    def __init__(self, dimensions: int = 384) -> None:
        self.dimensions = dimensions

    def fit_transform(self, pictures: PictureSource, names: Sequence[str], workers: Workers = LOCAL) -> PictureFeatures:
        """Learn from the named pictures, and encode them."""
        self.patches_each_ = self.patch_count // int(np.clip(len(names), 1, self.patch_pictures))
        sample = self._sample(pictures, names, self.patch_pictures, self._some_patches, workers, {})
        patches = Patches(*map(np.concatenate, zip(*(one.description for one in sample))))
        self.shape_ = fit_projection(patches.shape, 32, 0.5)
        self.colour_ = fit_projection(patches.colour, 16, 0.5)
        self.mixtures_ = [fit_mixture(points, 32) for points in self._views(patches)]
        return super().fit_transform(pictures, names, workers)

    def word_vectors(self, vectors: np.ndarray, links: sparse.csr_array) -> np.ndarray:
        """A unit vector for each word that has a picture, else zeros. ``links`` is words x pictures."""
        return centred_vectors(vectors, links)

    def to_bundle(self) -> Bundle:
        """Everything that ``restore_encoder`` needs."""
        parts = {"shape": self.shape_, "colour": self.colour_, "picture": self.picture_}
        parts |= {f"mixture{number}": mixture for number, mixture in enumerate(self.mixtures_)}
        arrays = {f"{name}_{field}": array for name, part in parts.items() for field, array in part._asdict().items()}
        return {"kind": "dense", **arrays}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The inverse of ``to_bundle``."""

        def part(name: str, kind: Any) -> Any:
            return kind(*(np.array(bundle[f"{name}_{field}"], np.float32) for field in kind._fields))

        encoder = cls()
        encoder.shape_, encoder.colour_ = part("shape", Projection), part("colour", Projection)
        encoder.picture_ = part("picture", Projection)
        encoder.mixtures_ = [part(f"mixture{number}", Mixture) for number in range(2)]
        return encoder

    def _some_patches(self, batch: list[Frames]) -> list[Patches]:
        random = np.random.default_rng(0)
        everything = (dense_patches(standard_size(frames[len(frames) // 2])) for frames in batch)
        chosen = ((patches, random.permutation(len(patches.place))[: self.patches_each_]) for patches in everything)
        return [Patches(*(part[rows] for part in patches)) for patches, rows in chosen]

    def _views(self, patches: Patches) -> list[np.ndarray]:
        place = patches.place * np.float32([0.2, 0.33, 0.66])
        return [np.hstack([self.shape_(patches.shape), place]), np.hstack([self.colour_(patches.colour), place])]

    def _describe(self, batch: list[Frames]) -> list[np.ndarray]:
        return [np.mean([self._describe_frame(frame) for frame in frames], axis=0) for frames in batch]

    def _describe_frame(self, frame: np.ndarray) -> np.ndarray:
        views = self._views(dense_patches(standard_size(frame)))
        return np.concatenate([fisher_vector(mixture, points) for mixture, points in zip(self.mixtures_, views)])

    def _fit(self, descriptions: list[np.ndarray]) -> None:
        self.picture_ = fit_projection(np.stack(descriptions), self.dimensions, 0.3)

    def _code(self, descriptions: list[np.ndarray]) -> np.ndarray:
        return self.picture_(np.stack(descriptions))
