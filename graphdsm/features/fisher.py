"""Fisher vectors (Perronnin, Sánchez and Mensink 2010), with each descriptor given to its nearest visual word."""

from __future__ import annotations

from typing import NamedTuple

import numba
import numpy as np

from graphdsm.features.codebook import group_means, kmeans, nearest

ROUNDS = 12


class Mixture(NamedTuple):
    """One Gaussian with a diagonal covariance for each visual word."""

    centres: np.ndarray
    deviations: np.ndarray
    shares: np.ndarray


def fit_mixture(points: np.ndarray, size: int) -> Mixture:
    """Summarise each of at most ``size`` k-means clusters."""
    labels = nearest(kmeans(points, size, ROUNDS), points)
    centres = group_means(points, labels)
    variances = np.maximum(group_means(points * points, labels) - centres * centres, 0)
    counts = np.unique(labels, return_counts=True)[1]
    floor = 0.02 * points.var(axis=0) + 1e-6
    return Mixture(centres, np.sqrt(variances + floor), (counts / len(points)).astype(np.float32))


def fisher_vector(mixture: Mixture, points: np.ndarray) -> np.ndarray:
    """How the points differ from each Gaussian in mean, variance and number: signed square roots, at unit length."""
    vector = _gradients(points, nearest(mixture.centres, points), *mixture).ravel()
    vector = np.copysign(np.sqrt(np.abs(vector)), vector)
    return vector / max(np.linalg.norm(vector), np.float32(1e-12))


@numba.njit(cache=True, nogil=True)
def _gradients(
    points: np.ndarray, labels: np.ndarray, centres: np.ndarray, deviations: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    words, width = centres.shape
    sums = np.zeros((words, 2 * width + 1), np.float32)
    scales = np.float32(1) / deviations
    for row, word in enumerate(labels):
        point, centre, scale, first, second = points[row], centres[word], scales[word], sums[word], sums[word, width:]
        for column in range(width):
            z = (point[column] - centre[column]) * scale[column]
            first[column] += z
            second[column] += (z * z - np.float32(1)) * np.float32(0.5**0.5)
        sums[word, -1] += 1
    for word in range(words):
        sums[word, -1] -= shares[word] * len(points)
        sums[word] /= np.sqrt(shares[word])
    return sums
