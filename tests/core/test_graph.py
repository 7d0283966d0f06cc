import tracemalloc
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import graphdsm
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.store.graphs import BYTES_AN_EDGE

pytestmark = pytest.mark.filterwarnings("ignore:.*has no neighbours")


def test_the_graph_equals_one_made_edge_by_edge(net, words, tmp_path):
    graph, expected = net.graph(n=5), nx.MultiDiGraph()
    for layer in net.layer_infos():
        for word in words:
            for other, weight, rank in net.neighbors(word, layer.name, 5):
                data = {"modality": layer.modality, "weight": weight, "rank": rank, "distance": 1 / weight}
                expected.add_edge(word, other, layer.name, layer=layer.name, **data)
    assert (graph.succ, graph.pred) == (expected.succ, expected.pred)
    assert {type(value) for *_, data in graph.edges(data=True) for value in data.values()} == {str, float, int}
    nx.write_graphml(graph, tmp_path / "g.graphml")
    graph.remove_node("w00")
    assert sum(degree for _, degree in graph.in_degree) == graph.number_of_edges()


@pytest.mark.parametrize("radius", [0, 1, 2])
def test_the_part_around_a_word_is_its_ego_graph(net, radius):
    assert net.graph(n=2, words=["W03"], radius=radius).succ == nx.ego_graph(net.graph(n=2), "w03", radius).succ


@pytest.mark.parametrize("edges", ["union", "mutual"])
def test_undirected_views(net, edges):
    directed, found = net.layer_graph("visual", 4), net.layer_graph("visual", 4, edges)
    assert nx.utils.edges_equal(found.edges, directed.to_undirected(reciprocal=edges == "mutual").edges)
    for a, b, rank in found.edges(data="rank"):
        assert rank == min(directed.edges[pair]["rank"] for pair in [(a, b), (b, a)] if pair in directed.edges)


def test_other_kinds_of_node_leave_word_layers_as_they_were(net):
    before, value = net.graph(n=3), net.similarity("w00", "w01", "sum", n=3)
    net.add_nodes({Node("image", "a.jpg"): {}, Node("word", "w00", "de"): {}})
    source, target = net.nodes.find([Node("word", "w00", "de"), Node("image", "a.jpg")])
    net.add_layer("pictures", "crossmodal", 1, Edges.of([source], [target], [1], [1]))
    plain, mixed = net.graph(n=3, layers=["text", "visual", "fused"]), net.graph(n=3)
    assert plain.succ == before.succ
    assert {"word:en:w00", "word:de:w00", "image:a.jpg"} < set(mixed)
    assert [net.similarity("w00", "w01", "sum", n=3, graph=graph) for graph in (None, plain, mixed)] == [value] * 3


def test_a_graph_that_cannot_fit_is_refused_with_the_n_that_would(net, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000 * BYTES_AN_EDGE))
    with pytest.raises(graphdsm.InputError, match="n=4,"):
        net.graph()
    assert net.graph(n=4).number_of_edges() <= 1000


def test_the_memory_estimate_is_near_the_truth():
    net = graphdsm.build(vectors={"v": ([f"w{i}" for i in range(500)], np.random.default_rng(0).normal(size=(500, 9)))})
    tracemalloc.start()
    graph = net.graph()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0.7 < used / graph.number_of_edges() / BYTES_AN_EDGE < 1.1
