"""Graphs that earlier releases left in Neo4j keep their users' edits through a reload."""

import base64
import json
import lzma
from pathlib import Path

import networkx as nx
import pytest

import graphdsm
from graphdsm.database import drop
from tests.database.common import count, edge_set

FORMATS = Path(__file__).parents[1] / "formats"


def restore(db, version):
    """A fixture is all that was in a database. Plain Cypher puts it back."""
    graph = json.loads(lzma.decompress((FORMATS / f"neo4j-{version}.json.xz").read_bytes()))
    for statement in graph["indexes"]:
        db.write(statement.replace(" FOR ", " IF NOT EXISTS FOR "))
    for own in (node["properties"] for node in graph["nodes"] if "bytes" in node["properties"]):
        own["bytes"] = base64.b64decode(own["bytes"])
    create = "UNWIND $nodes AS node CREATE (n:$(node.labels)) SET n = node.properties RETURN elementId(n)"
    db.write(
        "UNWIND $edges AS edge MATCH (a) WHERE elementId(a) = $ids[edge.source] "
        "MATCH (b) WHERE elementId(b) = $ids[edge.target] CREATE (a)-[r:$(edge.type)]->(b) SET r = edge.properties",
        ids=[id for (id,) in db.write(create, nodes=graph["nodes"])],
        edges=graph["edges"],
    )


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


def test_a_deletion_that_version_1_cannot_trace_stops_the_load(db):
    """A networkx graph has no features to find its edges again by."""
    graphdsm.to_neo4j(graph := nx.karate_club_graph())
    db.write("MATCH (n:GraphDSMNetwork) SET n.version = 1, n.edge_keys = ['modality', 'rank', 'weight']")
    db.write("MATCH ()-[r]->() WITH r LIMIT 1 DELETE r")
    with pytest.raises(graphdsm.DatabaseError, match="1 edge deleted from 'LINK'"):
        graphdsm.to_neo4j(graph, replace=True)
    assert drop(force=True) and count(db) == 0
