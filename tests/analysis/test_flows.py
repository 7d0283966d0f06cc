"""Activation, paths and centralities against naive versions and networkx."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from pytest import approx

from graphdsm import InputError
from graphdsm.analysis import paths
from graphdsm.analysis.adjacency import matrix
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node


def naive_spread(graph, start, retention, decay, suppress, time, weight):
    """spreadr's rule, a node at a time."""
    active = dict.fromkeys(graph, 0.0) | start
    history = {(node, 0): value for node, value in start.items()}
    for step in range(1, time + 1):
        after = dict.fromkeys(graph, 0.0)
        for node, value in active.items():
            ties = {other: data.get(weight, 1) for other, data in graph[node].items()}
            after[node] += value * (retention if ties else 1)
            for other, tie in ties.items():
                after[other] += value * (1 - retention) * tie / sum(ties.values())
        active = {node: x * (1 - decay) if x * (1 - decay) >= suppress else 0 for node, x in after.items()}
        history |= {(node, step): value for node, value in active.items() if value}
    return history


@pytest.mark.parametrize("edges", ["directed", "union", "mutual"])
@pytest.mark.parametrize("seed", range(6))
def test_activation_equals_the_naive_rule(tangle, seed, edges):
    net, rng, start = tangle(seed), np.random.default_rng(seed), {"w1": 20.0, "w2": 5.0, "alone": 7.0, "far": 9.0}
    options = {"retention": rng.random(), "decay": 0.3 * rng.random(), "suppress": 0.05 * (seed % 3), "time": 6}
    found = net.activate(start, "two", 3, edges=edges, weighted=seed < 4, history=True, **options)
    expected = naive_spread(net.layer_graph("two", 3, edges), start, **options, weight="weight" if seed < 4 else None)
    assert {(row.word, row.time): row.activation for row in found} == approx(expected)


def test_activation_worked_by_hand(drawn):
    net = drawn(one=[("a", "b", 0.75), ("a", "c", 0.25)], two=[("a", "c", 100)])
    assert net.activate("a", time=1) == [("a", 50, 1), ("b", 37.5, 1), ("c", 12.5, 1)]
    assert net.activate("a", time=1, decay=0.5, suppress=18.75) == [("a", 25, 1), ("b", 18.75, 1)]
    assert net.activate("a", ["one", "two"], time=1) == [("a", 50, 1), ("c", 31.25, 1), ("b", 18.75, 1)]
    assert net.activate("a", time=2, retention=0, top=1) == [("b", 75, 2)]


@pytest.mark.parametrize("options", [{"retention": 1.5}, {"decay": -1}, {"time": -1}, {"edges": "both"}, {"words": []}])
def test_activation_refuses_bad_settings(themes, options):
    with pytest.raises(InputError):
        themes.activate(**{"words": "bank"} | options)


def test_a_path_follows_distance_not_weight_or_steps(drawn):
    net = drawn(one=[("a", "z", 0.1), ("a", "m", 0.5), ("m", "z", 0.5)], two=[("m", "z", 1)])
    assert net.path("a", "z") == [("a", "m", "one", 0.5, 2), ("m", "z", "one", 0.5, 2)]
    assert net.path("a", "z", ["one", "two"])[1] == ("m", "z", "two", 1, 1)
    with pytest.raises(InputError, match=r"No chain leads from 'z' to 'a'.*--edges union"):
        net.path("z", "a")


@pytest.mark.parametrize("edges", ["directed", "union"])
@pytest.mark.parametrize("batch", [1, 7, 2000])
def test_paths_equal_networkx(tangle, monkeypatch, edges, batch):
    monkeypatch.setattr(paths, "_BATCH", batch)
    net = tangle(batch)
    graph = net.layer_graph(n=4, edges=edges)
    lengths = nx.single_source_dijkstra_path_length(graph, "w3", weight="distance")
    assert len(lengths) > 20
    for goal in list(lengths)[1::3]:
        steps = net.path("w3", goal, n=4, edges=edges)
        assert (steps[0].source, steps[-1].target) == ("w3", goal)
        assert all(a.target == b.source for a, b in pairwise(steps))
        assert sum(graph[x.source][x.target]["distance"] for x in steps) == approx(lengths[goal])


def test_other_languages_and_pictures_are_named_by_key(drawn):
    gift, poison, picture = Node("word", "gift", "de"), Node("word", "poison", "en"), Node("image", "skull.jpg")
    net = drawn({"gift": {}}, one=[(gift, poison, 1), (poison, picture, 1)])
    steps = net.path("Gift", "image:skull.jpg", lang="de")
    assert [step[:2] for step in steps] == [("gift", "word:en:poison"), ("word:en:poison", "image:skull.jpg")]
    assert net.activate("gift") == [("gift", 100, 10)]


@pytest.mark.parametrize("edges", ["directed", "union"])
@pytest.mark.parametrize("seed", range(3))
def test_centralities_equal_networkx(tangle, seed, edges):
    net = tangle(seed)
    graph = net.layer_graph(n=3, edges=edges).to_directed()
    graph.remove_nodes_from(list(nx.isolates(graph)))
    closeness = nx.harmonic_centrality(graph, distance="distance")
    expected = {
        "pagerank": nx.pagerank(graph, tol=1e-13, max_iter=1000),
        "degree": dict(graph.in_degree),
        "strength": dict(graph.in_degree(weight="weight")),
        "betweenness": nx.betweenness_centrality(graph, weight="distance"),
        "closeness": {node: value / (len(graph) - 1) for node, value in closeness.items()},
    }
    rows = net.centrality(n=3, measures=list(expected), edges=edges)
    assert all(a["pagerank"] >= b["pagerank"] for a, b in pairwise(rows))
    for measure, values in expected.items():
        assert {row["node"]: row[measure] for row in rows} == approx(values)


def test_sampled_betweenness_is_seeded_and_finds_the_bridge(themes):
    exact, sampled = (themes.centrality(n=35, measures="betweenness", samples=k)[0] for k in (None, 60))
    assert exact["word"] == sampled["word"] == "bank"
    assert sampled["betweenness"] == approx(exact["betweenness"], rel=0.4)
    assert sampled == themes.centrality(n=35, measures="betweenness", samples=60)[0]


def test_loops_repeats_and_zero_weights_of_an_edited_database_are_dropped():
    edges = Edges.of([0, 0, 0, 1], [0, 1, 1, 0], [1, 0.25, 0.5, 0], [1, 2, 3, 1])
    assert matrix(edges, 2).toarray().tolist() == [[0, 0.5], [0, 0]]
