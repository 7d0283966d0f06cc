"""networkx graphs into Neo4j."""

import datetime

import networkx as nx
import numpy as np
import pytest

import graphdsm
from graphdsm.core.nodes import Node
from tests.database.common import count, edge_set, on_both_servers


@on_both_servers
def test_a_graph_of_the_loaded_build_adds_and_removes_nothing(holding, net):
    db, graph = holding(net), net.graph(n=3)
    nx.set_node_attributes(graph, nx.pagerank(graph), "pagerank")
    first = net.neighbors("dog", "visual")[0].word
    graph["dog"][first]["visual"]["checked"] = np.True_
    graph.remove_node("car")
    graph.add_node("puppy", age=1)
    graph.add_edge("puppy", "dog", layer="is_a", source="me")
    for _ in range(2):
        graphdsm.to_neo4j(graph)
    with graphdsm.open(db.uri) as loaded:
        back = loaded.graph()
        assert loaded.similarity("dog", "car") == net.similarity("dog", "car")
    assert edge_set(back) == edge_set(net.graph())
    assert back.nodes["dog"] == graph.nodes["dog"]
    assert db.read("MATCH (a)-[r:VISUAL {checked: true}]->(b) RETURN a.name, b.name") == [("dog", first)]
    assert count(db, "(:Word {name: 'puppy', age: 1})-[x:IS_A {source: 'me'}]->(:Word {name: 'dog'})") == 1


def test_a_graph_leaves_a_words_forms_as_a_list_even_after_graphml(db, random_network, tmp_path):
    net = random_network(1)
    net.add_nodes({Node("word", "w1", "en"): {"forms": ["w1s", "w1ed"]}})
    graphdsm.to_neo4j(net)
    graphdsm.to_neo4j(net.graph())
    nx.write_graphml(net.graph(), tmp_path / "net.graphml")
    graphdsm.to_neo4j(nx.read_graphml(tmp_path / "net.graphml", force_multigraph=True))
    assert db.read("MATCH (w:Word {name: 'w1'}) RETURN w.forms") == [(["w1s", "w1ed"],)]
    assert graphdsm.to_neo4j(net, replace=True).carried == ()


def test_an_undirected_view_annotates_both_directions(holding, net):
    db, graph = holding(net), net.layer_graph("glove", 3, "mutual")
    nx.set_edge_attributes(graph, 7, "load")
    graphdsm.to_neo4j(graph)
    assert count(db, "()-[x:GLOVE {load: 7}]->()") == 2 * graph.number_of_edges()
    assert edge_set(graphdsm.open(db.uri).graph()) == edge_set(net.graph())


def test_a_graph_whose_build_is_not_loaded_has_edges_but_no_scores(db, aligned, net):
    for source in (aligned, net):
        graph = source.graph(n=4)
        graphdsm.to_neo4j(graph, replace=True)
        with graphdsm.open(db.uri) as loaded:
            assert edge_set(loaded.graph()) == edge_set(graph)
            assert dict(loaded.graph().nodes(data=True)) == dict(graph.nodes(data=True))
            with pytest.raises(graphdsm.InputError, match="no features"):
                loaded.similarity("dog", "dog")


@on_both_servers
def test_any_graph_can_be_explored(db, awkward):
    graph = nx.les_miserables_graph()
    graph.add_edges_from(("Valjean", word, {"weight": 0.1, word: word}) for word in awkward if "\0" not in word)
    graphdsm.to_neo4j(graph)
    with graphdsm.open(db.uri) as loaded:
        assert loaded.neighbors("Valjean", n=2) == [("Cosette", 31, 1), ("Marius", 19, 2)]
        assert set(loaded.graph().edges()) == set(graph.to_directed().edges)
    (edge,) = db.read("MATCH (:Word {name: $word})-[r:LINK]->() RETURN r", word="back`tick")[0]
    assert dict(edge) == {"modality": "link", "weight": 0.1, "rank": 1, "back`tick": "back`tick"}
    with pytest.raises(graphdsm.DatabaseError, match="replace=True"):
        graphdsm.to_neo4j(nx.path_graph(3))
    graphdsm.to_neo4j(nx.path_graph(3), replace=True)
    assert count(db, "(x:Word)") == 3


def test_values_that_neo4j_has_no_type_for(db):
    graph = nx.MultiDiGraph()
    values = {
        "set": ({2, 1}, [1, 2]),
        "array": (np.array([0.5, 1]), [0.5, 1.0]),
        "numbers": ((1, 2.5), [1.0, 2.5]),
        "mixed": ([1, "a", None], '[1, "a", null]'),
        "dict": ({1: np.int8(2)}, '{"1": 2}'),
        "huge": (2**63, str(2**63)),
        "date": (datetime.date(2020, 1, 2), "2020-01-02"),
        "surrogate": ("\ud800", "\\ud800"),
    }
    graph.add_node((1, 2), name="Pair", kind="tuple", lang="fr", nothing=None, **{k: v[0] for k, v in values.items()})
    graph.nodes[1, 2][3] = "three"
    graph.add_edge((1, 2), 5, layer="Part of", weight="heavy", rank="high")
    graph.add_edges_from([(5, 5, {"weight": -1}), (5, (1, 2)), (5, (1, 2))])
    with pytest.warns(UserWarning, match="no positive weight"):
        graphdsm.to_neo4j(graph)
    node, edge = db.read("MATCH (w:Word {name: '(1, 2)'})-[r:PART_OF]->() RETURN w, r")[0]
    assert {key: node[key] for key in values} == {key: stored for key, (_, stored) in values.items()}
    assert (node["name_attribute"], node["kind"], node["lang"], node["3"]) == ("Pair", "tuple", "fr", "three")
    assert (edge["layer"], edge["weight_attribute"], edge["rank_attribute"]) == ("Part of", "heavy", "high")
    assert count(db, "()-[x]->()") == 4


def test_graphs_that_cannot_be_loaded(db):
    for graph, cause in [(nx.Graph([(1, "1")]), "both be named"), (nx.Graph(), "no nodes"), ([1], "not list")]:
        with pytest.raises(graphdsm.InputError, match=cause):
            graphdsm.to_neo4j(graph)
    graphdsm.to_neo4j(nx.empty_graph(2))
    assert set(graphdsm.open(db.uri).graph()) == {"0", "1"}
