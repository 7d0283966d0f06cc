"""What users do in Neo4j survives the next build."""

import numpy as np
import pytest

import graphdsm
from graphdsm.core.nodes import Node, Nodes
from graphdsm.database import drop, loading, publishing, run_query, write_properties
from graphdsm.database.edits.matching import same_vocabulary
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine
from tests.database.common import count, edge_set, on_both_servers
from tests.database.curator import Curator


def network(nodes, n=2, seed=0):
    """Words, or other nodes, with their properties."""
    net = graphdsm.Network()
    net.add_nodes({Node("word", x, "en") if isinstance(x, str) else x: own for x, own in nodes.items()})
    space = Cosine(net.nodes.ids(), np.random.default_rng(seed).random((len(nodes), 4)))
    net.add_layer("glove", "text", n, top_n(space, n), space)
    return net


def on(db, word, clause):
    return db.write(f"MATCH (w:Word {{name: $word}}) {clause}", word=word)


def near(source, word, n=5):
    return [neighbor.word for neighbor in source.neighbors(word, n=n)]


@pytest.mark.parametrize("seed", range(2))
@on_both_servers
def test_random_edits_survive_every_rebuild(db, seed):
    curator = Curator(seed)
    for _ in range(4):
        graphdsm.to_neo4j(curator.rebuild(), replace=True)
        curator.check(db)
        curator.edit(db, 25)


def test_the_load_reports_what_it_carried_and_force_discards_it(db, random_network):
    graphdsm.to_neo4j(net := random_network(1))
    on(
        db,
        "w1",
        "MATCH (w)-[r {rank: 1}]->() DELETE r CREATE (w)-[:GLOVE {rank: 1, weight: 1.0, modality: 'text'}]->(w)",
    )
    on(db, "w2", "SET w.checked = true CREATE (:Shop)-[:SELLS]->(:Product)-[:ABOUT]->(w)")
    own = db.read("MATCH (a:Shop)-[r]->(b) RETURN elementId(a), elementId(r), elementId(b)")
    assert graphdsm.to_neo4j(net, replace=True).carried == (
        "the deleted 'GLOVE' edges (1 edge)",
        "the property 'checked' (1 node)",
        "the relationship 'GLOVE' (1 edge)",
        "the relationship 'ABOUT' (1 edge)",
    )
    assert graphdsm.to_neo4j(net, replace=True, force=True).carried == ()
    assert edge_set(graphdsm.open(db.uri).graph()) == edge_set(net.graph())
    assert (count(db, "(x:Word {checked: true})"), count(db, "()-[x]->()")) == (0, 201)
    assert db.read("MATCH (a:Shop)-[r]->(b) RETURN elementId(a), elementId(r), elementId(b)") == own
    assert graphdsm.to_neo4j(net, replace=True).carried == ()


@on_both_servers
def test_an_unrelated_network_or_a_drop_lists_what_it_would_lose(db, random_network):
    graphdsm.to_neo4j(random_network(1))
    unrelated = network({word: {} for word in ("x", "y", "w1")})
    on(db, "w39", "DETACH DELETE w")
    edits = {
        "MATCH (w)-[r {rank: 2}]->() DELETE r": "deleted 'GLOVE' edges (1 edge)",
        "MATCH (w)-[r {rank: 1}]->() SET r.weight = 0.1": "property 'weight' (1 edge)",
        "CREATE (:Note)-[:ABOUT]->(w)": "'ABOUT' (1 edge)",
        "CREATE (w)-[:SEE]->(:Note)": "'SEE' (1 edge)",
        "CREATE (w)-[:GLOVE {rank: 2, weight: 1.0, modality: 'text'}]->(w)": "relationship 'GLOVE' (1 edge)",
        "SET w.checked = true": "property 'checked' (1 node)",
        "SET w:Animal": "label 'Animal'",
    }
    for edit in edits:
        on(db, "w1", edit)
    before = db.last_write()
    for action in (lambda: graphdsm.to_neo4j(unrelated, replace=True), drop):
        with pytest.raises(graphdsm.DatabaseError, match=r"deleted words \(1 node\).*--force") as refusal:
            action()
        assert [named for named in edits.values() if named not in str(refusal.value)] == []
    assert db.last_write() == before
    graphdsm.to_neo4j(unrelated, replace=True, keep_edits=True)
    assert count(db, "(:Note)-[x]-(:Animal {checked: true})") == 2
    assert drop(force=True)
    assert count(db) == count(db, "(x:Note)") == 2


def test_the_same_network_is_known_by_its_words():
    def nodes(numbers, lang="en", **properties):
        return {Node("word", f"w{i}", lang): {key: [x.format(i)] for key, x in properties.items()} for i in numbers}

    old = Nodes.of(nodes(range(100)))
    related = [nodes(range(20, 120)), nodes(range(30)), nodes(range(400)), nodes(range(100)) | nodes(range(900), "de")]
    related.append({Node("word", f"lemma{i}", "en"): {"forms": [f"w{i}", f"w{i + 50}"]} for i in range(50)})
    unrelated = [nodes(range(50, 150)), nodes(range(10)), nodes(range(2000)), nodes(range(100), "de")]
    assert [same_vocabulary(old, Nodes.of(x)) for x in related + unrelated] == [True] * 5 + [False] * 4


def test_edits_to_a_form_go_to_its_lemma(db):
    words = ["dog", "dogs", "geese", "mice", "cat", "cats", "Car"]
    graphdsm.to_neo4j(network({word: {} for word in words}, n=6))
    on(db, "dog", "SET w.note = 'one'")
    on(db, "dogs", "SET w.note = 'many', w.plural = true, w:Animal CREATE (:Product)-[:ABOUT]->(w)")
    on(db, "geese", "MATCH (w)-[r]->({name: 'Car'}) DELETE r")
    on(db, "geese", "MATCH (w)-[r]->({name: 'dogs'}) SET r.sure = true")
    for word in ("mice", "cats"):
        on(db, word, "DETACH DELETE w")
    forms = {"dog": ["dogs"], "goose": ["geese"], "mouse": ["mice"], "cat": ["cats"], "car": None}
    for seed in (1, 2):
        graphdsm.to_neo4j(network({word: {"forms": x} for word, x in forms.items()}, 4, seed), replace=True)
        assert sorted(db.read("MATCH (w:Word) RETURN collect(w.name)")[0][0]) == ["car", "cat", "dog", "goose"]
        ((dog,),) = db.read("MATCH (:Product)-[:ABOUT]->(w:Animal)<-[{sure: true}]-({name: 'goose'}) RETURN w")
        assert (dog["name"], dog["note"], dog["note_of_forms"], dog["plural"]) == ("dog", "one", ["dogs: many"], True)
        assert sorted(near(graphdsm.open(db.uri), "goose", 4)) == ["cat", "dog"]


def test_a_word_that_the_build_lacks_stays_readable_until_it_comes_back(db, random_network):
    graphdsm.to_neo4j(random_network(1, names=["aardvark", "zebra"]))
    on(db, "aardvark", "MATCH (v:Word {name: 'w1'}) SET w.mine = 1 MERGE (v)-[r:GLOVE]->(w) SET r = {weight: 2.0}")
    graphdsm.to_neo4j(new := random_network(2), replace=True)
    write_properties(new, {"seen": {"w1": True}})
    with graphdsm.open(db.uri) as loaded:
        assert near(loaded, "w1", 3) == ["aardvark", *near(new, "w1", 2)]
        assert loaded.neighbors("w2", n=5) == new.neighbors("w2", n=5)
        assert loaded.similarity("w1", "w2") == new.similarity("w1", "w2")
        nodes = loaded.graph().nodes
        assert nodes["aardvark"]["mine"] == 1 and nodes["w1"]["seen"] and "zebra" not in nodes
    graphdsm.to_neo4j(random_network(3, names=["aardvark"]), replace=True)
    assert count(db, "(x:Word {name: 'aardvark'})") == count(db, "(x:Word {mine: 1})-[{rank: 1}]->()") == 1


def test_an_added_edge_with_no_rank_takes_its_place_by_weight(db, random_network):
    graphdsm.to_neo4j(net := random_network(1))
    built = net.neighbors("w1", n=5)
    other = min(set(net.nodes.names) - {"w1", *near(net, "w1")})
    weight = (built[1].weight + built[2].weight) / 2
    on(db, "w1", f"MATCH (v:Word {{name: '{other}'}}) CREATE (w)-[:GLOVE {{weight: {weight}}}]->(v)")
    expected = [*near(net, "w1")[:2], other, *near(net, "w1")[2:]]
    for _ in range(2):
        with graphdsm.open(db.uri) as loaded:
            assert [near(loaded, "w1", n) for n in (2, 4, 5)] == [expected[:2], expected[:4], expected]
            assert [neighbor.rank for neighbor in loaded.neighbors("w1", n=4)] == [1, 2, 3, 4]
        assert [row["word"] for row in run_query("neighbors", word="w1", n=5)] == expected
        graphdsm.to_neo4j(net, replace=True)


@pytest.mark.parametrize("killed", [False, True])
def test_edits_made_during_the_switch_are_not_lost(db, random_network, monkeypatch, killed):
    graphdsm.to_neo4j(net := random_network(1))
    on(db, "w1", "SET w.note = 'early', w.undone = 1, w.again = 1 CREATE (:Note)-[:ABOUT {v: 1}]->(w)")
    switch = publishing.switch

    def edit_then_switch(*arguments):
        monkeypatch.setattr(publishing, "switch", switch)
        on(db, "w1", "SET w.note = 'late', w:Late REMOVE w.undone CREATE (:Note)-[:SEE]->(w)")
        on(db, "w1", "MATCH (w)-[r {rank: 1}]->() DELETE r WITH w MATCH (w)<-[about:ABOUT]-() SET about.v = 2")
        on(db, "w2", "DETACH DELETE w")
        switch(*arguments)
        on(db, "w1", "SET w.again = 2")
        if killed:
            raise KeyboardInterrupt

    monkeypatch.setattr(publishing, "switch", edit_then_switch)
    if killed:
        with pytest.raises(KeyboardInterrupt):
            graphdsm.to_neo4j(net, replace=True)
    graphdsm.to_neo4j(net, replace=True)
    ((word,),) = db.read("MATCH (:Note)-[:SEE]->(w:Word:Late)<-[:ABOUT {v: 2}]-() RETURN w")
    assert (word["note"], word["again"], word.get("undone")) == ("late", 2, None)
    assert (count(db, "(x:GraphDSM)"), count(db, "(:Late)-[x {rank: 1}]->()")) == (39, 0)


def test_a_copy_of_a_word_written_layers_and_constraints_stay(db, net):
    graphdsm.to_neo4j(net, layers=["glove", "visual"], n=2)
    (written,) = run_query("write_union", first="glove", second="visual", name="mine", n=2)
    on(db, "dog", "CREATE (copy:Word:GraphDSM) SET copy = properties(w), copy.name = 'dog 2' CREATE (copy)-[:OF]->(w)")
    on(db, "cat", "SET w:Pet, w.code = 1 CREATE (:Note)-[:ABOUT {code: 1}]->(w)")
    on(db, "car", "REMOVE w:Word")
    db.write("CREATE CONSTRAINT pet FOR (n:Pet) REQUIRE n.code IS UNIQUE")
    db.write("CREATE CONSTRAINT about FOR ()-[r:ABOUT]-() REQUIRE r.code IS UNIQUE")
    try:
        graphdsm.to_neo4j(net, layers="glove", n=3, replace=True)
    finally:
        db.write("DROP CONSTRAINT pet")
        db.write("DROP CONSTRAINT about")
    assert count(db, "(x:Word {name: 'dog 2'})-[:OF]->(:Word)") == count(db, "()-[x:ABOUT]->(:Word:Pet)") == 1
    assert count(db, "(x:Word {name: 'car'})") == 0
    with graphdsm.open(db.uri) as loaded:
        assert loaded.layers == ["glove", "mine"] and len(loaded.store.edges("mine")) == written["edges"]


def test_other_kinds_of_node_get_labels_of_their_own(db):
    net = network({"dog": {}, "cat": {}, Node("sound_clip", "dog"): {"seconds": 1.5}})
    net.add_layer("heard", "audio", 2, net.store.edges("glove"))
    graphdsm.to_neo4j(net)
    db.write("MATCH (s:SoundClip {name: 'dog'}) SET s.loud = true")
    assert graphdsm.to_neo4j(net, replace=True).carried == ("the property 'loud' (1 node)",)
    assert db.read("MATCH (n {loud: true})-[:HEARD {rank: 1}]->() RETURN n.seconds, n:SoundClip") == [(1.5, True)]
    assert db.read("SHOW INDEXES WHERE labelsOrTypes = ['SoundClip']")
    drop(force=True)
    assert not db.read("SHOW INDEXES WHERE name STARTS WITH 'graphdsm'")


def test_an_edit_made_during_the_load_stops_an_unrelated_network(db, random_network, monkeypatch):
    graphdsm.to_neo4j(random_network(1))
    before, write_graph = count(db), loading.write_graph

    def write_then_annotate(*arguments):
        write_graph(*arguments)
        on(db, "w1", "SET w.late = 1")

    monkeypatch.setattr(loading, "write_graph", write_then_annotate)
    with pytest.raises(graphdsm.DatabaseError, match="'late'"):
        graphdsm.to_neo4j(network({word: {} for word in "xyz"}), replace=True)
    assert count(db) == before
