import time

import pytest

on_both_servers = pytest.mark.parametrize(
    "login", ["neo4j_login", "current_login"], ids=["5.26", "2026"], indirect=True
)


def edge_set(graph):
    return {(a, b, data["layer"], data["weight"], data["rank"]) for a, b, data in graph.edges(data=True)}


def count(db, pattern="(x)"):
    return db.read(f"MATCH {pattern} RETURN count(x)")[0][0]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
