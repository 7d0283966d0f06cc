"""The default layer of a network that has a corpus, against its formulas in the manual."""

import pickle

import numpy as np
import pytest

import graphdsm
from graphdsm.spaces import Cosine
from tests.core import naive

GRAMMAR, NAMES = ["the", "of", "our"], ["Ada", "Bob"]


@pytest.fixture(scope="module")
def text():
    """Six topics, whose words range from common to rare, among function words, names and numbers."""
    random = np.random.default_rng(0)

    def sentence(topic):
        own = [f"t{topic}w{min(rank, 24)}" for rank in random.zipf(1.25, 4)]
        return " ".join(random.permutation([*own, *random.choice([*GRAMMAR, *NAMES, "1990", "7"], 2)]))

    return [sentence(i % 6) for i in range(900)]


@pytest.fixture(scope="module")
def net(text):
    return graphdsm.build(text, n=12, phrases="none")


def all_scores(net, layer):
    words = net.nodes.names
    return net.similarities([(a, b) for a in words for b in words], score=layer).reshape(len(words), -1)


def test_scores_follow_local_scaling_and_stouffers_rule(net):
    words, frequency = net.nodes.names, np.array(net.nodes.columns["frequency"])
    ordinary = np.array([word.startswith("t") and word != "the" for word in words])
    assert ordinary.sum() >= 100
    total = mass = 0
    for layer, trust in [("cooc", 0.25 * frequency / (frequency + 20)), ("latent", frequency / (frequency + 5))]:
        scores = all_scores(net, layer)
        np.fill_diagonal(scores, np.nan)
        mean, deviation = np.nanmean(scores[:, ordinary], axis=1), np.nanstd(scores[:, ordinary], axis=1)
        near = np.sort(np.nan_to_num(scores).clip(min=0), axis=1)[:, -10:].mean(axis=1)
        near_z = np.maximum((near - mean) / deviation, 1)
        z = (scores - mean[:, None]) / (deviation * near_z / np.median(near_z[ordinary]))[:, None]
        weight = np.sqrt(np.outer(trust, trust))
        total, mass = total + weight * (z + z.T) / 2, mass + weight**2
    z = total / np.sqrt(mass)
    p = z + np.sqrt(z**2 + 1)
    assert np.allclose(all_scores(net, "fused"), np.nan_to_num(p / (p + 8), nan=1), atol=1e-4)


def test_a_weight_is_the_symmetric_score_times_the_neighbours_salience(net):
    words, frequency = net.nodes.names, np.array(net.nodes.columns["frequency"])
    salience = (frequency / (frequency + 20)) ** 0.3 * (frequency / (frequency + frequency.sum() / 1000)) ** 0.02
    kind = np.array([1 if word in GRAMMAR else 2 if word.isdigit() else 0 for word in words])
    weights = all_scores(net, "fused") * salience * np.where((kind > 0) & (kind != kind[:, None]), 0.6, 1)
    for i, word in enumerate(words):
        found = net.neighbors(word, n=12)
        assert [x.weight for x in found] == pytest.approx(weights[i, naive.neighbours(weights, i, 12)], abs=1e-6)
        assert [x.weight for x in found] == pytest.approx([weights[i, words.index(x.word)] for x in found], abs=1e-6)


def test_the_paper_preset_ranks_by_score_alone(text):
    net = graphdsm.build(text, n=5, preset="paper")
    assert all(x.weight == net.similarity("t0w1", x.word) for x in net.neighbors("t0w1", n=5))


def test_neighbours_come_with_frequencies(run, net, tmp_path):
    first = net.neighbors("t0w1")[0]
    word, _, _ = first
    assert pickle.loads(pickle.dumps(first)).frequency == net.nodes.columns["frequency"][net.nodes.names.index(word)]
    net.save(tmp_path / "net")
    assert run("neighbors", tmp_path / "net", "t0w1", "--json")[0]["frequency"] == first.frequency


@pytest.mark.parametrize("dimensions", [3, 30])
def test_moments_among_some_nodes(dimensions):
    vectors = np.random.default_rng(0).normal(size=(80, dimensions)) + 0.3
    among, scores = np.arange(0, 80, 3, dtype=np.int32), naive.cosine(vectors)
    np.fill_diagonal(scores, np.nan)
    expected = np.column_stack([np.nanmean(scores[:, among], axis=1), np.nanstd(scores[:, among], axis=1)])
    assert np.allclose(Cosine(np.arange(80), vectors).moments(among=among), expected, atol=1e-5)
