"""Each fast formula beside a naive version of it."""

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import norm
from sklearn.decomposition import PCA

from graphdsm.features.pictures.codebook import kmeans, nearest
from graphdsm.features.pictures.descriptors import colour_cells, dense_patches, orientation_cells
from graphdsm.features.pictures.fisher import fisher_vector, fit_mixture
from graphdsm.models.projection import fit_projection


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_nearest_is_the_closest_centre(seed):
    points, centres = normal(seed, 200, 7), normal(seed + 10, 13, 7)
    assert np.array_equal(nearest(centres, points), cdist(points, centres).argmin(axis=1))


def test_kmeans_ends_at_the_means_of_its_clusters():
    points = normal(0, 1500, 2) + 8 * np.random.default_rng(1).integers(2, size=(1500, 2)).astype(np.float32)
    centres = kmeans(points, 4, 60)
    labels = cdist(points, centres).argmin(axis=1)
    assert np.allclose(centres, [points[labels == label].mean(axis=0) for label in range(4)], atol=1e-3)


def test_kmeans_makes_no_more_centres_than_distinct_points():
    assert sorted(kmeans(np.float32([[1], [1], [5], [1]]), 3, 2).ravel()) == [1, 5]


def test_orientation_cells_share_each_gradient_linearly():
    grey = normal(0, 12, 16)
    padded = np.pad(grey, 1, "reflect")
    across, down = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    turn = np.arctan2(down, across) * 4 / np.pi
    by_orientation = np.maximum(1 - abs((turn[..., None] - np.arange(8) + 4) % 8 - 4), 0)
    by_row, by_column = (
        np.maximum(1 - abs((np.arange(side)[:, None] - 1.5) / 4 - np.arange(side // 4)), 0) for side in grey.shape
    )
    naive = np.einsum("yx,yxo,yr,xc->rco", np.hypot(across, down), by_orientation, by_row, by_column) / 16
    assert np.allclose(orientation_cells(grey), np.sqrt(naive + 1) - 1, atol=2e-3)


def test_colour_cells_hold_means_and_spreads():
    lab = 128 + 30 * normal(0, 8, 12, 3)
    blocks = (lab - 128).reshape(2, 4, 3, 4, 3)
    mean, spread = blocks.mean(axis=(1, 3)), blocks.std(axis=(1, 3))
    chroma = mean[..., 1:] / np.sqrt(np.linalg.norm(mean[..., 1:], axis=2, keepdims=True) + 4)
    assert np.allclose(colour_cells(lab), np.dstack([mean[..., 0] / 16, chroma, np.sqrt(spread + 4) - 2]), atol=1e-4)


def test_patches_are_windows_of_cells():
    frame = np.random.default_rng(0).integers(256, size=(128, 128, 3), dtype=np.uint8)
    lab = cv2.cvtColor(frame, cv2.COLOR_RGB2Lab).astype(np.float32)
    half = lab.reshape(64, 2, 64, 2, 3).mean(axis=(1, 3))
    patches = dense_patches(frame)
    for image, row, column, patch in [(lab, 0, 0, 0), (lab, 5, 28, 5 * 29 + 28), (half, 12, 3, 29**2 + 12 * 13 + 3)]:
        window = np.s_[row : row + 4, column : column + 4]
        shape = orientation_cells(image[..., 0].copy())[window].ravel()
        assert np.allclose(patches.shape[patch], shape / np.sqrt(shape @ shape + 8), atol=1e-5)
        assert np.allclose(patches.colour[patch], colour_cells(image)[window].ravel(), atol=1e-5)


@pytest.mark.parametrize("size", [(1, 1), (1, 250), (250, 3), (128, 128), (171, 256)])
def test_any_shape_of_picture_gives_about_a_thousand_patches(size):
    frame = np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8)
    for part in dense_patches(frame):
        assert 850 < len(part) < 1100
        assert np.isfinite(part).all()


@pytest.mark.parametrize("seed", range(3))
def test_fisher_vector_follows_its_formula(seed):
    mixture, points = fit_mixture(normal(seed, 500, 5), 6), normal(seed + 10, 40, 5)
    deviations = np.sqrt(mixture.variances)
    densities = norm.logpdf(points[:, None], mixture.means, deviations).sum(axis=2)
    posteriors = softmax(densities + np.log(mixture.shares), axis=1)
    z = (points[:, None] - mixture.means) / deviations
    gradients = np.einsum("pw,pwd,w->wd", posteriors, np.dstack([z, (z**2 - 1) / 2**0.5]), mixture.shares**-0.5).ravel()
    roots = np.sign(gradients) * np.sqrt(abs(gradients) / (abs(gradients) + 40).sum())
    assert np.allclose(fisher_vector(mixture, points), np.r_[roots, 0.7 * posteriors.mean(axis=0) ** 0.5], atol=1e-4)


def test_the_mixture_finds_the_gaussians_that_made_the_points():
    mixture = fit_mixture(np.vstack([normal(0, 3000, 2), 10 + 2 * normal(1, 1000, 2)]), 2)
    order = mixture.means[:, 0].argsort()
    assert np.allclose(mixture.means[order], [[0, 0], [10, 10]], atol=0.2)
    assert np.allclose(mixture.variances[order], [[1, 1], [4, 4]], rtol=0.15)
    assert np.allclose(mixture.shares[order], [0.75, 0.25], atol=0.01)


@pytest.mark.parametrize("shape", [(300, 10), (30, 200), (60, 1100)])
def test_projection_without_whitening_is_pca(shape):
    rows = normal(0, *shape) * 0.7 ** np.arange(shape[1], dtype=np.float32)
    rows -= rows.mean(axis=0)
    expected = PCA(4, svd_solver="full").fit_transform(rows)
    expected /= np.sqrt((expected**2).sum(axis=1).mean())
    assert np.allclose(abs(fit_projection(rows, 4, 0)(rows)), abs(expected), atol=2e-3)


def test_whitening_evens_out_many_rows_but_keeps_the_likeness_of_a_few():
    rows = normal(0, 4000, 3) * np.float32([3, 2, 1])
    assert np.allclose(fit_projection(rows, 3, 1)(rows).var(axis=0), 1 / 3, atol=0.01)
    few = np.float32([[1, 0.1, 0], [1, -0.1, 0], [0, 0, 1]])
    a, b, c = fit_projection(few, 100, 1)(few)
    assert np.linalg.norm(a - b) < 0.2 * np.linalg.norm(a - c)
