"""`graphdsm db start`, `stop`, `status` and `env`."""

import itertools
import shutil
import socket
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import graphdsm
from graphdsm.core.nodes import Node
from graphdsm.database import bulk_import, data_folders, drop, index_vectors, local, run_query, start
from graphdsm.database.connection import Database
from graphdsm.database.login import Login
from graphdsm.database.server import process as server
from graphdsm.database.server.process import Server
from tests.database.common import check_slices_and_norms, count, edge_set, wait_for
from tests.database.curator import Curator


def test_two_starts_import_one_private_server_and_a_rebuild_imports_again(
    local_home, large, awkward, aligned, sliced, spawn, cli, monkeypatch
):
    large = shutil.copytree(large, local_home / "large.dsm")
    assert cli("db", "status", "--json")["running"] is False
    assert "db start" in cli("db", "env", fails=True)
    assert "db start NET" in cli("db", "start", fails=True)
    processes = [spawn("db", "start", large) for _ in range(2)]
    outputs = ["".join(process.communicate()) for process in processes]
    assert sorted(process.returncode for process in processes) == [0, 1]
    assert any("Another `graphdsm db start`" in output for output in outputs)

    status, variables, own = cli("db", "status", "--json"), cli("db", "env", "--json"), Server()
    assert status["running"] and variables["NEO4J_URI"] == status["uri"]
    assert any(status["browser"] in output for output in outputs)
    assert "IMPORT DONE" in own.log.with_name("import.log").read_text()
    folder, loaded = graphdsm.open(large), graphdsm.open(status["uri"])
    assert edge_set(loaded.graph(n=2)) == edge_set(folder.graph(n=2))
    assert dict(loaded.graph(n=1).nodes(data=True)) == dict(folder.graph(n=1).nodes(data=True))
    assert loaded.similarity(*awkward[:2], metric="max") == folder.similarity(*awkward[:2], metric="max")

    java, password = psutil.Process(own.running().pid), variables["NEO4J_PASSWORD"]
    assert {c.laddr.ip.removeprefix("::ffff:") for c in java.net_connections()} == {"127.0.0.1"}
    assert (own.folder / "password").stat().st_mode & 0o077 == own.folder.stat().st_mode & 0o077 == 0
    logs = [path.read_text(errors="replace") for path in own.log.parent.iterdir()]
    assert password not in "".join([*outputs, *logs, *java.cmdline(), *java.environ().values()])
    assert Login.find("bolt://127.0.0.1:1").password is None
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setenv("NEO4J_PASSWORD", "another server's")
    assert Login.find(status["uri"]).password == password

    monkeypatch.setattr(bulk_import, "FEWEST_EDGES", 0)
    with Database(Login.find(status["uri"])) as db:
        db.write("CREATE USER ann SET PASSWORD 'a long secret' CHANGE NOT REQUIRED")
    aligned = graphdsm.Network(aligned.store)
    aligned.add_nodes({Node("word", "dog", "en"): {"forms": ["dogs", 'a;"b'], "a b": 1, "sizes": [1, 2]}})
    aligned.save(large, force=True)
    graph = graphdsm.open(start(large).uri).graph()
    assert edge_set(graph) == edge_set(aligned.graph())
    assert dict(graph.nodes(data=True)) == dict(aligned.graph().nodes(data=True))
    assert len(list(own.data("").iterdir())) == 1
    Database(Login(status["uri"], "ann", "a long secret")).close()
    assert drop(status["uri"]), "Nothing that the importer wrote passes for an edit."

    sliced.save(large, force=True)
    with Database(Login.find(start(large).uri)) as db:
        check_slices_and_norms(db, sliced)
    assert "YEAR_1900" in own.log.with_name("import.log").read_text() and drop(status["uri"])

    java = psutil.Process(own.running().pid)
    cli("db", "stop")
    assert not java.is_running()
    assert cli("db", "status", "--json")["running"] is False


def test_additions_survive_and_a_stale_network_is_never_served(
    local_home, local_db, random_network, aligned, cli, tmp_path, monkeypatch
):
    path, versions = tmp_path / "my net.dsm", [random_network(seed) for seed in range(3)]

    def served():
        return edge_set(graphdsm.open(Server().running().uri).graph())

    versions[0].save(path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "USUAL_PORTS", (taken.getsockname()[1], 0))
        assert not start(path).uri.endswith(f":{taken.getsockname()[1]}")
    versions[1].save(path, force=True)
    cli("db", "start", path)
    assert served() == edge_set(versions[1].graph())

    with local_db() as db:
        db.write("MATCH (w:Word {name: 'w1'}) CREATE (:Note)-[:ABOUT]->(w)")
    cli("db", "stop")
    path = shutil.move(path, tmp_path / "moved.dsm")
    cli("db", "start", path)
    with local_db() as db:
        assert count(db, "(:Note)-[x:ABOUT]->(:Word)") == 1

    reader = graphdsm.open(start(graphdsm.open(path)).uri)
    versions[2].save(path, force=True)
    assert start(path).carried == ("the relationship 'ABOUT' (1 edge)",)
    assert edge_set(reader.graph()) == edge_set(versions[2].graph())
    assert start(versions[0], n=3).carried, "A build in memory belongs in the database that has its words."
    assert served() == edge_set(versions[0].graph(n=3))
    cli("db", "start", path, "--replace", "--force")
    with local_db() as db:
        assert (count(db, "(x:Note)"), count(db, "()-[x:ABOUT]->()")) == (1, 0)

    java = psutil.Process(Server().running().pid)
    java.suspend()
    with pytest.raises(graphdsm.DatabaseError, match="stopped answering"):
        reader.neighbors("w1")
    assert cli("db", "status", "--json")["state"] == "not answering"
    assert start(aligned).uri == reader.store.db.uri and not java.is_running()
    with pytest.raises(graphdsm.DatabaseError, match="another database"):
        reader.neighbors("w1")


def test_the_importer_carries_over_edits_own_data_and_users(local_home, local_db, tmp_path, monkeypatch):
    path, curator, server = tmp_path / "net.dsm", Curator(7), Server()
    monkeypatch.setattr(bulk_import, "FEWEST_EDGES", 0)
    monkeypatch.setattr(local, "FEWEST_EDGES_WITH_EDITS", 0)
    curator.rebuild().save(path)
    start(path)
    schema = "SHOW INDEXES YIELD createStatement RETURN createStatement ORDER BY createStatement"
    own = "MATCH (a:Shop)-[r]->(b) RETURN labels(a), properties(a), type(r), properties(r), labels(b), properties(b)"
    with local_db() as db:
        curator.edit(db, 60)
        db.write("CREATE USER ann SET PASSWORD 'a long secret' CHANGE NOT REQUIRED")
        db.write("CREATE CONSTRAINT product FOR (p:Product) REQUIRE p.name IS UNIQUE")
        db.write("CREATE FULLTEXT INDEX notes FOR (w:Word) ON EACH [w.note]")
        db.write("CREATE (:Shop:`Big one` {opened: datetime('2020-01-02T03:04[Europe/Oslo]')})-[:IN {x: [1.5]}]->()")
        index_vectors()
        before = db.read(schema), db.read(own)

        curator.rebuild().save(path, force=True)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "rename", killed_at_the_second(Path.rename))
            patch.setattr(data_folders, "tidy", lambda server: None)
            start(path)
        assert not server.data(server.last_run().data).exists()
        monkeypatch.setattr(local, "_load_over_bolt", None)
        assert start(path).carried

        assert (db.read(schema), db.read(own)) == before, "A driver that was connected all along still works."
        db.write("MATCH (a:Shop)-->(b) DETACH DELETE a, b")
        curator.check(db)
        a, b = sorted(set(curator.net.nodes.names) - curator.deleted_words)[:2]
        assert run_query("cosine", word=a, other=b)[0]["cosine"] == pytest.approx(
            curator.net.similarity(a, b), abs=1e-5
        )
        Database(Login(db.uri, "ann", "a long secret")).close()
    assert len(list(server.data("").iterdir())) == 1


def killed_at_the_second(rename):
    calls = itertools.count()

    def interrupted(*arguments):
        if next(calls):
            raise KeyboardInterrupt
        return rename(*arguments)

    return interrupted


def test_a_killed_start_takes_the_importer_with_it(local_home, large, spawn):
    process = spawn("db", "start", large)

    wait_for(lambda: Server().log.with_name("import.log").exists() and len(children(process)) == 2)
    helpers = children(process)
    process.kill()
    wait_for(lambda: not any(map(is_alive, helpers)))
    assert "IMPORT DONE" not in Server().log.with_name("import.log").read_text()


def children(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
