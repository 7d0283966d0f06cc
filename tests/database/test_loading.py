import pytest

import graphdsm
from graphdsm.database import bolt, drop, run_query, write_properties
from graphdsm.database.lock import WriterLock
from tests.database.common import check_slices_and_norms, count, edge_set, on_both_servers
from tests.modalities.conftest import everything, norms, sound_inputs, world, world_inputs  # noqa: F401

OWN = "MATCH (a:Word {mine: true})-[r]->(b) RETURN a, r, b"


@on_both_servers
def test_load_replace_and_drop_leave_users_own_nodes(db, random_network, cli, tmp_path):
    db.write("CREATE (:Word {name: 'w1', mine: true})-[:GLOVE {rank: 1, weight: 9}]->(:Word {name: 'x'})")
    own = [list(map(dict, row)) for row in db.read(OWN)]
    old, new = random_network(1), random_network(2)
    old.save(tmp_path / "old")
    new.save(tmp_path / "new")
    assert cli("db", "load", tmp_path / "old", "--json") == [
        {"layer": "glove", "modality": "text", "depth": 5, "edges": 200}
    ]
    nodes = count(db)
    assert "--replace" in cli("db", "load", tmp_path / "new", fails=True)
    assert cli("neighbors", db.uri, "w1", "-n", 5) == cli("neighbors", tmp_path / "old", "w1", "-n", 5)
    cli("db", "load", tmp_path / "new", "--replace", "--uri", db.uri)
    assert cli("neighbors", db.uri, "w1", "-n", 5) == cli("neighbors", tmp_path / "new", "w1", "-n", 5)
    assert (count(db), count(db, "(x:Word)"), count(db, "()-[x]->()")) == (nodes, 42, 201)
    cli("db", "drop")
    assert count(db) == 2 and [list(map(dict, row)) for row in db.read(OWN)] == own
    assert not db.read("SHOW INDEXES WHERE name STARTS WITH 'graphdsm'")
    assert drop() is False


def test_the_graph_model(holding, net):
    db = holding(net)
    (word, edge), *others = db.read("MATCH (w:Word {name: 'dog'})-[r:VISUAL {rank: 1}]->(:Word) RETURN w, r")
    assert not others and word["lang"] == "en" and word["frequency"] > 0
    assert dict(edge) == {"modality": "visual", "weight": net.neighbors("dog", "visual")[0].weight, "rank": 1}


def test_slices_and_norms_are_the_builds_own(db, sliced):
    graphdsm.to_neo4j(sliced)
    check_slices_and_norms(db, sliced)
    assert graphdsm.to_neo4j(sliced, replace=True).carried == ()
    assert list(graphdsm.to_neo4j(sliced, replace=True, layers=["1900", "2000"]).layers) == ["year_1900", "year_2000"]
    assert drop()


@pytest.mark.filterwarnings("ignore:Sentences are not")
def test_sounds_and_associations_load(db, everything):  # noqa: F811
    graphdsm.to_neo4j(everything)
    with graphdsm.open(everything) as folder, graphdsm.open(db.uri) as loaded:
        assert edge_set(loaded.graph()) == edge_set(folder.graph())
        assert loaded.why("xa", "xb")["sounds"] == folder.why("xa", "xb")["sounds"] != []
        assert loaded.similarity("xa", "xc", metric="walk") == folder.similarity("xa", "xc", metric="walk")
    assert count(db, "(x:Sound)") == 42 and count(db, "(:Word)-[x:PEOPLE {modality: 'association'}]->(:Word)")
    assert graphdsm.to_neo4j(everything, replace=True).carried == ()


def test_many_tiles_hold_every_edge_once(db, random_network, monkeypatch):
    monkeypatch.setattr(bolt, "EDGES_A_WRITE", 20)
    monkeypatch.setattr(bolt, "NODES_A_WRITE", 7)
    net = random_network(3)
    for _ in range(2):
        graphdsm.to_neo4j(net, replace=True)
    assert edge_set(graphdsm.open(db.uri).graph()) == edge_set(net.graph())
    assert count(db, "()-[x]->()") == 200


def test_part_of_a_network_keeps_exact_scores(db, net, tmp_path):
    manifest = graphdsm.to_neo4j(net, layers=["fused", "any"], n=4)
    assert {name: info.depth for name, info in manifest.layers.items()} == {"fused": 4, "any": 4}
    with graphdsm.open(db.uri) as loaded:
        assert edge_set(loaded.graph()) == edge_set(net.graph(4, ["fused", "any"]))
        for options in ({"metric": "max", "n": 4}, {"metric": "sum", "select": "any", "score": "visual", "n": 4}):
            assert loaded.similarity("dog", "cat", **options) == net.similarity("dog", "cat", **options)
        with pytest.raises(graphdsm.InputError, match="stores 4"):
            loaded.similarity("dog", "cat", metric="max", n=5)
        with pytest.raises(graphdsm.InputError, match="--layer visual"):
            loaded.neighbors("dog", "visual")


def test_a_load_that_breaks_a_users_constraint_leaves_the_old_network(db, random_network):
    old = random_network(1)
    drop()
    db.write("CREATE CONSTRAINT mine FOR (w:Word) REQUIRE w.name IS UNIQUE")
    try:
        db.write("CREATE (:Word {name: 'taken'})")
        graphdsm.to_neo4j(old)
        before = count(db)
        with pytest.raises(graphdsm.DatabaseError, match="taken"):
            graphdsm.to_neo4j(random_network(2, names=["taken"]), replace=True)
        assert count(db) == before and edge_set(graphdsm.open(db.uri).graph()) == edge_set(old.graph())
    finally:
        db.write("DROP CONSTRAINT mine")


@on_both_servers
def test_a_second_writer_is_told(db, random_network):
    with WriterLock(db), pytest.raises(graphdsm.DatabaseError, match="Another graphdsm"):
        graphdsm.to_neo4j(random_network(1))
    graphdsm.to_neo4j(random_network(1))
    assert len(run_query("neighbors", word="w1", n=5)) == 5


def test_properties_are_written_without_reloading(holding, aligned, random_network):
    db = holding(aligned)
    with graphdsm.open(db.uri) as loaded:
        load = loaded.store.load
        assert write_properties(loaded, {"a`b": {"word:de:gift": 0.5, "image:1.jpg": 2}, "c": {"image:1.jpg": 1}}) == 2
        write_properties(aligned, {"c": {"image:1.jpg": None}})
        nodes = loaded.graph().nodes
        assert {key: x for key, x in nodes(data="a`b") if x} == {"word:de:gift": 0.5, "image:1.jpg": 2}
        assert "c" not in nodes["image:1.jpg"] and loaded.store.load == load
    with pytest.raises(graphdsm.InputError, match="identifies"):
        write_properties(aligned, {"name": {"image:1.jpg": "x"}})
    with pytest.raises(graphdsm.DatabaseError, match="another network"):
        write_properties(random_network(1), {"c": {"w1": 1}})


def test_a_name_that_neo4j_cannot_index_is_refused(db, random_network):
    with pytest.raises(graphdsm.InputError, match="8,000 bytes"):
        graphdsm.to_neo4j(random_network(1, names=["é" * 4001]))
    graphdsm.to_neo4j(random_network(1, names=["é" * 4000]))
    assert graphdsm.open(db.uri).neighbors("é" * 4000, n=1)
