"""The interface of a shared space of texts and pictures, and the array helpers that the estimators share."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from scipy import sparse

from graphdsm.errors import InputError
from graphdsm.models.saving import Model

Matrix = Any
"""Rows of features: a dense or a sparse array."""

MIN_PICTURES = 6


class SharedSpace(Model):
    """Maps texts and pictures to vectors of length at most 1, whose dot product says how well they match."""

    _takes_sparse = False

    def fit(self, texts: Matrix, pictures: Matrix, owners: Any = None, labels: Any = None) -> Self:
        """Learn from feature rows: dense or sparse arrays, or frames of numbers.

        Args:
            texts: A row for each text.
            pictures: A row for each picture.
            owners: For each text, the row of its picture. By default text ``i`` goes with picture ``i``.
            labels: A class for each text. Only the supervised space learns from it; the kernel methods use it to
                choose their settings.

        Returns:
            This space, fitted.

        Raises:
            InputError: A value is not finite, texts and owners differ in number, or there are under 6 pictures.

        Examples:
            >>> from graphdsm.models.contrastive import ContrastiveSpace
            >>> texts, pictures = np.eye(6).repeat(2, axis=0), np.eye(6)
            >>> space = ContrastiveSpace().fit(texts, pictures, owners=np.arange(6).repeat(2))
            >>> scores = space.transform_texts(texts[:4]) @ space.transform_pictures(pictures).T
            >>> scores.argmax(axis=1).tolist()
            [0, 0, 1, 1]
        """
        texts, pictures = as_rows(texts, self._takes_sparse), as_rows(pictures, self._takes_sparse)
        count = texts.shape[0]
        if owners is None:
            owners = np.arange(pictures.shape[0])
        if len(owners) != count:
            raise InputError(f"There are {count} texts for {len(owners)} pictures. Give one picture for each text.")
        used, owners = np.unique(owners, return_inverse=True)
        require_pictures(len(used))
        self._fit(texts, pictures[used], owners, None if labels is None else list(labels))
        return self

    def _fit(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, labels: Any) -> None:
        raise NotImplementedError

    def transform_texts(self, texts: Matrix) -> np.ndarray:
        """The vectors of texts, new ones included. ``fit`` has an example.

        Args:
            texts: Rows with the columns that ``fit`` had.

        Returns:
            A vector for each row.

        Raises:
            InputError: A value is not finite.
        """
        raise NotImplementedError

    def transform_pictures(self, pictures: Matrix) -> np.ndarray:
        """The vectors of pictures, new ones included. ``fit`` has an example.

        Args:
            pictures: Rows with the columns that ``fit`` had.

        Returns:
            A vector for each row.

        Raises:
            InputError: A value is not finite.
        """
        raise NotImplementedError

    def between_texts(self, vectors: np.ndarray) -> np.ndarray:
        """Texts' vectors in the form in which they are compared with each other, not with pictures.

        Args:
            vectors: What ``transform_texts`` gave.

        Returns:
            A vector for each row.

        Examples:
            >>> from graphdsm.models.contrastive import ContrastiveSpace
            >>> space = ContrastiveSpace().fit(np.eye(12), np.eye(6), owners=np.arange(6).repeat(2))
            >>> texts = space.between_texts(space.transform_texts(np.eye(12)))
            >>> int((texts[1:] @ texts[0]).argmax())  # Text 1 has the picture of text 0.
            0
        """
        return vectors

    def transform(self, texts: Matrix, pictures: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """``transform_texts`` and ``transform_pictures`` at once."""
        return self.transform_texts(texts), self.transform_pictures(pictures)


def require_pictures(count: int) -> None:
    """Refuse to learn from too few pairs."""
    if count < MIN_PICTURES:
        raise InputError(
            f"Too few pairs to learn from: the texts have only {count} pictures between them. "
            f"Give at least {MIN_PICTURES}; good results need hundreds."
        )


def as_rows(features: Matrix, keep_sparse: bool = False) -> Matrix:
    """Features as a float32 matrix of finite numbers."""
    if sparse.issparse(features):
        rows = sparse.csr_array(features, dtype=np.float32)
        rows = rows if keep_sparse else rows.toarray()
    else:
        try:
            rows = np.asarray(features, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError("Features must be a table of numbers. Leave out columns of text, and gaps.") from error
    if rows.ndim != 2 or not np.isfinite(rows.data if sparse.issparse(rows) else rows).all():
        raise InputError("Features must be a table of finite numbers, one row an item. Remove the rows with gaps.")
    return rows


def membership(groups: np.ndarray, count: int | None = None) -> sparse.csr_array:
    """The groups-by-items matrix whose product with rows sums them by group."""
    shape = (count or int(groups.max()) + 1, len(groups))
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), shape)


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; a row of zeros stays as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-20)
