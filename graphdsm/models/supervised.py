"""A shared space of class probabilities, for documents that have labels."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from graphdsm.errors import InputError
from graphdsm.models.base import Matrix, SharedSpace, membership
from graphdsm.models.kcca import whitener
from graphdsm.models.kernels import WITH_WIDTH, KernelMap, choose_kernel
from graphdsm.models.saving import Model, SavedForm

_GAMMAS = (1.0, 2.0, 4.0)
_RIDGES = (0.3, 1.0, 3.0, 10.0)
_CALIBRATION_C = 30


def ridge_regression(features: np.ndarray, targets: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """The weights for centred features, and each row's prediction by the model fitted without that row."""
    factor = whitener(features.T @ features, ridge)
    weights = cho_solve((factor, True), features.T @ targets, check_finite=False)
    whitened = solve_triangular(factor, features.T, lower=True, check_finite=False)
    leverage = np.einsum("ij,ij->j", whitened, whitened) + 1 / len(features)
    residuals = targets - targets.mean(axis=0) - features @ weights
    return weights, targets - residuals / (1 - leverage)[:, None]


class KernelClassifier(Model):
    """Kernel ridge regression onto the classes, tuned and turned into probabilities on its leave-one-out outputs."""

    saved_form = SavedForm(
        "KernelClassifier", settings=["kernel", "random_state"], fitted=["map_", "ridge_", "weights_", "bias_"]
    )

    def __init__(self, kernel: str = "auto", random_state: int = 0) -> None:
        self.kernel = kernel
        self.random_state = random_state

    def fit_transform(self, rows: np.ndarray, shares: np.ndarray, hints: np.ndarray | None = None) -> np.ndarray:
        """Learn each row's share in each class, and return the rows' leave-one-out probabilities.

        ``hints`` are another view's probabilities. Regressing halfway towards them smooths the labels' noise.
        """
        targets = shares if hints is None else (shares + hints) / 2
        kernel = choose_kernel(self.kernel, rows)
        least = np.inf
        for gamma in _GAMMAS if kernel in WITH_WIDTH else (1.0,):
            kernel_map = KernelMap(kernel, gamma, random_state=self.random_state)
            features = kernel_map.fit_transform(rows)
            for ridge in _RIDGES:
                weights, predicted = ridge_regression(features, targets, ridge)
                if (error := np.square(predicted - targets).sum()) < least:
                    least, held_out = error, predicted - targets.mean(axis=0)
                    self.map_, self.ridge_, self.weights_ = kernel_map, ridge, weights
        row, kind = np.nonzero(shares)
        calibration = LogisticRegression(C=_CALIBRATION_C, max_iter=500).fit(held_out[row], kind, shares[row, kind])
        slopes, self.bias_ = calibration.coef_, calibration.intercept_
        if len(slopes) == 1:  # With two classes, scikit-learn gives only the second one's logit; the first's is 0.
            slopes = np.vstack([np.zeros_like(slopes), slopes])
            self.bias_ = np.append(0, self.bias_)
        self.weights_ = self.weights_ @ slopes.T
        return calibration.predict_proba(held_out).astype(np.float32)

    def predict_proba(self, rows: Matrix) -> np.ndarray:
        """The probability of each class."""
        return softmax(self.map_.transform(rows) @ self.weights_ + self.bias_, axis=1).astype(np.float32)


class SupervisedSpace(SharedSpace):
    """Each item becomes its class probabilities, so a dot product is the chance that two share a class.

    Args:
        kernel: As for ``KernelCCA``, but one for both sides.
        random_state: The seed.

    Attributes:
        classes_: The labels, in the order of a vector's columns.

    Raises:
        InputError: From ``fit``, also if a text has no label or there is only one class.

    Examples:
        >>> texts = np.random.default_rng(0).normal(size=(90, 3))
        >>> pictures = np.tanh(texts)
        >>> space = SupervisedSpace().fit(texts, pictures, labels=np.where(texts[:, 0] > 0, "right", "left"))
        >>> space.classes_[space.transform_pictures([[0.9, 0, 0]]).argmax()]
        'right'
    """

    saved_form = SavedForm(
        "SupervisedSpace",
        settings=["kernel", "random_state"],
        fitted=["classes_", "texts_", "pictures_"],
        attributes={"texts_": "text_classifier_", "pictures_": "picture_classifier_"},
    )

    def __init__(self, kernel: str = "auto", random_state: int = 0) -> None:
        self.kernel = kernel
        self.random_state = random_state

    def _fit(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, labels: Any) -> None:
        if labels is None or None in labels or len(set(labels)) < 2:
            raise InputError(
                "The supervised method needs a label for every document, and at least two classes. "
                "Fill the `label` column, or choose another method."
            )
        classes, kinds = np.unique(labels, return_inverse=True)
        self.classes_ = classes.tolist()
        targets = np.eye(len(classes), dtype=np.float32)[kinds]
        self.text_classifier_ = KernelClassifier(self.kernel, self.random_state)
        self.picture_classifier_ = KernelClassifier(self.kernel, self.random_state)
        hints = self.text_classifier_.fit_transform(texts, targets)
        means = normalize(membership(owners), "l1")
        self.picture_classifier_.fit_transform(pictures, means @ targets, means @ hints)

    def transform_texts(self, texts: Matrix) -> np.ndarray:
        return self.text_classifier_.predict_proba(texts)

    def transform_pictures(self, pictures: Matrix) -> np.ndarray:
        return self.picture_classifier_.predict_proba(pictures)
