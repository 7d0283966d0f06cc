import numpy as np
import pytest
from scipy.sparse import csr_array

import graphdsm
from graphdsm.neighbors.screening import worth_screening
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine, Fused, SparseCosine
from graphdsm.spaces.tabulated import Tabulated
from tests.core import naive


def every_score(space):
    return space.scores(space.ids, np.tile(space.ids, (len(space.ids), 1)))


def assert_ranked(space, n):
    edges, scores = top_n(space, n), every_score(space)
    for row, source in enumerate(space.ids):
        expected, own = naive.neighbours(scores, row, n), edges[edges.source == source]
        assert own.target.tolist() == space.ids[expected].tolist()
        assert own.weight.tolist() == scores[row, expected].tolist()
        assert own.rank.tolist() == list(range(1, len(expected) + 1))


@pytest.mark.parametrize("seed", range(6))
def test_dense_neighbours_follow_the_rule_with_ties_and_gaps_in_ids(seed):
    random = np.random.default_rng(seed)
    vectors = random.integers(-2, 3, (150, 4)) if seed % 2 else random.normal(size=(150, 33))
    space = Cosine(np.arange(150) * 3, vectors.astype(float))
    assert np.allclose(every_score(space), naive.cosine(vectors[vectors.any(axis=1)]), atol=1e-6)
    assert_ranked(space, [1, 2, 5, 9, 40, 500][seed])


@pytest.mark.parametrize("binary", [True, False])
def test_sparse_neighbours_follow_the_rule(binary):
    random = np.random.default_rng(1)
    matrix = (random.random((600, 400)) < 1 / np.arange(1, 401) ** 0.7) * (
        1 if binary else random.integers(1, 9, (600, 400))
    )
    space = SparseCosine(np.arange(600), csr_array(matrix))
    assert np.allclose(every_score(space), naive.cosine(matrix), atol=1e-6)
    assert_ranked(space, 7)


@pytest.mark.parametrize("how", ["add", "weighted", "multiply", "stouffer"])
def test_a_fusion_of_sparse_spaces_is_ranked_from_its_rows_alone(how):
    random = np.random.default_rng(2)
    parts = [SparseCosine(np.arange(k, 200), csr_array(random.random((200 - k, 90)) < 0.04)) for k in (0, 20)]
    space = Fused(parts, how)
    assert space.tolerance == 0
    assert_ranked(space, 30)


@pytest.mark.parametrize("seed", range(3))
def test_a_table_gives_its_spaces_scores_and_rows(seed):
    random = np.random.default_rng(seed)
    space = SparseCosine(np.arange(300) * 2, csr_array(random.random((300, 50)) < 0.1))
    sources = np.sort(random.choice(600, 40, replace=False))
    targets = np.union1d(sources, random.choice(600, 200))
    table, lists = Tabulated(space, sources, targets), random.choice([-1, *targets], (40, 25))
    np.testing.assert_array_equal(table.scores(sources, lists), space.scores(sources, lists))
    known, some = np.intersect1d(sources, space.ids), table.ids[::3]
    np.testing.assert_array_equal(table.rows(some)(known), space.rows(some)(known))


def test_sources_and_targets_may_differ():
    vectors = np.random.default_rng(0).normal(size=(50, 5))
    edges = top_n(Cosine(np.arange(50), vectors), 3, sources=np.array([2, 99]), targets=np.arange(30, 50))
    assert edges.source.tolist() == [2, 2, 2]
    assert edges.target.tolist() == (30 + np.argsort(-naive.cosine(vectors)[2, 30:])[:3]).tolist()


@pytest.mark.parametrize("kind", ["noise", "clusters", "duplicates", "axes", "narrow"])
def test_screening_gives_exactly_what_whole_rows_give(kind):
    random, size = np.random.default_rng(0), 4321
    noise = random.normal(size=(size, 37))
    vectors = {
        "noise": noise,
        "clusters": random.normal(size=(60, 37))[np.sort(random.integers(60, size=size))] + 0.05 * noise,
        "duplicates": noise[random.zipf(1.3, size) % size],
        "axes": np.eye(600)[random.integers(600, size=size)] * random.choice([-1, 1], (size, 1)),
        "narrow": 1 + 0.01 * noise,
    }[kind]
    space = Cosine(np.arange(size) * 2, vectors)
    assert worth_screening(size, 20)
    for screened, whole in zip(top_n(space, 20).columns, top_n(space, 20, sources=space.ids).columns):
        assert np.array_equal(screened, whole)


def test_moments_of_many_vectors_equal_those_of_their_rows():
    vectors = np.random.default_rng(0).normal(0.3, size=(200, 7))
    rest = naive.others(naive.cosine(vectors))
    assert np.allclose(Cosine(np.arange(200), vectors).moments().T, [rest.mean(1), rest.std(1)], atol=1e-6)


@pytest.mark.parametrize("how", ["stouffer", "add", "multiply"])
def test_rough_rows_and_a_share_of_the_counts_give_the_same_neighbours(world_net, monkeypatch, how):
    net = graphdsm.open(world_net)
    space = net.space() if how == "stouffer" else Fused([net.space("cooc"), net.space("latent")], how)
    whole = top_n(space, 5)
    monkeypatch.setattr("graphdsm.neighbors.search.MANY", 1)
    assert space.roughly().tolerance > space.tolerance
    some = space.ids[::3]
    assert all(map(np.array_equal, top_n(space, 5, some).columns, whole[np.isin(whole.source, some)].columns))
