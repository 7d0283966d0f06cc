"""Everything that touches Neo4j: the local server, loading, reading and the shipped queries.

``uri`` is always optional: it defaults to NEO4J_URI, then to the running local server. Where ``connection`` is taken,
``username``, ``password`` and ``database`` override NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphdsm._runtime.paths import Location
from graphdsm.core.manifest import Manifest
from graphdsm.database import browser, local, queries
from graphdsm.database.connection import Database, Login
from graphdsm.database.loading import drop_network, load_payload, sole_writer
from graphdsm.database.payload import Payload
from graphdsm.database.schema import published
from graphdsm.database.server.process import Server
from graphdsm.database.store import DatabaseStore
from graphdsm.errors import DatabaseError, InputError
from graphdsm.store.base import BaseNetwork, Names, is_uri
from graphdsm.store.bundles import open_folder
from graphdsm.store.lookup import require_words

if TYPE_CHECKING:
    import networkx as nx

__all__ = [
    "Served",
    "browser_files",
    "drop",
    "environment",
    "open_database",
    "query_text",
    "run_query",
    "start",
    "status",
    "stop",
    "to_neo4j",
    "write_properties",
]


@dataclass(frozen=True)
class Served:
    """The running local server: its Bolt address, a link that opens Browser on a query, and user neo4j's password."""

    uri: str
    link: str
    password: str = field(repr=False)


def start(
    net: BaseNetwork | Location | None = None,
    layers: Names = None,
    n: int | None = None,
    replace: bool = False,
    force: bool = False,
    query: str | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Served:
    """Serve a network from the local server, which is set up on first use and outlives this process.

    Without ``net``, the database that ran last is served as it stands. The link opens on the shipped ``query``.
    """
    server = Server()
    payload = None if net is None else Payload.of(open_network(net), layers, n)
    with server.locked():
        if net is not None and payload:
            run = local.serve(server, _source(net), payload, bool(layers or n), replace, force)
        elif (last := server.last_run()) and server.data(last.data).exists():
            run = local.resume(server, last.data)
        else:
            raise DatabaseError("The local server has no database yet. Name a network: `graphdsm db start NET`.")
        with Database(Login.local(server, run)) as db:
            statement = "MATCH (n) RETURN n LIMIT 25"
            if published(db):
                store = DatabaseStore(db)
                browser.install_style_and_guide(server, store)
                if store.manifest.layers:
                    first = queries.find_query(query or browser.first_query(store.manifest), parameters)
                    statement = first.inlined(queries.fitting_parameters(store, first, parameters or {}))
    return Served(run.uri, browser.link(run, statement), server.password)


def stop() -> bool:
    """Stop the local server, and say whether it was running."""
    with (server := Server()).locked():
        return server.stop()


def status() -> dict[str, Any]:
    """Whether the local server is running, where, and on which data folder."""
    server = Server()
    if run := server.running():
        return {"running": True, "uri": run.uri, "browser": run.browser, "data": str(server.data(run.data))}
    return {"running": False, "uri": None, "browser": None, "data": None}


def environment() -> dict[str, str]:
    """The NEO4J_ variables that lead to the running local server."""
    if run := (server := Server()).running():
        return Login.local(server, run).variables()
    raise DatabaseError("The local server is not running. Start it with `graphdsm db start NET`.")


def open_database(uri: str | None = None, **connection: str) -> DatabaseStore:
    """The store behind ``graphdsm.open(uri)``."""
    return DatabaseStore(Database(Login.find(uri, **connection)))


def to_neo4j(
    source: BaseNetwork | nx.Graph | Location,
    uri: str | None = None,
    *,
    replace: bool = False,
    force: bool = False,
    layers: Names = None,
    n: int | None = None,
    **connection: str,
) -> Manifest:
    """Write a network, its folder or any networkx graph to Neo4j, and return the manifest of what is then there.

    A graph of the build that is loaded adds its attributes, nodes and edges, and removes nothing. Anything else is
    loaded whole or not at all: over another network only with ``replace``, and over users' additions to that only
    with ``force`` too. ``layers`` and ``n`` load part of a network.
    """
    with Database(Login.find(uri, **connection)) as db:
        if isinstance(source, BaseNetwork | str | os.PathLike):
            load_payload(db, Payload.of(open_network(source), layers, n), replace, force)
        elif layers or n:
            raise InputError("layers and n choose part of a network. For a graph, pass them to net.graph() instead.")
        else:
            _write_graph(db, source, replace, force)
        store = DatabaseStore(db)
        if (run := (server := Server()).running()) and db.login.local_port == run.bolt:
            browser.install_style_and_guide(server, store)
        return store.manifest


def write_properties(
    net: BaseNetwork, properties: Mapping[str, Mapping[str, Any]], uri: str | None = None, **connection: str
) -> int:
    """Set node properties, given as ``{property: {node: value}}``, where the network is loaded. None removes one.

    A node is a word, or a key such as ``word:de:gift``. A network opened from a URI is written there.
    Returns how many nodes were written.
    """
    from graphdsm.database.write_back import set_node_properties

    by_id: dict[int, dict[str, Any]] = {}
    for name, values in properties.items():
        for key, value in values.items():
            id = net.nodes.by_key[key] if key in net.nodes.by_key else int(require_words(net.store, [key])[0])
            by_id.setdefault(id, {})[name] = value
    with Database(_login(uri or net, connection)) as db, sole_writer(db):
        store = DatabaseStore(db)
        if store.manifest.build != net.manifest.build:
            raise DatabaseError(
                f"Neo4j at {db.uri} holds another network, or another version of this one. "
                "Load this one first with `graphdsm db load NET --replace`."
            )
        return set_node_properties(store, by_id)


def drop(uri: str | None = None, *, force: bool = False, **connection: str) -> bool:
    """Remove the network from a database, and say whether there was one. Users' own nodes stay."""
    with Database(Login.find(uri, **connection)) as db:
        return drop_network(db, force)


def run_query(name: str, where: BaseNetwork | str | None = None, /, **parameters: Any) -> list[dict[str, Any]]:
    """Run a shipped query at a URI, or on a network opened from one. Parameters left out get values that suit it."""
    query = queries.find_query(name, parameters)
    if isinstance(where, BaseNetwork) and isinstance(where.store, DatabaseStore):
        return queries.run(where.store, query, parameters)
    with closing(DatabaseStore(Database(_login(where, {})))) as store:
        return queries.run(store, query, parameters)


def query_text(name: str, uri: str | None = None, /, **parameters: Any) -> str:
    """A shipped query ready to paste. Parameters left out suit the loaded network or, with none, are the examples."""
    query = queries.find_query(name, parameters)
    with suppress(DatabaseError), closing(open_database(uri)) as store:
        parameters = queries.fitting_parameters(store, query, parameters)
    return query.inlined(parameters)


def browser_files(net: BaseNetwork | Location, folder: Location = ".", force: bool = False) -> list[Path]:
    """Write the style and the favourites that suit a network, to drop into any server's Browser."""
    return browser.write_browser_files(open_network(net).store, Path(folder).expanduser(), force)


def open_network(net: BaseNetwork | Location) -> BaseNetwork:
    """The network itself, or the one in a folder or at a URI."""
    if isinstance(net, BaseNetwork):
        return net
    return BaseNetwork(open_database(str(net)) if is_uri(net) else open_folder(net))


def _source(net: BaseNetwork | Location) -> str:
    """What a local data folder is kept for: a network's path, or failing that its build."""
    if isinstance(net, BaseNetwork):
        return f"network-{net.manifest.build}"
    return str(net) if is_uri(net) else str(Path(net).expanduser().resolve())


def _login(where: BaseNetwork | str | None, connection: Mapping[str, str]) -> Login:
    if not isinstance(where, BaseNetwork):
        return Login.find(where, **connection)
    return where.store.db.login if isinstance(where.store, DatabaseStore) else Login.find(None, **connection)


def _write_graph(db: Database, graph: nx.Graph, replace: bool, force: bool) -> None:
    import networkx as nx

    from graphdsm.database.from_networkx import graph_payload
    from graphdsm.database.write_back import add_graph

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Give a network, its folder or a networkx graph, not {type(graph).__name__}.")
    with sole_writer(db):
        if (held := published(db)) and held.manifest.build == graph.graph.get("build"):
            return add_graph(DatabaseStore(db), graph)
    return load_payload(db, graph_payload(graph), replace, force)
