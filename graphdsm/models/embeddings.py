"""Word vectors for several languages in one space, learned from aligned texts."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdsm._runtime.progress import progress
from graphdsm.errors import InputError
from graphdsm.models.base import unit
from graphdsm.models.saving import Model, SavedForm

_FEWEST_STEPS = 200


def margin_loss(
    left: np.ndarray, right: np.ndarray, groups: np.ndarray, margin: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The noise-contrastive large-margin loss of aligned rows, and its gradients for both sides.

    Row i of ``left`` is aligned with row i of ``right``, and the rows of other groups are its noise. The loss is the
    sum over i and noise j of ``max(0, margin - cos(l_i, r_i) + cos(l_i, r_j))``, and the same from right to left.
    """
    lengths = [np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-12) for side in (left, right)]
    left, right = left / lengths[0], right / lengths[1]
    cosines = left @ right.T
    bar = cosines.diagonal() - margin
    noise = groups[:, None] != groups
    forward, backward = noise & (cosines > bar[:, None]), noise & (cosines > bar)
    pull = np.add(forward, backward, dtype=cosines.dtype)
    violations = forward.sum(axis=1) + backward.sum(axis=0)
    np.fill_diagonal(pull, -violations)
    loss = float(np.vdot(pull, cosines) + margin * violations.sum())

    def along_sphere(gradient: np.ndarray, unit: np.ndarray, length: np.ndarray) -> np.ndarray:
        return (gradient - unit * np.einsum("ij,ij->i", gradient, unit)[:, None]) / length

    return loss, along_sphere(pull @ right, left, lengths[0]), along_sphere(pull.T @ left, right, lengths[1])


def aligned_pairs(groups: np.ndarray, langs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each text with a random partner from its group: in another language if there is one.

    A negative group is no group. Texts with no partner are left out.
    """
    texts = np.flatnonzero(groups >= 0)
    texts = texts[np.lexsort((langs[texts], groups[texts]))]
    first, size = _runs(groups[texts])
    own_first, own_size = _runs(groups[texts].astype(np.int64) * (int(langs.max(initial=0)) + 1) + langs[texts])
    monolingual = own_size == size
    own_first[monolingual], own_size[monolingual] = np.flatnonzero(monolingual), 1
    partner = first + rng.integers(np.maximum(size - own_size, 1))
    partner += own_size * (partner >= own_first)
    return texts[size > 1], texts[partner[size > 1]]


def _runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of the sorted keys, where its run of equal keys starts and how long it is."""
    _, first, run, size = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return first[run], size[run]


class Alignment(NamedTuple):
    """Each text's group (its row of translations, its picture or its class) or -1, and the margin to keep."""

    groups: np.ndarray
    margin: float


class MarginEmbedding(Model):
    """Additive word vectors, trained with AdaGrad on :func:`margin_loss`.

    A text is the sum of its words' vectors. These stay at unit length, as a layer stores them.
    """

    saved_form = SavedForm(
        "MarginEmbedding",
        settings=["dimensions", "epochs", "learning_rate", "batch_size", "seed"],
        fitted=["vectors_", "trained_"],
    )

    def __init__(
        self,
        dimensions: int = 256,
        epochs: int = 6,
        learning_rate: float = 2.0,
        batch_size: int = 128,
        seed: int = 0,
    ) -> None:
        self.dimensions = dimensions
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.seed = seed

    def fit(self, counts: sparse.csr_array, langs: np.ndarray, alignments: Sequence[Alignment]) -> MarginEmbedding:
        """Learn ``vectors_`` from texts-by-words counts and each text's language number.

        ``trained_`` marks the words that some aligned text holds; the others' vectors mean nothing.
        """
        rng = np.random.default_rng(self.seed)
        counts = sparse.csr_array(counts, dtype=np.float32)
        alignments = [Alignment(np.where(np.diff(counts.indptr), groups, -1), margin) for groups, margin in alignments]
        steps = sum(1 for _ in self._batches(alignments, langs, rng))
        if not steps:
            raise InputError(
                "No texts are aligned, so there is nothing to learn word vectors from. Give at least two rows of "
                "translations, or two pictures or labels that each have two or more texts."
            )
        self.vectors_ = unit(rng.standard_normal((counts.shape[1], self.dimensions), dtype=np.float32))
        self.trained_ = np.zeros(counts.shape[1], bool)
        squares = np.full(counts.shape[1], 1e-12, np.float32)
        epochs = max(self.epochs, math.ceil(_FEWEST_STEPS / steps))
        batches = (batch for _ in range(epochs) for batch in self._batches(alignments, langs, rng))
        for left, right, groups, margin in progress(batches, "Word vectors", epochs * steps):
            bags = counts[np.concatenate([left, right])]
            words, columns = np.unique(bags.indices, return_inverse=True)
            bags = sparse.csr_array((bags.data, columns, bags.indptr), shape=(bags.shape[0], len(words)))
            vectors = self.vectors_[words]
            texts = bags @ vectors
            _, *sides = margin_loss(texts[: len(left)], texts[len(left) :], groups, margin)
            gradient = bags.T @ np.concatenate(sides)
            squares[words] += np.einsum("ij,ij->i", gradient, gradient)
            gradient *= (self.learning_rate / np.sqrt(squares[words]))[:, None]
            self.vectors_[words] = unit(vectors - gradient)
            self.trained_[words] = True
        return self

    def _batches(
        self, alignments: Sequence[Alignment], langs: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, float]]:
        """One epoch of shuffled batches, each from one alignment: texts, partners, groups and margin."""
        batches = []
        for groups, margin in alignments:
            left, right = aligned_pairs(groups, langs, rng)
            if len(np.unique(groups[left])) > 1:
                for rows in np.array_split(rng.permutation(len(left)), math.ceil(len(left) / self.batch_size)):
                    batches.append((left[rows], right[rows], groups[left[rows]], margin))
        return (batches[i] for i in rng.permutation(len(batches)))
