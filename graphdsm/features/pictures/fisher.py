"""Fisher vectors (Perronnin, Sánchez and Mensink 2010): how a set of descriptors departs from a Gaussian mixture."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.features.pictures.codebook import kmeans
from graphdsm.models.projection import Projection, fit_projection

KMEANS_ROUNDS = 6
EM_ROUNDS = 8
VARIANCE_FLOOR = 0.004
"""For points whose total variance is about 1."""

DAMPING = 40.0
"""About the size of one gradient of a usual picture. Without it, a picture that fits the mixture is stretched noise."""

HISTOGRAM_WEIGHT = 0.7


class Mixture(NamedTuple):
    """One Gaussian with a diagonal covariance for each visual word."""

    means: np.ndarray
    variances: np.ndarray
    shares: np.ndarray


class Channel(NamedTuple):
    """Codes one kind of patch descriptor: its principal axes, joined by the patch's place, under a mixture."""

    projection: Projection
    mixture: Mixture

    @classmethod
    def fit(cls, descriptors: np.ndarray, places: np.ndarray, dimensions: int, words: int) -> Channel:
        """Learn from the patches of many pictures."""
        projection = fit_projection(descriptors, dimensions, whitening=0.5)
        return cls(projection, fit_mixture(np.hstack([projection(descriptors), places]), words))

    def __call__(self, descriptors: np.ndarray, places: np.ndarray) -> np.ndarray:
        return fisher_vector(self.mixture, np.hstack([self.projection(descriptors), places]))

    def to_bundle(self, name: str) -> Bundle:
        """The arrays, under keys that start with ``name``."""
        return {
            **self.projection.to_bundle(name),
            f"{name}_words_means": self.mixture.means,
            f"{name}_words_variances": self.mixture.variances,
            f"{name}_words_shares": self.mixture.shares,
        }

    @classmethod
    def from_bundle(cls, bundle: Bundle, name: str) -> Channel:
        mixture = Mixture(
            means=np.array(bundle[f"{name}_words_means"]),
            variances=np.array(bundle[f"{name}_words_variances"]),
            shares=np.array(bundle[f"{name}_words_shares"]),
        )
        return cls(Projection.from_bundle(bundle, name), mixture)


def fit_mixture(points: np.ndarray, size: int) -> Mixture:
    """At most ``size`` Gaussians, by EM from k-means."""
    means = kmeans(points, size, KMEANS_ROUNDS)
    variances = np.broadcast_to(points.var(axis=0) / 2 + VARIANCE_FLOOR, means.shape)
    mixture = Mixture(means, variances, np.full(len(means), 1 / len(means), np.float32))
    for _ in range(EM_ROUNDS):
        counts, sums, squares = _moments(mixture, points)
        means = sums / counts
        variances = np.maximum(squares / counts - means**2, 0) + VARIANCE_FLOOR
        mixture = Mixture(means, variances, (counts[:, 0] + 1) / (len(points) + len(means)))
    return mixture


def fisher_vector(mixture: Mixture, points: np.ndarray) -> np.ndarray:
    """Signed square roots of the gradients by each Gaussian's mean and variance, then of its part of the points."""
    means, variances, shares = mixture
    counts, sums, squares = _moments(mixture, points)
    by_mean = (sums - counts * means) / np.sqrt(variances)
    by_variance = ((squares - 2 * means * sums + counts * means**2) / variances - counts) * 0.5**0.5
    vector = (np.hstack([by_mean, by_variance]) / np.sqrt(shares[:, None])).ravel()
    size = np.abs(vector)
    roots = np.copysign(np.sqrt(size / (size.sum() + DAMPING * len(size))), vector)
    return np.concatenate([roots, HISTOGRAM_WEIGHT * np.sqrt(counts[:, 0] / len(points))])


def _moments(mixture: Mixture, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each Gaussian's part of the points' number, sum and sum of squares.

    A log density is linear in (1, x, x²), so both the posteriors and the moments are one matrix product.
    """
    means, variances, shares = mixture
    constants = np.log(shares) - 0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)
    powers = np.hstack([np.ones((len(points), 1), np.float32), points, points * points]).T
    posteriors = np.hstack([constants[:, None], means / variances, -0.5 / variances]) @ powers
    posteriors -= posteriors.max(axis=0)
    # The lower bound keeps out subnormal numbers, which are slow.
    np.exp(np.maximum(posteriors, -30, out=posteriors), out=posteriors)
    posteriors /= posteriors.sum(axis=0)
    moments = posteriors @ powers.T
    return moments[:, :1], moments[:, 1 : 1 + points.shape[1]], moments[:, 1 + points.shape[1] :]
