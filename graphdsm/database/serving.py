"""The public calls that run the local server."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from graphdsm._runtime.paths import Location, is_uri
from graphdsm.database import browser, data_folders, local
from graphdsm.database.connection import Database
from graphdsm.database.loading import Permission
from graphdsm.database.login import Login
from graphdsm.database.payload import Payload
from graphdsm.database.reading import open_network
from graphdsm.database.server.process import Run, Server
from graphdsm.database.store import DatabaseStore
from graphdsm.errors import DatabaseError
from graphdsm.store.base import BaseNetwork, Names
from graphdsm.store.bundles import BundleStore


@dataclass(frozen=True)
class Served:
    """The running local server."""

    uri: str
    """Its Bolt address."""
    link: str
    """Opens Browser on a query."""
    password: str = field(repr=False)
    """That of the user neo4j."""
    carried: tuple[str, ...] = ()
    """The edits that were carried over to a new build, each sort with its count."""


def start(
    net: BaseNetwork | Location | None = None,
    layers: Names = None,
    n: int | None = None,
    replace: bool = False,
    force: bool = False,
    query: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    keep_edits: bool = False,
) -> Served:
    """Serve a network from the local server, which is set up on first use and outlives this process.

    Each network has a database of its own. If that holds an earlier build, the new one is loaded, and all that you did
    there is carried over.

    Args:
        net: A network, a folder or a URI. Without it, the database that ran last is served as it stands.
        layers: Load only these layers.
        n: Load only this many neighbours a word.
        replace: Load the network even if the database holds this very build.
        force: When loading, discard your edits to the network's nodes and edges.
        query: The shipped query that the link opens on.
        parameters: That query's.
        keep_edits: Carry edits over even if the new network looks unrelated to the old.

    Returns:
        The server's address, a link to Browser, the password, and what was carried over.

    Raises:
        DatabaseError: The server cannot be started, or an unrelated network would take the place of an edited one.
        InputError: There is no such layer, query or parameter.

    Examples:
        >>> served = graphdsm.database.start(graphdsm.demo.toy())
        >>> with graphdsm.open(served.uri) as loaded:
        ...     loaded.neighbors("dog", n=1)[0].word
        'cat'
    """
    server, permission = Server(), Permission(replace, force, keep_edits)
    opened = None if net is None else open_network(net)
    payload = None if opened is None else Payload.of(opened, layers, n)
    carried: list[str] = []
    with server.locked():
        data_folders.tidy(server)
        if opened is not None and payload:
            run, carried = local.serve(server, _source(net, opened), payload, permission)
        elif (last := server.last_run()) and server.data(last.data).exists():
            run = local.resume(server, last.data)
        else:
            raise DatabaseError("The local server has no database yet. Name a network: `graphdsm db start NET`.")
        with Database(Login.local(server, run)) as db:
            statement = "MATCH (n) RETURN n LIMIT 25"
            if local.finish_last_load(db):
                store = DatabaseStore(db)
                browser.install_style_and_guide(server, store)
                if store.manifest.layers:
                    statement = browser.first_statement(store, query, parameters or {})
    return Served(run.uri, browser.link(run, statement), server.password, tuple(carried))


def stop() -> bool:
    """Stop the local server. Its data stay.

    Returns:
        Whether it was running.

    Raises:
        DatabaseError: Another process is starting or stopping it.

    Examples:
        >>> graphdsm.database.stop()  # None is running.
        False
    """
    with (server := Server()).locked():
        return server.stop()


def status() -> dict[str, Any]:
    """Whether the local server is running, and where.

    Returns:
        ``state`` is "running", "starting", "not answering" or "stopped", and ``running`` is true for the first alone.
        ``uri``, ``browser`` and ``data``, the data folder, are None if it is stopped.

    Examples:
        >>> graphdsm.database.status()["state"]
        'stopped'
    """
    server = Server()
    if not (run := server.running()):
        return {"running": False, "state": "stopped", "uri": None, "browser": None, "data": None}
    state = "starting" if not server.ready() else "running" if _answers(server, run) else "not answering"
    places = {"uri": run.uri, "browser": run.browser, "data": str(server.data(run.data))}
    return {"running": state == "running", "state": state, **places}


def environment() -> dict[str, str]:
    """The variables that lead other programs to the local server.

    Returns:
        Each variable's name and value, the password included.

    Raises:
        DatabaseError: The local server is not running.

    Examples:
        >>> served = graphdsm.database.start(graphdsm.demo.toy())
        >>> list(graphdsm.database.environment())
        ['NEO4J_URI', 'NEO4J_USERNAME', 'NEO4J_PASSWORD', 'NEO4J_DATABASE']
    """
    if run := (server := Server()).running():
        return Login.local(server, run).variables()
    raise DatabaseError("The local server is not running. Start it with `graphdsm db start NET`.")


def _source(given: BaseNetwork | Location | None, opened: BaseNetwork) -> str | None:
    """What a data folder is kept for: a network's folder or URI. One that is only in memory has neither."""
    if isinstance(opened.store, BundleStore) and opened.store.folder:
        return str(opened.store.folder)
    return given if isinstance(given, str) and is_uri(given) else None


def _answers(server: Server, run: Run) -> bool:
    try:
        Database(Login.local(server, run)).close()
    except DatabaseError:
        return False
    return True
