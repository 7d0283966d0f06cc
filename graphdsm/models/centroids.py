"""The correlated centroid space, C2SUR (Mogadala and Rettinger 2015)."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.cluster import KMeans

from graphdsm.models.base import Matrix, SharedSpace, unit
from graphdsm.models.kcca import KernelCCA
from graphdsm.models.saving import SavedForm

_SAMPLE = 10_000


class CentroidSpace(SharedSpace):
    """Kernel CCA, then k-means in each correlated space, then every point drawn towards the centroids near it.

    A point x becomes x + pull * sum_k p_k m_k, scaled to length 1, with p = softmax(sharpness * cos(x, m_k)).
    The space is meant for finding items of the same class, so without labels kernel CCA's settings are chosen with
    clusters of the texts standing in for classes.

    Args:
        space: The unfitted space to start from; by default ``KernelCCA()``.
        n_clusters: About the number of classes. By default the number of distinct labels, or 10 without labels.
        pull: How far a point moves towards the centroids.
        sharpness: How strongly the nearest centroids are preferred. None gives the nearest alone.
        random_state: The seed.

    Raises:
        InputError: From ``fit``, as for ``KernelCCA``.

    Examples:
        >>> texts = np.random.default_rng(0).normal(size=(90, 3))
        >>> pictures = np.tanh(texts)
        >>> CentroidSpace(n_clusters=4).fit(texts, pictures).text_centroids_.shape[0]
        4
    """

    saved_form = SavedForm(
        "CentroidSpace",
        settings=["space", "n_clusters", "pull", "sharpness", "random_state"],
        fitted=["space_", "text_centroids_", "picture_centroids_"],
    )

    def __init__(
        self,
        space: SharedSpace | None = None,
        n_clusters: int | None = None,
        pull: float = 1.0,
        sharpness: float | None = 10.0,
        random_state: int = 0,
    ) -> None:
        self.space = space
        self.n_clusters = n_clusters
        self.pull = pull
        self.sharpness = sharpness
        self.random_state = random_state

    def _fit(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, labels: Any) -> None:
        count = self.n_clusters or (10 if labels is None else len(set(labels)))
        classes = self._clusters(texts, count).labels_ if labels is None else labels
        self.space_ = clone(self.space or KernelCCA(random_state=self.random_state))
        self.space_.fit(texts, pictures, owners, classes)
        rng = np.random.default_rng(self.random_state)
        samples = [rows[rng.permutation(rows.shape[0])[:_SAMPLE]] for rows in (texts, pictures)]
        self.text_centroids_, self.picture_centroids_ = (
            self._clusters(points, count).cluster_centers_ for points in self.space_.transform(*samples)
        )

    def _clusters(self, points: np.ndarray, count: int) -> KMeans:
        distinct = len(np.unique(points[:_SAMPLE], axis=0))
        return KMeans(min(count, distinct), n_init=3, random_state=self.random_state).fit(points)

    def transform_texts(self, texts: Matrix) -> np.ndarray:
        return self._move(self.space_.transform_texts(texts), self.text_centroids_)

    def transform_pictures(self, pictures: Matrix) -> np.ndarray:
        return self._move(self.space_.transform_pictures(pictures), self.picture_centroids_)

    def _move(self, points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
        if self.sharpness is None:
            target = centroids[np.argmax(2 * points @ centroids.T - (centroids**2).sum(axis=1), axis=1)]
        else:
            target = softmax(self.sharpness * points @ unit(centroids).T, axis=1) @ centroids
        return unit(points + self.pull * target)
