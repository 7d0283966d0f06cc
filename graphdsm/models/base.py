"""What the estimators share: one way to be saved, and the interface of a shared space."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError, StorageError

Matrix = Any
"""Rows of features: a dense or a sparse array."""

MIN_PICTURES = 6


class Model(BaseEstimator):
    """A scikit-learn estimator that becomes a Bundle of arrays and JSON, and so needs no pickle."""

    _kinds: ClassVar[dict[str, type[Model]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        Model._kinds[cls.__name__] = cls

    def to_bundle(self) -> Bundle:
        """The parameters and everything fitted, nested models included."""
        arrays: dict[str, Any] = {}
        return {"model": _describe(self, arrays), **arrays}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The model that ``to_bundle`` saved. Only graphdsm's own classes are ever made."""
        try:
            model = _restore(bundle["model"], bundle)
        except (KeyError, TypeError, ValueError) as error:
            raise StorageError(f"The saved model is damaged or newer than this graphdsm ({error}).") from error
        if not isinstance(model, cls):
            raise StorageError(f"The saved model is a {type(model).__name__}, not a {cls.__name__}.")
        return model


def _describe(value: Any, arrays: dict[str, Any]) -> Any:
    """JSON for a value, in which every object has one key that says what it holds."""
    if isinstance(value, Model):
        state = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        return {type(value).__name__: _describe(state, arrays)}
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        name = f"array{len(arrays)}"
        arrays[name] = np.ascontiguousarray(value) if isinstance(value, np.ndarray) else sparse.csr_array(value)
        return {"array": name}
    if isinstance(value, dict):
        return {"dict": [[name, _describe(item, arrays)] for name, item in value.items()]}
    if isinstance(value, list | tuple):
        return [_describe(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _restore(value: Any, bundle: Bundle) -> Any:
    if isinstance(value, list):
        return [_restore(item, bundle) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "array":
        return bundle[content]
    if kind == "dict":
        return {name: _restore(item, bundle) for name, item in content}
    model = object.__new__(Model._kinds[kind])
    model.__dict__.update(_restore(content, bundle))
    return model


class SharedSpace(Model):
    """Maps texts and pictures to vectors of length at most 1, whose dot product says how well they match."""

    _takes_sparse = False

    def fit(self, texts: Matrix, pictures: Matrix, owners: Any = None, labels: Any = None) -> Self:
        """Learn from feature rows. Text ``i`` goes with picture ``owners[i]``; by default, with picture ``i``.

        ``labels`` holds a class for each text. Only the supervised space learns from it; the kernel methods use it
        to choose their settings.
        """
        texts, pictures = as_rows(texts, self._takes_sparse), as_rows(pictures, self._takes_sparse)
        count = texts.shape[0]
        if owners is None:
            owners = np.arange(pictures.shape[0])
        if len(owners) != count:
            raise InputError(f"There are {count} texts for {len(owners)} pictures. Give one picture for each text.")
        used, owners = np.unique(owners, return_inverse=True)
        require_pictures(len(used))
        self._fit(texts, pictures[used], owners, labels)
        return self

    def _fit(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, labels: Any) -> None:
        raise NotImplementedError

    def transform_texts(self, texts: Matrix) -> np.ndarray:
        """The vectors of texts, new ones included."""
        raise NotImplementedError

    def transform_pictures(self, pictures: Matrix) -> np.ndarray:
        """The vectors of pictures, new ones included."""
        raise NotImplementedError

    def transform(self, texts: Matrix, pictures: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """Both at once."""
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
        rows = np.asarray(features, np.float32)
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
