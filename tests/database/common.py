import base64
import json
import lzma
import time
from pathlib import Path

import pytest

import graphdsm

FORMATS = Path(__file__).parents[1] / "formats"

on_both_servers = pytest.mark.parametrize(
    "login", ["neo4j_login", "current_login"], ids=["5.26", "2026"], indirect=True
)


def edge_set(graph):
    return {(a, b, data["layer"], data["weight"], data["rank"]) for a, b, data in graph.edges(data=True)}


def count(db, pattern="(x)"):
    return db.read(f"MATCH {pattern} RETURN count(x)")[0][0]


def check_slices_and_norms(db, sliced):
    norms = "MATCH (w:Word) WHERE w.conc_m IS NOT NULL RETURN w.name, w.conc_m, w.syllables, w.größe ORDER BY w.name"
    assert list(map(tuple, db.read(norms))) == [("bank", 4.78, 1, 'a "big",\none'), ("river", 5, 2, None)]
    with graphdsm.open(db.uri) as loaded:
        assert loaded.neighbors("bank", "1950") == sliced.neighbors("bank", "1950")
        assert loaded.compare("1900", "2000", "bank")["course"] == sliced.compare("1900", "2000", "bank")["course"]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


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
