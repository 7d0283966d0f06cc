"""Regularised kernel canonical correlation analysis (Hardoon, Szedmak and Shawe-Taylor 2004)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cholesky, eigh, solve_triangular

from graphdsm.models.base import Matrix, SharedSpace, membership, unit
from graphdsm.models.kernels import WITH_WIDTH, KernelMap, choose_kernel
from graphdsm.models.ranking import ranking_measures
from graphdsm.models.saving import SavedForm

GAMMAS = (0.1, 0.3, 1.0, 3.0, 10.0)
RIDGES = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_SEARCH_PICTURES = 1500
_SEARCH_TEXTS = 3000
_SEARCH_TOL = 0.1
_LEAST_GAIN = 0.005


class Hyperparameters(NamedTuple):
    """The kernel widths and penalties of the two views."""

    text_gamma: float
    picture_gamma: float
    text_ridge: float
    picture_ridge: float


_START = Hyperparameters(text_gamma=3.0, picture_gamma=3.0, text_ridge=100.0, picture_ridge=1.0)


def whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """The lower Cholesky factor of ``covariance + ridge I``."""
    penalised = covariance.copy()
    penalised[np.diag_indices_from(penalised)] += max(ridge, 1e-6 * float(covariance.trace()))
    return cholesky(penalised.T, lower=True, overwrite_a=True, check_finite=False)


def canonical_axes(cross: np.ndarray, left: np.ndarray, right: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each view's first ``count`` axes, scaled by their correlations, from the cross-covariance and two whiteners."""
    if len(left) > len(right):
        return canonical_axes(cross.T, right, left, count)[::-1]

    def solve(factor: np.ndarray, values: np.ndarray, trans: int = 0) -> np.ndarray:
        return solve_triangular(factor, values, trans, lower=True, check_finite=False)

    whitened = solve(right, solve(left, cross).T)
    size = len(left)
    squares, axes = eigh(whitened.T @ whitened, subset_by_index=(max(size - count, 0), size - 1), check_finite=False)
    squares, axes = np.maximum(squares[::-1], 0), axes[:, ::-1]
    return solve(left, axes * np.sqrt(squares), 1), solve(right, whitened @ axes, 1)


def climb(grids: Sequence[Sequence[float]], start: Sequence[float], score: Callable[..., float]) -> list[float]:
    """Tune one setting after another, last first, stepping along its grid for as long as the score clearly rises."""
    best = [min(grid, key=lambda value: abs(np.log(value / first))) for grid, first in zip(grids, start)]
    score = cache(score)
    for which in reversed(range(len(grids))):
        grid, first = sorted(grids[which]), best[which]
        for step in (1, -1):
            while 0 <= (place := grid.index(best[which]) + step) < len(grid):
                trial = [*best[:which], grid[place], *best[which + 1 :]]
                if score(*trial) <= score(*best) + _LEAST_GAIN * abs(score(*best)):
                    break
                best = trial
            if best[which] != first:
                break
    return best


class KernelCCA(SharedSpace):
    """The directions in two kernels' feature spaces along which texts and their pictures agree most.

    It maximises a'Cxy b under a'(Cxx + ridge I)a = b'(Cyy + ridge I)b = 1, where C are sums over pairs of products
    of ``KernelMap`` features. Axes are weighted by their correlation, and vectors have length 1.

    ``kernel``, ``gamma`` and ``ridge`` take one value or a (texts, pictures) pair. Where ``gamma`` or ``ridge`` is
    None, cross-validation over the training pictures chooses it, for the lowest mean log rank of a held-out text's
    own picture or, given labels, for the highest MAP by class.

    Args:
        n_components: How many axes to keep.
        kernel: "linear", "rbf", "chi2", "intersection", or "auto": chi-squared for histograms and otherwise RBF.
        gamma: The narrowness of an RBF or chi-squared kernel, in units of one over the mean distance between rows.
        ridge: The penalty.
        cv: How many folds. With 0, nothing is held out.
        max_exact: Up to this many rows, the whole kernel matrix is used.
        n_landmarks: Beyond that, how many rows Nystroem's approximation uses.
        random_state: The seed.

    Attributes:
        settings_: The gammas and ridges that were chosen.
        correlation_: The first axis's correlation on held-out pairs. On training pairs it is near 1 even for noise.

    Raises:
        InputError: From ``fit``, also if the kernel is unknown, a histogram is negative, or all rows are the same.

    Examples:
        >>> texts = np.random.default_rng(0).normal(size=(90, 3))
        >>> pictures = np.tanh(texts)
        >>> KernelCCA().fit(texts, pictures).correlation_ > 0.9
        True
    """

    saved_form = SavedForm(
        "KernelCCA",
        settings=["n_components", "kernel", "gamma", "ridge", "cv", "max_exact", "n_landmarks", "random_state"],
        fitted=["settings_", "correlation_", "text_map_", "picture_map_", "text_axes_", "picture_axes_"],
    )

    def __init__(
        self,
        n_components: int = 64,
        kernel: str | Sequence[str] = "auto",
        gamma: float | Sequence[float] | None = None,
        ridge: float | Sequence[float] | None = None,
        cv: int = 3,
        max_exact: int = 3000,
        n_landmarks: int = 1024,
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.ridge = ridge
        self.cv = cv
        self.max_exact = max_exact
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def _fit(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, labels: Any) -> None:
        kernels = [choose_kernel(str(name), rows) for name, rows in zip(_pair(self.kernel), (texts, pictures))]
        gammas = [GAMMAS if name in WITH_WIDTH else (1.0,) for name in kernels]
        given = [*_pair(self.gamma), *_pair(self.ridge)]
        grids = [grid if value is None else (value,) for grid, value in zip([*gammas, RIDGES, RIDGES], given)]
        folds = self._folds(texts, pictures, owners, kernels)
        classes = None if labels is None else np.unique(labels, return_inverse=True)[1]

        @cache
        def held_out(*settings: float) -> np.ndarray:
            return np.mean(
                [fold.measure(Hyperparameters(*settings), self.n_components, classes) for fold in folds], axis=0
            )

        chosen = Hyperparameters(*climb(grids, _START, lambda *settings: held_out(*settings)[0] if folds else 0))
        self.settings_ = chosen._asdict()
        self.correlation_ = float(held_out(*chosen)[1]) if folds else None
        shared = {"max_exact": self.max_exact, "n_landmarks": self.n_landmarks, "random_state": self.random_state}
        self.text_map_ = KernelMap(kernels[0], chosen.text_gamma, tol=_tolerance(chosen.text_ridge), **shared)
        self.picture_map_ = KernelMap(kernels[1], chosen.picture_gamma, tol=_tolerance(chosen.picture_ridge), **shared)
        x, y = _View(self.text_map_, texts), _View(self.picture_map_, pictures, np.bincount(owners))
        self.text_axes_, self.picture_axes_ = canonical_axes(
            x.cross(y, owners), x.whitener(chosen.text_ridge), y.whitener(chosen.picture_ridge), self.n_components
        )

    def _folds(self, texts: Matrix, pictures: Matrix, owners: np.ndarray, kernels: list[str]) -> list[_Fold]:
        """Folds of a sample; a picture and all its texts fall on one side."""
        rng = np.random.default_rng(self.random_state)
        place = rng.permutation(len(pictures))[owners]
        sample = rng.permutation(np.flatnonzero(place < _SEARCH_PICTURES))[:_SEARCH_TEXTS]
        count = min(self.cv, len(pictures) // 2)
        held = [place[sample] % count == fold for fold in range(count)]
        return [_Fold(texts, pictures, owners, sample[~mask], sample[mask], kernels) for mask in held]

    def transform_texts(self, texts: Matrix) -> np.ndarray:
        return unit(self.text_map_.transform(texts) @ self.text_axes_)

    def transform_pictures(self, pictures: Matrix) -> np.ndarray:
        return unit(self.picture_map_.transform(pictures) @ self.picture_axes_)


def _tolerance(ridge: float) -> float:
    """Variance far below the ridge has no effect, so the kernel's factor may leave it out."""
    return float(np.clip(ridge / 1000, 1e-5, _SEARCH_TOL))


def _pair(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value, value)


class _View:
    """One side's training features, each row counted as often as it is paired."""

    def __init__(self, kernel_map: KernelMap, rows: np.ndarray, counts: np.ndarray | None = None) -> None:
        self.features = weighted = kernel_map.fit_transform(rows)
        if counts is not None:
            weighted = weighted * np.sqrt(counts, dtype=np.float32)[:, None]
        covariance = weighted.T @ weighted
        self.whitener = cache(lambda ridge: whitener(covariance, ridge))

    def cross(self, pictures: _View, owners: np.ndarray) -> np.ndarray:
        return (membership(owners) @ self.features).T @ pictures.features


class _Fold:
    """One split of the pairs, which keeps the features of each kernel width that it has tried."""

    def __init__(
        self, texts: Matrix, pictures: Matrix, owners: np.ndarray, train: Any, test: Any, kernels: list[str]
    ) -> None:
        seen, train_owners = np.unique(owners[train], return_inverse=True)
        unseen, first, self.test_owners = np.unique(owners[test], return_index=True, return_inverse=True)
        self.test, self.first_texts = test, test[first]
        sides = (texts[train], texts[test], None), (pictures[seen], pictures[unseen], np.bincount(train_owners))

        @cache
        def view(side: int, gamma: float) -> tuple[_View, np.ndarray]:
            rows, held_out, counts = sides[side]
            kernel_map = KernelMap(kernels[side], gamma, max_exact=1024, tol=_SEARCH_TOL)
            return _View(kernel_map, rows, counts), kernel_map.transform(held_out)

        self.view = view
        self.cross = cache(lambda first, second: view(0, first)[0].cross(view(1, second)[0], train_owners))

    def measure(self, settings: Hyperparameters, count: int, classes: np.ndarray | None) -> tuple[float, float]:
        """How well held-out pairs are retrieved, and the first axis's held-out correlation."""
        (x, texts), (y, pictures) = self.view(0, settings.text_gamma), self.view(1, settings.picture_gamma)
        left, right = x.whitener(settings.text_ridge), y.whitener(settings.picture_ridge)
        cross = self.cross(settings.text_gamma, settings.picture_gamma)
        text_axes, picture_axes = canonical_axes(cross, left, right, count)
        texts, pictures = texts @ text_axes, pictures @ picture_axes
        first = np.stack([texts[:, 0], pictures[self.test_owners, 0]])
        first = unit(first - first.mean(axis=1, keepdims=True))
        texts, pictures = unit(texts), unit(pictures)
        if classes is None:
            scores = texts @ pictures.T
            quality = -np.log((scores >= scores[np.arange(len(texts)), self.test_owners][:, None]).sum(axis=1)).mean()
        else:
            asked, kinds = classes[self.test], classes[self.first_texts]
            quality = ranking_measures(texts, pictures, asked, kinds)["map"]
            quality += ranking_measures(pictures, texts, kinds, asked)["map"]
        return float(quality), float(first[0] @ first[1])
