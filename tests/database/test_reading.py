"""A URI alone gives the folder's answers."""

import numpy as np
import pytest

import graphdsm
from graphdsm.database import blobs
from tests.database.common import edge_set, on_both_servers


@on_both_servers
def test_the_whole_network_comes_back(holding, net, awkward):
    with graphdsm.open(holding(net).uri) as loaded:
        assert loaded.info() == net.info()
        ours, theirs = net.graph(), loaded.graph()
        assert edge_set(theirs) == edge_set(ours)
        assert dict(theirs.nodes(data=True)) == dict(ours.nodes(data=True))
        assert set(awkward) <= set(theirs)
        assert edge_set(loaded.graph(3, words=["dog"], radius=2)) == edge_set(net.graph(3, words=["dog"], radius=2))
        assert np.array_equal(loaded.vectors("visual")[1], net.vectors("visual")[1])


@on_both_servers
def test_similarity_is_the_folders(holding, net):
    db = holding(net)
    for score in ("cooc", "context", "latent", "visual", "fused"):
        with graphdsm.open(db.uri) as loaded:
            for metric in ("direct", "max", "correlation", "sum"):
                options = {"metric": metric, "select": "any", "score": score, "n": 6}
                assert loaded.similarity("dog", "cat", **options) == net.similarity("dog", "cat", **options)


def test_any_rows_of_any_table_are_fetched_whole(db, net, monkeypatch):
    monkeypatch.setattr(blobs, "PAGE", 4096)
    graphdsm.to_neo4j(net, n=1)
    rng = np.random.default_rng(0)
    for size in (0, 1, 1, 3, 40):
        with graphdsm.open(db.uri) as loaded:
            for layer in ("cooc", "context", "visual", "fused"):
                wanted = np.sort(rng.choice(len(net.nodes), size, replace=False))
                (known, whole), (ids, tables) = net.store.tables(layer), loaded.store.tables(layer, wanted)
                assert np.array_equal(ids, np.intersect1d(known, wanted))
                for key, table in tables.items():
                    assert (table != whole[key][np.searchsorted(known, ids)]).sum() == 0


def test_pictures_documents_and_attachments_come_back(holding, aligned, tmp_path):
    with graphdsm.open(holding(aligned).uri) as loaded:
        assert loaded.neighbors("gift", "pictures", 4, "de") == aligned.neighbors("gift", "pictures", 4, "de")
        loaded.save(tmp_path / "copy")
    copy = graphdsm.open(tmp_path / "copy")
    assert edge_set(copy.graph()) == edge_set(aligned.graph())
    assert copy.graph().nodes["document:d1"]["text"] == 'say "d1"\n'
    assert copy.store.attachment("album")["bytes"] == aligned.store.attachment("album")["bytes"]


def test_what_is_deleted_leaves_the_neighbourhood_as_in_networkx(holding, net):
    db, graph = holding(net), net.graph()
    first, second, *rest = net.neighbors("dog", "latent", 5)
    graph.remove_edge("dog", first.word, "latent")
    graph.remove_node(second.word)
    with graphdsm.open(db.uri) as loaded:
        db.write("MATCH (:Word {name: 'dog'})-[r:LATENT {rank: 1}]->() DELETE r")
        db.write("MATCH (w:Word {name: $name}) DETACH DELETE w", name=second.word)
        assert loaded.neighbors("dog", "latent", 5) == rest
        assert edge_set(loaded.graph()) == edge_set(graph) and set(loaded.graph()) == set(graph)
        options = {"metric": "sum", "score": "latent", "n": 5}
        edited = loaded.similarity("dog", "car", **options)
        assert edited == net.similarity("dog", "car", graph=graph, **options) != net.similarity("dog", "car", **options)
        assert loaded.similarity("dog", first.word) == net.similarity("dog", first.word)


def test_users_properties_come_back_but_not_their_nodes(holding, net):
    db = holding(net)
    db.write(
        "MATCH (w:Word {name: 'dog'}) SET w.seen = date('2020-01-02') CREATE (w)-[:COOC {rank: 1, weight: 1}]->(:Word)"
    )
    with graphdsm.open(db.uri) as loaded:
        graph = loaded.graph()
    assert graph.nodes["dog"]["seen"] == "2020-01-02"
    assert edge_set(graph) == edge_set(net.graph())


def test_missing_features_are_an_error_not_a_zero(holding, net):
    db = holding(net)
    with graphdsm.open(db.uri) as loaded:
        assert loaded.nodes
        db.write("MATCH (page:GraphDSMData) WHERE page.key ENDS WITH '/0' DELETE page")
        with pytest.raises(graphdsm.DatabaseError, match="missing"):
            loaded.similarity("dog", "cat")


def test_an_open_network_follows_a_replacement(db, random_network):
    with pytest.raises(graphdsm.DatabaseError, match="holds no network"):
        graphdsm.open(db.uri)
    old, new = random_network(1), random_network(2, words=30)
    graphdsm.to_neo4j(old)
    with graphdsm.open(db.uri) as loaded:
        attempts = []

        def straddling():
            attempts.append(loaded.manifest.build)
            if len(attempts) == 1:
                graphdsm.to_neo4j(new, replace=True)
            return loaded.neighbors("w5", n=5), loaded.similarity("w5", "w6")

        assert loaded.store.consistent(straddling) == (new.neighbors("w5", n=5), new.similarity("w5", "w6"))
        assert attempts == [old.manifest.build, new.manifest.build]
        graphdsm.to_neo4j(old, replace=True)
        with pytest.raises(graphdsm.DatabaseError, match="was replaced"):
            loaded.store.edges("glove")


def test_a_newer_format_is_named(holding, net):
    db = holding(net)
    db.write("MATCH (n:GraphDSMNetwork) SET n.version = 3")
    with pytest.raises(graphdsm.DatabaseError, match="version 3"):
        graphdsm.open(db.uri)
