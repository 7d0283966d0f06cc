import networkx as nx
import numpy as np
import pytest
from pytest import approx

import graphdsm
from graphdsm.analysis import topology
from graphdsm.core.nodes import Node


@pytest.mark.parametrize("seed", range(4))
def test_stats_equal_networkx(tangle, seed):
    net = tangle(seed, size=40 + 30 * seed)
    found = net.stats(n=3)
    for layer, figures in found["layers"].items():
        directed, graph = net.layer_graph(layer, n=3), net.layer_graph(layer, n=3, edges="union")
        isolates = list(nx.isolates(graph))
        assert (figures["nodes"], figures["isolates"]) == (len(graph), len(isolates))
        for each in (graph, directed):
            each.remove_nodes_from(isolates)
        largest = graph.subgraph(max(nx.connected_components(graph), key=len))
        assert figures["edges"] == directed.number_of_edges()
        assert figures["components"] == nx.number_connected_components(graph) > 1
        assert figures["largest_component"] == len(largest)
        assert figures["clustering"] == approx(nx.average_clustering(graph))
        assert figures["path_length"] == approx(nx.average_shortest_path_length(largest))
        assert figures["reciprocity"] == approx(nx.reciprocity(directed))
        assert figures["random"]["clustering"] == approx(nx.density(graph))
        assert figures["degree"]["max"] == max(degree for _, degree in graph.degree)
        assert figures["hubs"] == dict(sorted(directed.in_degree, key=lambda x: (-x[1], x[0]))[:10])
    one, two = (set(net.layer_graph(layer, n=3).edges) for layer in net.layers)
    both = {a for a, _ in one} & {a for a, _ in two}
    either = {edge for edge in one | two if edge[0] in both}
    shared = {"nodes": len(both), "shared": len(one & two), "jaccard": approx(len(one & two) / len(either))}
    assert found["overlap"] == [{"a": "one", "b": "two", **shared}]


def test_noise_is_a_small_world_only_against_a_random_graph():
    words, rng = [f"w{i}" for i in range(1000)], np.random.default_rng(0)
    noise = rng.normal(size=(1000, 12))
    clumps = np.repeat(rng.normal(size=(50, 12)), 20, axis=0) + 0.3 * noise
    found = graphdsm.build(vectors={"noise": (words, noise), "clumps": (words, clumps)}, n=10).stats()["layers"]
    assert found["noise"]["random"]["sigma"] > 5
    assert found["noise"]["noise"]["sigma"] == approx(1, abs=0.1)
    assert found["noise"]["noise"]["dimensions"] == 12
    assert found["clumps"]["noise"]["clustering"] * 2 < found["clumps"]["clustering"]


def test_large_noise_is_extrapolated_closely(monkeypatch):
    exact = topology.noise_topology(4000, 10, 50, 128, 0)
    monkeypatch.setattr(topology, "NOISE_NODES", 2000)
    assert topology.noise_topology(4000, 10, 50, 128, 0) == approx(exact, rel=0.15)


def test_random_graph_has_the_path_length_of_networkx_s():
    expected = nx.average_shortest_path_length(nx.gnm_random_graph(200, 1200, seed=0))
    assert topology.random_topology(200, 1200, 200, 0).path_length == approx(expected, rel=0.02)
    assert topology.random_topology(30, 435, 30, 0) == (1, 1)


def test_samples_follow_the_seed(themes):
    assert themes.stats(samples=5, seed=1) == themes.stats(samples=5, seed=1)
    assert themes.stats(samples=5, seed=1)["layers"] != themes.stats(samples=5, seed=2)["layers"]


def test_layers_that_are_empty_tiny_or_join_two_kinds(drawn):
    found = drawn(pair=[("a", "b", 1)], empty=[], shows=[("a", Node("image", "a.jpg"), 1)]).stats()["layers"]
    assert found["empty"] == {"nodes": 3, "isolates": 3, "edges": 0}
    assert (found["pair"]["nodes"], found["pair"]["path_length"], found["pair"]["noise"]["sigma"]) == (2, 1, None)
    assert found["shows"]["hubs"] == {"image:a.jpg": 1}
    assert "noise" not in found["shows"]
