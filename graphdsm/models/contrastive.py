"""Linear maps trained so that each text scores its own picture above the others (InfoNCE; Radford et al. 2021)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy import sparse

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.progress import progress
from graphdsm.models.base import Matrix, SharedSpace, as_rows, unit
from graphdsm.models.projection import Projection, fit_projection
from graphdsm.models.saving import Model, SavedForm

_BATCH = 1024
_MIN_STEPS = 120
_HUBNESS_SAMPLE = 4096
_ANCHOR = 0.3
_MAX_INPUTS = 1024
_FLAT = 0.3
"""An axis counts half between texts if the pictures' variance along it is this share of the mean."""


def contrastive_gradients(
    texts: np.ndarray, pictures: np.ndarray, owners: np.ndarray, temperature: float
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients, times the temperature, of the loss with respect to both sides' unscaled vectors.

    The loss sums, over pairs, -log P(picture | text) - log P(text | picture), where each P is a softmax of
    cosine / temperature over the batch.
    """
    x, y = unit(texts), unit(pictures)
    weights = np.exp((x @ y.T - 1) / temperature)
    counts = np.bincount(owners).astype(weights.dtype)
    slopes = weights * (1 / weights.sum(axis=1, keepdims=True) + counts / weights.sum(axis=0))
    slopes[np.arange(len(x)), owners] -= 2

    def through_scaling(gradient: np.ndarray, units: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        along = np.einsum("ij,ij->i", gradient, units)[:, None]
        return (gradient - units * along) / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3)

    return through_scaling(slopes @ y, x, texts), through_scaling(slopes.T @ x, y, pictures)


class LinearMap(Model):
    """One side's weights, learnt by AdaGrad with one step size a feature.

    Sparse features start from random weights, and training drops a share ``dropout`` of them. Dense ones are partly
    whitened, start from their principal axes, learn half as fast, and train with ``noise`` times their variance added.
    """

    saved_form = SavedForm(
        "LinearMap", settings=["n_components", "dropout", "noise", "rate"], fitted=["projection_", "weights_"]
    )

    def __init__(self, n_components: int, dropout: float, noise: float, rate: float) -> None:
        self.n_components = n_components
        self.dropout = dropout
        self.noise = noise
        self.rate = rate

    def start(self, rows: Matrix, rng: np.random.Generator) -> Matrix:
        """Set the first weights, and return the rows as ``forward`` takes them."""
        self.projection_ = None if sparse.issparse(rows) else fit_projection(rows, _MAX_INPUTS, whitening=0.6)
        inputs = self._inputs(rows)
        shape = inputs.shape[1], self.n_components
        if self.projection_ is None:
            self.weights_ = rng.standard_normal(shape, np.float32) * (0.3 / self.n_components**0.5)
        else:
            self.weights_ = np.eye(*shape, dtype=np.float32)
        self._squares = np.full(inputs.shape[1], 10, np.float32)
        return inputs

    def forward(self, batch: Matrix, rng: np.random.Generator) -> np.ndarray:
        """The vectors of a batch, which is first corrupted in place."""
        if sparse.issparse(batch):
            batch.data *= rng.random(batch.nnz, np.float32) >= self.dropout
        else:
            batch += (rng.random(batch.shape, np.float32) - 0.5) * (12 * self.noise / batch.shape[1]) ** 0.5
        return batch @ self.weights_

    def backward(self, batch: Matrix, gradient: np.ndarray, share: float) -> None:
        """Step against the gradient of the batch's vectors, at a share of the full rate."""
        if sparse.issparse(batch):
            columns = batch.tocsc()
            used = np.flatnonzero(np.diff(columns.indptr))
            _adagrad_step(self.weights_, self._squares, used, columns[:, used].T @ gradient, share * self.rate)
        else:
            _adagrad_step(
                self.weights_, self._squares, np.arange(batch.shape[1]), batch.T @ gradient, share * self.rate / 2
            )

    def transform(self, rows: Matrix) -> np.ndarray:
        """The rows' vectors, of length 1."""
        return unit(self._inputs(as_rows(rows, self.projection_ is None)) @ self.weights_)

    def _inputs(self, rows: Matrix) -> Matrix:
        return rows if self.projection_ is None else unit(Projection(*self.projection_)(rows))


@compiled(fastmath=True)
def _adagrad_step(
    weights: np.ndarray, squares: np.ndarray, rows: np.ndarray, gradients: np.ndarray, rate: float
) -> None:
    for place, row in enumerate(rows):
        gradient, weight, square = gradients[place], weights[row], np.float32(0)
        for k in range(len(gradient)):
            square += gradient[k] * gradient[k]
        squares[row] += square
        size = np.float32(rate / np.sqrt(squares[row]))
        for k in range(len(gradient)):
            weight[k] -= size * gradient[k]


class ContrastiveSpace(SharedSpace):
    """A linear map for each side, trained on batches of pairs, with a correction for hubs.

    A hub is an item that is close to very many of the other side. Its hubness h is the soft maximum of its cosines
    with a sample of the other side's training vectors, less the mean of that. Two added coordinates make the score
    nearly proportional to cos(text, picture) - ``hubness`` * (h(text) + h(picture)).

    Training leaves a text free in the directions in which no pictures differ. So two texts are compared along the
    pictures' principal axes, and an axis with hardly any spread hardly counts.

    Args:
        n_components: The size of the space, before the two added coordinates.
        epochs: Passes over the pairs. A small set gets more, up to 120 steps in all.
        temperature: Cosines are divided by this before the softmax.
        dropout: The share of sparse features that each step leaves out.
        noise: The variance added to dense features in training, as a share of their own.
        rate: AdaGrad's first learning rate.
        hubness: How much of an item's hubness is taken from its scores.
        random_state: The seed.

    Raises:
        InputError: From ``fit``, for rows that are not finite or too few.

    Examples:
        >>> space = ContrastiveSpace(n_components=8).fit(np.eye(6), np.eye(6)[::-1])
        >>> texts, pictures = space.transform(np.eye(6), np.eye(6))
        >>> (texts @ pictures.T).argmax(axis=1).tolist()
        [5, 4, 3, 2, 1, 0]
    """

    _takes_sparse = True

    saved_form = SavedForm(
        "ContrastiveSpace",
        settings=["n_components", "epochs", "temperature", "dropout", "noise", "rate", "hubness", "random_state"],
        fitted=["maps_", "banks_", "usual_", "picture_axes_"],
        defaults={"picture_axes_": None},
        attributes={"usual_": "mean_hubness_"},
    )

    def __init__(
        self,
        n_components: int = 192,
        epochs: int = 5,
        temperature: float = 0.08,
        dropout: float = 0.2,
        noise: float = 0.5,
        rate: float = 0.5,
        hubness: float = 0.8,
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.epochs = epochs
        self.temperature = temperature
        self.dropout = dropout
        self.noise = noise
        self.rate = rate
        self.hubness = hubness
        self.random_state = random_state

    def _fit(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, labels: Any) -> None:
        rng = np.random.default_rng(self.random_state)
        self.maps_ = [LinearMap(self.n_components, self.dropout, self.noise, self.rate) for _ in range(2)]
        text_map, picture_map = self.maps_
        x, y = text_map.start(texts, rng), picture_map.start(pictures, rng)
        per_epoch = math.ceil(len(owners) / _BATCH)
        epochs = max(self.epochs, math.ceil(_MIN_STEPS / per_epoch))
        batches = (batch for _ in range(epochs) for batch in np.array_split(rng.permutation(len(owners)), per_epoch))
        for step, batch in enumerate(progress(batches, "Aligning", epochs * per_epoch)):
            batch_owners, own = np.unique(owners[batch], return_inverse=True)
            batch_texts, batch_pictures = x[batch], y[batch_owners]
            vectors = text_map.forward(batch_texts, rng), picture_map.forward(batch_pictures, rng)
            text_gradient, picture_gradient = contrastive_gradients(*vectors, own, self.temperature)
            share = 1 - step / (epochs * per_epoch)
            text_map.backward(batch_texts, text_gradient, share)
            picture_map.backward(batch_pictures, picture_gradient, share)
        samples = (rows[rng.permutation(rows.shape[0])[:_HUBNESS_SAMPLE]] for rows in (texts, pictures))
        self.banks_ = [side.transform(rows) for side, rows in zip(self.maps_, samples)]
        self.mean_hubness_ = [float(self._hubness_of(self.banks_[side], side).mean()) for side in range(2)]
        _, spreads, axes = np.linalg.svd(self.banks_[1] - self.banks_[1].mean(axis=0), full_matrices=False)
        self.picture_axes_: np.ndarray | None = (
            axes.T * spreads / np.sqrt(spreads**2 + _FLAT * np.mean(spreads**2) + 1e-12)
        )

    def transform_texts(self, texts: Matrix) -> np.ndarray:
        return self._transform(texts, 0)

    def transform_pictures(self, pictures: Matrix) -> np.ndarray:
        return self._transform(pictures, 1)

    def between_texts(self, vectors: np.ndarray) -> np.ndarray:
        if self.picture_axes_ is None:
            return vectors
        return unit(np.hstack([unit(vectors[:, :-2] @ self.picture_axes_), vectors[:, -2:]]))

    def _transform(self, rows: Matrix, side: int) -> np.ndarray:
        vectors = self.maps_[side].transform(rows)
        added = np.full((len(vectors), 2), _ANCHOR, np.float32)
        added[:, side] = -self.hubness * (self._hubness_of(vectors, side) - self.mean_hubness_[side]) / _ANCHOR
        return unit(np.hstack([vectors, added])) * vectors.any(axis=1, keepdims=True)

    def _hubness_of(self, vectors: np.ndarray, side: int) -> np.ndarray:
        bank = self.banks_[1 - side].T / self.temperature
        blocks = np.array_split(vectors, len(vectors) // 512 + 1)
        return self.temperature * np.concatenate([np.log(np.exp(block @ bank).sum(axis=1)) for block in blocks])
