"""`graphdsm db start`, `stop`, `status` and `env`."""

import shutil
import socket

import psutil

import graphdsm
from graphdsm.database import bulk_import, start
from graphdsm.database.connection import Login
from graphdsm.database.server import process as server
from graphdsm.database.server.process import Server
from tests.database.common import count, edge_set


def test_two_starts_import_one_private_server_and_a_rebuild_imports_again(
    local_home, large, awkward, aligned, spawn, cli, monkeypatch
):
    large = shutil.copytree(large, local_home / "large.dsm")
    assert cli("db", "status", "--json")["running"] is False
    assert "db start" in cli("db", "env", fails=True)
    assert "db start NET" in cli("db", "start", fails=True)
    processes = [spawn("db", "start", large) for _ in range(2)]
    outputs = ["".join(process.communicate()) for process in processes]
    assert sorted(process.returncode for process in processes) == [0, 1]
    assert any("Another `graphdsm db start`" in output for output in outputs)

    status, variables, local = cli("db", "status", "--json"), cli("db", "env", "--json"), Server()
    assert status["running"] and variables["NEO4J_URI"] == status["uri"]
    assert any(status["browser"] in output for output in outputs)
    assert "IMPORT DONE" in local.log.with_name("import.log").read_text()
    folder, loaded = graphdsm.open(large), graphdsm.open(status["uri"])
    assert edge_set(loaded.graph(n=2)) == edge_set(folder.graph(n=2))
    assert dict(loaded.graph(n=1).nodes(data=True)) == dict(folder.graph(n=1).nodes(data=True))
    assert loaded.similarity(*awkward[:2], metric="max") == folder.similarity(*awkward[:2], metric="max")

    java, password = psutil.Process(local.running().pid), variables["NEO4J_PASSWORD"]
    assert {c.laddr.ip.removeprefix("::ffff:") for c in java.net_connections()} == {"127.0.0.1"}
    assert (local.folder / "password").stat().st_mode & 0o077 == local.folder.stat().st_mode & 0o077 == 0
    logs = [path.read_text(errors="replace") for path in local.log.parent.iterdir()]
    assert password not in "".join([*outputs, *logs, *java.cmdline(), *java.environ().values()])
    assert Login.find("bolt://127.0.0.1:1").password is None
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setenv("NEO4J_PASSWORD", "another server's")
    assert Login.find(status["uri"]).password == password

    monkeypatch.setattr(bulk_import, "FEWEST_EDGES", 0)
    aligned.save(large, force=True)
    graph = graphdsm.open(start(large).uri).graph()
    assert edge_set(graph) == edge_set(aligned.graph())
    assert dict(graph.nodes(data=True)) == dict(aligned.graph().nodes(data=True))
    assert len(list(local.data("").iterdir())) == 1

    java = psutil.Process(local.running().pid)
    cli("db", "stop")
    assert not java.is_running()
    assert cli("db", "status", "--json")["running"] is False


def test_additions_survive_and_a_stale_network_is_never_served(
    local_home, local_db, random_network, cli, tmp_path, monkeypatch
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

    versions[2].save(path, force=True)
    assert "--replace" in cli("db", "start", path, fails=True)
    assert "'ABOUT'" in cli("db", "start", path, "--replace", fails=True)
    cli("db", "start", path, "--replace", "--force", "-n", 3)
    assert served() == edge_set(versions[2].graph(n=3))
    with local_db() as db:
        assert count(db, "(x:Note)") == 1
