"""The estimators against naive versions of their formulas."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.metrics import average_precision_score

from graphdsm.errors import InputError, StorageError
from graphdsm.loaders import read_array
from graphdsm.models.base import unit
from graphdsm.models.centroids import CentroidSpace
from graphdsm.models.contrastive import ContrastiveSpace, contrastive_gradients
from graphdsm.models.kcca import KernelCCA, climb
from graphdsm.models.kernels import KERNELS, KernelMap, choose_kernel
from graphdsm.models.ranking import random_measures, ranking_measures
from graphdsm.models.saving import Model
from graphdsm.models.supervised import SupervisedSpace, ridge_regression
from graphdsm.models.topics import PolylingualTopics
from graphdsm.store import folder as folders

INPUTS = Path(__file__).parents[1] / "inputs"
SPACES = [KernelCCA(), CentroidSpace(n_clusters=3), SupervisedSpace(), ContrastiveSpace(n_components=8)]


def classes(count, seed=0):
    """Two noisy views of three classes, and the classes."""
    rng = np.random.default_rng(seed)
    kinds = np.arange(count) % 3
    return (
        np.eye(3, 5)[kinds] + rng.normal(0, 0.2, (count, 5)),
        np.eye(3, 7, 2)[kinds] + rng.normal(0, 0.2, (count, 7)),
        kinds,
    )


def naive_kernel(name, rows, train, gamma):
    def compare(a, b):
        a, b = a[:, None], b[None]
        terms = {"linear": a * b, "rbf": (a - b) ** 2, "chi2": (a - b) ** 2 / (a + b), "intersection": np.minimum(a, b)}
        return terms[name].sum(axis=2)

    def kernel(a):
        return (
            np.exp(-gamma * compare(a, train) / compare(train, train).mean())
            if name in ("rbf", "chi2")
            else compare(a, train)
        )

    gram, values = kernel(train), kernel(rows)
    centred = values - values.mean(axis=1, keepdims=True) - gram.mean(axis=0) + gram.mean()
    return centred / (gram.diagonal().mean() - gram.mean())


@pytest.mark.parametrize("name", KERNELS)
def test_kernel_features_multiply_to_the_centred_kernel(name):
    train, new = np.split(np.random.default_rng(1).dirichlet(np.ones(6), 50), [40])
    kernel_map = KernelMap(name, gamma=2, tol=1e-6)
    features = kernel_map.fit_transform(train)
    assert features @ features.T == pytest.approx(naive_kernel(name, train, train, 2), abs=1e-3)
    assert kernel_map.transform(new) @ features.T == pytest.approx(naive_kernel(name, new, train, 2), abs=2e-3)


def test_nystroem_keeps_few_landmarks_and_comes_close():
    rows = np.random.default_rng(1).normal(size=(400, 2))
    kernel_map = KernelMap("rbf", max_exact=100, n_landmarks=80)
    features = kernel_map.fit_transform(rows)
    assert len(kernel_map.landmarks_) <= 80
    assert np.corrcoef((features @ features.T).ravel(), naive_kernel("rbf", rows, rows, 1).ravel())[0, 1] > 0.99


@pytest.mark.parametrize("name", KERNELS)
def test_kernel_cca_equals_the_dual_eigenproblem(name):
    rng = np.random.default_rng(2)
    x = rng.dirichlet(np.ones(5), 60)
    y = 0.6 * x[:, ::-1] + 0.4 * rng.dirichlet(np.ones(5), 60)
    ridge, train, new = 0.1, slice(45), slice(45, None)
    kx, ky = (naive_kernel(name, view[train], view[train], 1) for view in (x, y))
    hx, hy = (k @ np.linalg.inv(k + ridge * np.eye(45)) for k in (kx, ky))
    root_x, root_y = ((v * np.sqrt(np.maximum(w, 0))) @ v.T for w, v in map(linalg.eigh, (hx, hy)))
    left, correlations, right = np.linalg.svd(root_x @ root_y)
    expected = [
        naive_kernel(name, view[new], view[train], 1) @ np.linalg.solve(k + ridge * np.eye(45), other @ axes[:, :3])
        for view, k, other, axes in ((x, kx, root_y, right.T), (y, ky, root_x, left))
    ]
    assert correlations[2] > 0.3
    texts, pictures = KernelCCA(3, name, gamma=1, ridge=ridge, cv=0).fit(x[train], y[train]).transform(x[new], y[new])
    assert texts @ pictures.T == pytest.approx(unit(expected[0]) @ unit(expected[1]).T, abs=0.02)


@pytest.mark.parametrize("kernel", ["auto", "linear"])
def test_unrelated_singular_views_report_a_held_out_correlation(kernel):
    x, y = (read_array(INPUTS / f"noise-{view}.tsv").matrix for view in "xy")
    model = KernelCCA(kernel=kernel).fit(x[:20], y[:20])
    assert abs(model.correlation_) < 0.5
    assert np.isfinite(model.transform_texts(x[20:])).all()


def test_a_pictures_texts_never_straddle_a_fold():
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(60), 4)
    model = KernelCCA().fit(rng.normal(size=(60, 30))[owners], rng.normal(size=(60, 30)), owners)
    assert abs(model.correlation_) < 0.4


def test_the_search_climbs_to_the_peak_in_either_direction():
    grid = [0.01, 0.1, 1, 10, 100]
    assert climb([grid, grid], [1, 1], lambda a, b: -abs(np.log(a / 100)) - abs(np.log(b / 0.1))) == [100, 0.1]


def test_histograms_get_the_chi_squared_kernel():
    rng = np.random.default_rng(0)
    assert choose_kernel("auto", rng.poisson(2, (9, 20))) == choose_kernel("auto", rng.dirichlet([1, 1], 9)) == "chi2"
    assert choose_kernel("auto", rng.normal(size=(9, 20))) == "rbf"


def test_points_move_towards_their_nearest_centroid():
    x, y, _ = classes(60)
    model = CentroidSpace(n_clusters=3, sharpness=None).fit(x, y)
    points, centroids = model.space_.transform_texts(x), model.text_centroids_
    nearest = [min(centroids, key=lambda centroid: np.linalg.norm(point - centroid)) for point in points]
    assert model.transform_texts(x) == pytest.approx(unit(points + nearest), abs=1e-5)


def test_leave_one_out_predictions_equal_refitting():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(15, 4)), rng.normal(size=(15, 2))
    for row, predicted in enumerate(ridge_regression(x - x.mean(axis=0), y, 2)[1]):
        a, b = np.delete(x, row, 0), np.delete(y, row, 0)
        centred = a - a.mean(axis=0)
        weights = np.linalg.solve(centred.T @ centred + 2 * np.eye(4), centred.T @ b)
        assert predicted == pytest.approx((x[row] - a.mean(axis=0)) @ weights + b.mean(axis=0))


def test_two_classes_get_two_probabilities():
    x, y, kinds = classes(60)
    chances = SupervisedSpace().fit(x, y, labels=kinds == 0).transform_pictures(y)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert (chances.argmax(axis=1) == (kinds == 0)).mean() > 0.95


def test_contrastive_gradients_equal_finite_differences():
    rng, owners = np.random.default_rng(0), np.array([0, 0, 1, 2, 2])
    sides = [rng.normal(size=(5, 3)), rng.normal(size=(3, 3))]

    def loss():
        logits = unit(sides[0]) @ unit(sides[1]).T / 0.3
        return -(log_softmax(logits, axis=1) + log_softmax(logits, axis=0))[np.arange(5), owners].sum()

    for side, gradient in zip(sides, contrastive_gradients(*sides, owners, 0.3)):
        for cell in np.ndindex(side.shape):
            before = loss()
            side[cell] += 1e-7
            assert 0.3 * (loss() - before) / 1e-7 == pytest.approx(gradient[cell], abs=1e-4)


@pytest.mark.parametrize("space", SPACES, ids=lambda space: type(space).__name__)
def test_every_space_generalises_repeats_itself_and_reopens(space, tmp_path):
    (x, y, kinds), (new_x, new_y, new_kinds) = classes(90), classes(30, seed=1)
    labels = kinds if isinstance(space, SupervisedSpace) else None
    model = clone(space).fit(x, y, labels=labels)
    vectors = model.transform(new_x, new_y)
    assert ranking_measures(*vectors, new_kinds, new_kinds)["map"] > 0.9
    assert np.linalg.norm(np.vstack(vectors), axis=1).max() <= 1 + 1e-5
    with folders.writing(tmp_path / "model", "space") as save:
        save({}, {"model": model.to_bundle()})
    reopened = Model.from_bundle(folders.read_folder(tmp_path / "model", "space")[1]["model"])
    for other in (reopened, clone(space).fit(x, y, labels=labels)):
        assert np.vstack(other.transform(new_x, new_y)) == pytest.approx(np.vstack(vectors), abs=1e-5)


@pytest.mark.parametrize("space", SPACES, ids=lambda space: type(space).__name__)
def test_every_space_takes_sparse_rows_and_refuses_bad_ones(space):
    x, y, kinds = classes(30)
    rows = sparse.csr_array(np.eye(3)[kinds])
    assert ranking_measures(*clone(space).fit(rows, y, labels=kinds).transform(rows, y), kinds, kinds)["map"] > 0.9
    for views, message in (((x[:3], y[:3]), "Too few pairs"), ((x, y[:20]), "30 texts"), ((x * np.nan, y), "finite")):
        with pytest.raises(InputError, match=message):
            clone(space).fit(*views)


def test_a_saved_model_can_name_only_our_classes():
    with pytest.raises(StorageError, match="damaged"):
        Model.from_bundle({"model": {"Popen": {"dict": []}}})
    with pytest.raises(StorageError, match="not a KernelCCA"):
        KernelCCA.from_bundle(PolylingualTopics().to_bundle())


def test_topics_line_up_across_languages_and_infer_from_one():
    rng, tuples = np.random.default_rng(0), []
    for place in range(90):
        topics = rng.choice(3, (2, 20), p=rng.dirichlet([0.2] * 3))
        both = {lang: [f"{lang}{topic}-{rng.integers(4)}" for topic in row] for lang, row in zip(("en", "de"), topics)}
        tuples.append(both if place % 5 else {"en": both["en"]})
    model = PolylingualTopics.from_bundle(PolylingualTopics(3, n_iter=60).fit(tuples).to_bundle())
    english, german = ([{word[2] for word in words} for words in model.top_words(lang, 4)] for lang in ("en", "de"))
    assert english == german
    assert sorted(map(tuple, english)) == [("0",), ("1",), ("2",)]
    mixed, unknown = model.transform([["de0-1"] * 30 + ["de2-0"] * 10, ["zorp"]], "de")
    assert [mixed[english.index({topic})] for topic in "012"] == pytest.approx([0.75, 0, 0.25], abs=0.03)
    assert unknown == pytest.approx(1 / 3)
    with pytest.raises(InputError, match="de, en"):
        model.transform([["chien"]], "fr")


def test_ranking_measures_equal_a_loop_over_queries():
    rng = np.random.default_rng(0)
    queries, items, asked, kinds = (
        rng.normal(size=(20, 3)),
        rng.normal(size=(30, 3)),
        rng.integers(6, size=20),
        np.arange(30) % 5,
    )
    cases = [(kinds == kind, items @ query) for query, kind in zip(queries, asked) if kind < 5]
    first = np.array([(scores >= scores[relevant].max()).sum() for relevant, scores in cases])
    precision = np.mean([average_precision_score(*case) for case in cases])
    expected = {"map": precision, "mrr": (1 / first).mean(), "recall@3": (first <= 3).mean()}
    assert ranking_measures(queries, items, asked, kinds, [3]) == pytest.approx(expected)


def test_the_random_baseline_is_the_mean_over_all_orders():
    asked, kinds, queries = np.array([0, 1, 1, 2]), np.array([0, 0, 0, 1, 2]), np.ones((4, 1))
    runs = [
        ranking_measures(queries, np.array(order)[:, None], asked, kinds, [2, 9]) for order in permutations(range(5))
    ]
    expected = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
    assert random_measures(asked, kinds, [2, 9]) == pytest.approx(expected)


def test_tied_scores_gain_nothing_from_the_order_of_the_items():
    kinds = np.repeat([0, 1], 200)
    assert ranking_measures(np.zeros((1, 2)), np.ones((400, 2)), [0], kinds)["map"] == pytest.approx(0.5, abs=0.08)
