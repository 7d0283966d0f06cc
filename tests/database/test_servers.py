"""Servers as they really behave: cut off, short of memory, capped, old or untrusted."""

import itertools
import multiprocessing
import pickle
import select
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import neo4j
import pytest

import graphdsm
from graphdsm.database import bolt, connection, drop, loading
from graphdsm.database.connection import Database
from graphdsm.database.edits import switch
from graphdsm.database.server.ports import free_ports
from tests.database.common import count, edge_set
from tests.server import empty, running_server

COMMIT = b"\x00\x02\xb0\x12\x00\x00"


@contextmanager
def serving(handle):
    """The port of a server on loopback that passes each client's socket to a function."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


class Line:
    """The line to a server. It goes dead for a while just after it has passed on certain commits of edges."""

    def __init__(self, port, cuts):
        self.port, self.cuts, self.commits, self.dead_until = port, cuts, itertools.count(1), 0

    def __call__(self, client):
        with socket.create_connection(("127.0.0.1", self.port)) as server:
            has_edges = False
            while time.monotonic() > self.dead_until:
                for end in select.select([client, server], [], [], 0.01)[0]:
                    if not (data := end.recv(1 << 16)):
                        return
                    (server if end is client else client).sendall(data)
                    has_edges |= b"$ranks" in data
                    if end is client and has_edges and data.endswith(COMMIT):
                        number, has_edges = next(self.commits), False  # Several connections commit at once.
                        if number in self.cuts:
                            server.recv(1 << 16)  # The commit is made, and its answer is lost.
                            self.dead_until = time.monotonic() + self.cuts[number]
                            return


def test_a_load_rides_out_a_cut_and_writes_nothing_twice(db, random_network, monkeypatch):
    monkeypatch.setattr(bolt, "EDGES_A_WRITE", 40)
    net, line = random_network(1), Line(db.login.local_port, {2: 2})
    with serving(line) as port:
        graphdsm.to_neo4j(net, f"bolt://127.0.0.1:{port}")
    assert line.dead_until and count(db, "()-[x]->()") == 200
    assert edge_set(graphdsm.open(db.uri).graph()) == edge_set(net.graph())


def test_a_load_waits_for_a_new_leader_and_cleans_up_if_none_comes(db, random_network, monkeypatch):
    graphdsm.to_neo4j(random_network(1))
    before, run, refusals = count(db), neo4j.Transaction.run, iter(range(3))

    def refuse_edges(transaction, query, *arguments, **parameters):
        if "$ranks" in query and (refusals is None or next(refusals, None) is not None):
            raise server_error("Neo.ClientError.Cluster.NotALeader", "No write operations are allowed here.")
        return run(transaction, query, *arguments, **parameters)

    monkeypatch.setattr(neo4j.Transaction, "run", refuse_edges)
    graphdsm.to_neo4j(new := random_network(2), replace=True)
    refusals = None
    monkeypatch.setattr(connection, "PATIENCE", 0.2)
    with pytest.raises(graphdsm.DatabaseError, match="No write operations"):
        graphdsm.to_neo4j(random_network(3), replace=True)
    assert count(db) == before and edge_set(graphdsm.open(db.uri).graph()) == edge_set(new.graph())


def server_error(code, message):
    return neo4j.exceptions.Neo4jError._hydrate_neo4j(code=code, message=message)


def test_a_hosted_cap_is_answered_with_the_n_that_fits(db, random_network, monkeypatch):
    run = neo4j.Transaction.run

    def capped(transaction, query, *arguments, **parameters):
        assert "db.info" not in query
        result = run(transaction, query, *arguments, **parameters)
        if "$ranks" in query and run(transaction, "MATCH ()-[r]->() RETURN count(r)").value()[0] > 130:
            message = "You have exceeded the logical size limit of 130 relationships in your database."
            raise server_error("Neo.ClientError.Transaction.TransactionHookFailed", message)
        return result

    monkeypatch.setattr(neo4j.Transaction, "run", capped)
    with pytest.raises(graphdsm.DatabaseError, match=r"at most 130 relationships.* -n 3,"):
        graphdsm.to_neo4j(random_network(1))
    assert count(db) == 0
    graphdsm.to_neo4j(random_network(1), n=3)


def test_a_switch_too_large_for_one_transaction_is_made_in_several(tmp_path, random_network, monkeypatch):
    for name in ("NODES_A_WRITE", "EDGES_A_WRITE"):
        monkeypatch.setattr(bolt, name, 500)
    with running_server(tmp_path, settings={"db.memory.transaction.max": "4m"}) as login, Database(login) as db:
        empty(login, monkeypatch)
        graphdsm.to_neo4j(random_network(1, words=6000, n=1))
        db.write("MATCH (w:Word) WHERE w.name IN ['w1', 'w999'] SET w:Mine CREATE (:Note)-[:ABOUT]->(w)")
        transact, seen = Database.transact, []

        def watched(*arguments):
            transact(*arguments)
            seen.append(tuple(db.read("MATCH (w:Word) RETURN count(w), count(DISTINCT w._load)")[0]))
            if len(seen) > 1 and seen[-2:] == [(6000, 1), (6000, 2)]:
                raise KeyboardInterrupt

        monkeypatch.setattr(switch, "MOVES_A_WRITE", 1000)
        monkeypatch.setattr(Database, "transact", watched)
        new = random_network(2, words=6000, n=1)
        with pytest.raises(KeyboardInterrupt):
            graphdsm.to_neo4j(new, replace=True)
        assert graphdsm.open(db.uri).neighbors("w999", n=1) == new.neighbors("w999", n=1)
        db.write("MATCH (w:Word) WHERE w.name IN ['w1', 'w999'] SET w.meanwhile = true")
        with loading.WriterLock(db):
            loading.settle(db)
        assert {words for words, _ in seen} == {6000} and count(db, "(x:GraphDSM)") == 6000
        assert count(db, "(:Note)-[x:ABOUT]->(:Word:Mine {meanwhile: true})") == 2
        monkeypatch.setattr(Database, "transact", transact)
        assert drop(force=True) and count(db) == 2


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
def test_an_untrusted_certificate_is_named(local_home, tmp_path, cli, scheme):
    pem = tmp_path / "server.pem"
    request = f"req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout {pem}.key -out {pem}"
    subprocess.run(["openssl", *request.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, f"{pem}.key")
    with serving(lambda client: context.wrap_socket(client, server_side=True).close()) as port:
        message = cli("info", f"{scheme}://localhost:{port}", fails=True)
    assert "certificate" in message and "+ssc" in message


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_old_server_is_named(local_home, cli, scheme):
    def speak_bolt_4_4(client):
        client.recv(20)
        client.sendall(bytes([0, 0, 4, 4]))
        client.recv(1 << 16)

    with serving(speak_bolt_4_4) as port:
        assert "Upgrade it to 5.26" in cli("info", f"{scheme}://127.0.0.1:{port}", fails=True)


def test_a_port_that_answers_is_not_taken_even_if_it_can_be_bound(monkeypatch):
    create_server = socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: create_server(address, reuse_port=True))
    with create_server(("127.0.0.1", 0), reuse_port=True) as other:
        port = other.getsockname()[1]
        assert free_ports([port]) != [port]
    assert free_ports([port]) == [port]


shared = []


def nearest(word):
    return shared[0].neighbors(word, n=3)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_an_open_network_can_be_forked_and_pickled(holding, net, login, monkeypatch):
    words = net.nodes.names[:40]
    with graphdsm.open(holding(net).uri) as loaded:
        shared[:] = [loaded]
        expected = list(map(nearest, words))
        for _ in range(3):
            with multiprocessing.get_context("fork").Pool(3) as pool:
                assert pool.map(nearest, words, 1) == expected
            assert nearest(words[0]) == expected[0]
        pickled = pickle.dumps(loaded)
        assert len(pickled) < 1000 and login.password.encode() not in pickled
        assert pickle.loads(pickled).neighbors(words[0], n=3) == expected[0]
        monkeypatch.delenv("NEO4J_PASSWORD")
        assert pickle.loads(pickle.dumps(loaded)).neighbors(words[0], n=3) == expected[0]
