"""Approximate neighbours beside the exact ones."""

import numpy as np
import pytest

import graphdsm
from graphdsm._runtime.workers import LOCAL
from graphdsm.neighbors import approximate
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine

SIZE = 9000
WORDS = [f"w{number}" for number in range(SIZE)]


def clustered(seed, size=SIZE, spread=0.8):
    random = np.random.default_rng(seed)
    return random.normal(size=(90, 24))[np.arange(size) % 90] + spread * random.normal(size=(size, 24))


def weights(edges):
    return dict(zip(zip(edges.source.tolist(), edges.target.tolist()), edges.weight.tolist()))


def assert_near(edges, exact, reported):
    found, true = weights(edges), weights(exact)
    recall = len(found.keys() & true.keys()) / len(true)
    assert recall > 0.95 and reported == pytest.approx(recall, abs=0.01)
    assert all(found[pair] == true[pair] for pair in found.keys() & true.keys())
    assert np.array_equal(edges.source, exact.source) and np.array_equal(edges.rank, exact.rank)
    assert (edges.weight <= exact.weight).all() and (edges.source != edges.target).all()


@pytest.mark.parametrize("copies", [0, 300])
def test_the_recall_is_as_reported_and_weights_are_exact(copies):
    vectors = clustered(0)
    vectors[:copies] = vectors[0]
    space = Cosine(np.arange(SIZE) * 2, vectors)
    edges, report = approximate.layer_edges(space, 10, "approximate", LOCAL, "")
    assert report["recall"] < 1 and report["compared"] < SIZE / 4
    assert_near(edges, top_n(space, 10), report["recall"])


@pytest.mark.parametrize("size", [1, 2, 50, 3000])
def test_where_it_would_save_nothing_the_search_is_exact(size):
    space = Cosine(np.arange(size), np.random.default_rng(0).normal(size=(size, 60)))
    edges, report = approximate.layer_edges(space, 10, "approximate", LOCAL, "")
    assert not report and weights(edges) == weights(top_n(space, 10))


def test_a_build_is_exact_up_to_the_threshold_and_reports_the_recall_beyond(run, tmp_path, monkeypatch):
    vectors = {"big": (WORDS, clustered(0)), "small": ([*WORDS[:400], "own", "other"], clustered(1, 402))}
    exact = graphdsm.build(vectors=vectors, n=10)
    assert "neighbours" not in exact.manifest.report
    monkeypatch.setattr(approximate, "EXACT_UP_TO", SIZE - 1)
    assert "neighbours" not in graphdsm.build(vectors=vectors, n=10, neighbor_search="exact").manifest.report
    net = graphdsm.build(vectors=vectors, n=10)
    report = net.manifest.report["neighbours"]
    assert list(report) == ["big", "fused"]
    for layer in report:
        assert_near(net.store.edges(layer), exact.store.edges(layer), report[layer]["recall"])
    net.save(tmp_path / "net")
    assert f"in big, with a recall of {report['big']['recall']:.1%} on 1,000 words" in run("info", tmp_path / "net")


def test_the_option_asks_for_it_below_the_threshold(run, tmp_path):
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, clustered(0).round(3)))
    (tmp_path / "a.vec").write_text("".join(lines))
    options = ["--vectors", f"a={tmp_path / 'a.vec'}", "-n", "10", "--neighbor-search", "approximate"]
    assert "Neighbours: approximate in a" in run("build", tmp_path / "net", *options)
    assert "--neighbor-search approximate" in run("info", tmp_path / "net").partition("To make it again")[2]
    with pytest.raises(graphdsm.InputError, match="Choose from"):
        graphdsm.build(vectors={"a": tmp_path / "a.vec"}, neighbor_search="quick")
