"""Graphs that earlier releases left in Neo4j keep their users' edits through a reload."""

import networkx as nx
import pytest

import graphdsm
from graphdsm.database import drop
from tests.database.common import FORMATS, count, edge_set, restore


def test_version_1_has_its_edits_found_in_every_layer(db):
    restore(db, 1)
    net = graphdsm.open(FORMATS / "version-1")
    graph, reader = net.graph(), graphdsm.open(db.uri)
    edit = "MATCH (a)-[r:$($type) {rank: 1}]->(b) WITH a, r, b ORDER BY a._id, b._id SKIP $skip LIMIT 1 "
    for layer in net.layers:
        db.write(edit + "SET r.weight = 0.125", type=layer.upper(), skip=1)
        db.write(edit + "CREATE (a)-[s:$($type)]->(a) SET s = properties(r) DELETE r", type=layer.upper(), skip=0)
    edited = edge_set(reader.graph())
    assert len(edited - edge_set(graph)) > len(net.layers)
    for _ in range(2):
        carried = graphdsm.to_neo4j(net, replace=True).carried
        assert f"the property 'weight' ({len(net.layers)} edges)" in carried
        assert all(sort.endswith("(1 edge)") for sort in carried if "weight" not in sort)
        assert edge_set(reader.graph()) == edited


def test_version_2_is_read_with_its_edits_and_passes_them_on(db):
    """The fixture is the folder of version 1, edited in Neo4j and loaded again with fewer words."""
    restore(db, 2)
    for reloaded in (False, True):
        with graphdsm.open(db.uri) as net:
            assert [x.word for x in net.neighbors("xa", "latent", 2)] == ["gone", "xb"]
            assert net.similarity("xa", "yb") == graphdsm.open(FORMATS / "version-1").similarity("xa", "yb")
            assert net.graph().nodes["word:en:gone"]["note"] == "mine" and "word:en:xc" not in net.graph()
        assert count(db, "(:Product)-[x:ABOUT]->(:Word:Checked {name: 'xa'})") == 1
        if not reloaded:
            assert "the deleted words (1 node)" in graphdsm.to_neo4j(FORMATS / "version-1", replace=True).carried


def test_a_deletion_that_version_1_cannot_trace_stops_the_load(db):
    """A networkx graph has no features to find its edges again by."""
    graphdsm.to_neo4j(graph := nx.karate_club_graph())
    db.write("MATCH (n:GraphDSMNetwork) SET n.version = 1, n.edge_keys = ['modality', 'rank', 'weight']")
    db.write("MATCH ()-[r]->() WITH r LIMIT 1 DELETE r")
    with pytest.raises(graphdsm.DatabaseError, match="1 edge deleted from 'LINK'"):
        graphdsm.to_neo4j(graph, replace=True)
    assert drop(force=True) and count(db) == 0
