"""Fixtures for a real Neo4j. Its jars are downloaded once, into the user's own cache."""

from contextlib import contextmanager

import pytest

from graphdsm._runtime.paths import cache_folder
from graphdsm.database.server.process import BRIEF

JARS = cache_folder() / "neo4j"


def prepare_home(home):
    """Make a GRAPHDSM_HOME that shares the downloaded jars, and return the environment that selects it."""
    JARS.mkdir(parents=True, exist_ok=True)
    (home / "cache").mkdir(parents=True, exist_ok=True)
    (home / "cache" / "neo4j").symlink_to(JARS)
    return {"GRAPHDSM_HOME": str(home), "JAVA_TOOL_OPTIONS": BRIEF}


@contextmanager
def running_server(home, **release):
    """The login of an empty server that runs until the block ends, away from the usual ports."""
    from graphdsm.database.login import Login
    from graphdsm.database.server.process import Release, Server

    server = Server(home / "server", Release(**release))
    with pytest.MonkeyPatch.context() as patch, server.locked():
        for name, value in prepare_home(home).items():
            patch.setenv(name, value)
        patch.setattr("graphdsm.database.server.process.USUAL_PORTS", (0, 0))
        run = server.launch("tests")
    try:
        yield Login.local(server, run)
    finally:
        server.stop()


def empty(login, monkeypatch):
    """Clear a server's database and point the NEO4J_ variables at it."""
    from graphdsm.database.connection import Database

    with Database(login) as db:
        db.write("MATCH (n) DETACH DELETE n")
    for name, value in login.variables().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("graphdsm.database.publishing.GRACE", 0)
    return login.uri


@pytest.fixture(scope="session")
def neo4j_login(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("neo4j")) as login:
        yield login


@pytest.fixture
def neo4j_uri(neo4j_login, monkeypatch):
    """The URI of an empty database, also named by the NEO4J_ variables: call ``graphdsm.to_neo4j(net)``."""
    return empty(neo4j_login, monkeypatch)


@pytest.fixture
def local_home(tmp_path, monkeypatch):
    """A GRAPHDSM_HOME of its own for ``db start``. A server started there is stopped afterwards."""
    from graphdsm.database.server.process import Server

    for name, value in prepare_home(tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)
    yield tmp_path / "home"
    Server((tmp_path / "home").resolve() / "server").stop()
