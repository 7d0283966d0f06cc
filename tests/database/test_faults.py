"""Real processes that are killed, stopped, starved of disk or refused."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import graphdsm
from graphdsm.database import publishing, run_query, start
from graphdsm.database.login import Login
from graphdsm.database.server.process import Server
from tests.database.common import count, edge_set, wait_for


def test_a_killed_load_leaves_the_old_network_and_the_next_cleans_up(db, random_network, large, spawn):
    old, new = random_network(1), random_network(2)
    graphdsm.to_neo4j(old)
    nodes = count(db)
    process = spawn("db", "load", large, "--replace")
    wait_for(lambda: count(db, "()-[x]->()") > 200)
    process.kill()
    assert count(db, "(x:Word)") == 40
    assert edge_set(graphdsm.open(db.uri).graph()) == edge_set(old.graph())
    graphdsm.to_neo4j(new, replace=True)
    assert (count(db), count(db, "()-[x]->()")) == (nodes, 200)


def test_a_server_that_fills_its_disk_or_dies_during_a_load(local_home, local_db, random_network, large, spawn):
    old, server = random_network(1), Server()
    start(old)

    def fill_disk(java):
        java.rlimit(psutil.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    for fault in (fill_disk, psutil.Process.terminate, psutil.Process.kill):
        process = spawn("db", "load", large, "--replace")
        with local_db() as db:
            wait_for(lambda db=db: count(db, "(x:GraphDSM {name: 'w1999'})") == 1)
        fault(psutil.Process(server.running().pid))
        _, message = process.communicate()
        assert process.returncode == 1 and "Error: Neo4j at" in message
        assert "Traceback" not in message and server.password not in message
        server.stop()
        assert edge_set(graphdsm.open(start().uri).graph()) == edge_set(old.graph())
        graphdsm.to_neo4j(old, replace=True)
        with local_db() as db:
            assert (count(db, "(x:GraphDSM)"), count(db, "()-[x]->()")) == (40, 200)


def test_eight_readers_see_one_network_or_the_other(db, random_network, monkeypatch):
    monkeypatch.setattr(publishing, "GRACE", 0.5)
    networks = [random_network(1, words=300), random_network(2, words=200)]
    graphdsm.to_neo4j(networks[0])
    shared, done = graphdsm.open(db.uri), threading.Event()
    by_hand = "MATCH (:Word {name: 'w7'})-[r:GLOVE]->(v) RETURN v.name, r.weight, r.rank ORDER BY r.rank"

    def neighbors(net):
        return net.neighbors("w7", n=5)

    def similarity(net):
        return net.similarity("w7", "w8", metric="correlation", n=5)

    def edges(net):
        return edge_set(net.graph(words="w7"))

    readers = [
        (neighbors, lambda: neighbors(shared)),
        (similarity, lambda: similarity(shared)),
        (edges, lambda: edges(shared)),
        (neighbors, lambda: [tuple(row.values()) for row in run_query("neighbors", shared, word="w7", n=5)]),
        (neighbors, lambda: list(map(tuple, db.read(by_hand)))),
        *(
            (ask, lambda ask=ask, own=own: ask(own))
            for ask in (neighbors, similarity, edges)
            for own in [graphdsm.open(db.uri)]
        ),
    ]

    def read(ask, answer):
        expected, seen = [ask(net) for net in networks], set()
        while not done.is_set():
            seen.add(expected.index(answer()))
        return seen | {expected.index(answer())}

    for ask, _ in readers:
        ask(networks[0])
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(read, *reader) for reader in readers]
        try:
            for net in (networks[1], networks[0], networks[1]):
                graphdsm.to_neo4j(net, replace=True)
        finally:
            done.set()
    assert [future.result() for future in futures] == [{0, 1}] * 8


def test_a_wrong_password_is_named_but_not_shown(db, monkeypatch, cli):
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter22")
    message = cli("info", db.uri, fails=True)
    assert "refused the password" in message and "hunter22" not in message
    assert "hunter22" not in repr(Login.find())
    assert "hunter22" not in cli("info", db.uri.replace("//", "//neo4j:hunter22@"), fails=True)


def test_a_wrong_database_or_scheme_is_named(db, monkeypatch, cli):
    assert "not a Neo4j URI" in cli("info", db.uri.replace("bolt", "http"), fails=True)
    assert "graphdsm" in cli("info", db.uri.replace("bolt", "neo4j"), fails=True)
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    assert "no database named absent" in cli("info", db.uri, fails=True)


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_server_is_named(local_home, cli, listening):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        assert "cannot be reached" in cli("info", f"bolt://127.0.0.1:{port.getsockname()[1]}", fails=True)
