"""The public calls that read from Neo4j."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from graphdsm._runtime.paths import Location, is_uri
from graphdsm.database import browser, queries
from graphdsm.database.connection import Database
from graphdsm.database.login import Login
from graphdsm.database.store import DatabaseStore
from graphdsm.errors import DatabaseError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.bundles import open_folder


def open_database(uri: str | None = None, **connection: str) -> DatabaseStore:
    """The store behind ``graphdsm.open(uri)``.

    Args:
        uri: The server.
        **connection: ``username``, ``password`` and ``database``.

    Returns:
        A store that follows later loads into the same database.

    Raises:
        DatabaseError: The server cannot be reached, refuses the login or holds no network.
        InputError: ``uri`` is not a Neo4j URI.

    Examples:
        >>> loaded = graphdsm.to_neo4j(graphdsm.demo.toy())
        >>> store = graphdsm.database.open_database()
        >>> len(store.nodes)
        8
        >>> store.close()
    """
    return DatabaseStore(Database(Login.find(uri, **connection)))


def open_network(net: BaseNetwork | Location) -> BaseNetwork:
    """The network itself, or the one in a folder or at a URI.

    Args:
        net: A network, a folder or a URI.

    Returns:
        Its nodes and layers. ``graphdsm.open`` gives a network with all its methods.

    Raises:
        StorageError: The folder holds no network.
        DatabaseError: The server cannot be reached, or holds none.

    Examples:
        >>> graphdsm.database.open_network(graphdsm.demo.toy()).layers
        ['text', 'visual', 'fused']
    """
    if isinstance(net, BaseNetwork):
        return net
    return BaseNetwork(open_database(str(net)) if is_uri(net) else open_folder(net))


def run_query(name: str, where: BaseNetwork | str | None = None, /, **parameters: Any) -> list[dict[str, Any]]:
    """Run a shipped query.

    Args:
        name: The query, as ``graphdsm cypher`` lists it.
        where: A URI, or a network that was opened from one.
        **parameters: The query's. Those left out get values that suit the network.

    Returns:
        A dict for each row, without the nodes and relationships that the query returns for Browser to draw.

    Raises:
        InputError: There is no such query, parameter or layer.
        UnknownWordError: The network lacks a word.
        DatabaseError: The server cannot be reached, or holds no network.

    Examples:
        >>> loaded = graphdsm.to_neo4j(graphdsm.demo.toy())
        >>> [row["word"] for row in graphdsm.database.run_query("neighbors", word="dog", n=2)]
        ['cat', 'wolf']
    """
    query = queries.find_query(name, parameters)
    if isinstance(where, BaseNetwork) and isinstance(where.store, DatabaseStore):
        return queries.run(where.store, query, parameters)
    with closing(DatabaseStore(Database(login_for(where, {})))) as store:
        return queries.run(store, query, parameters)


def query_text(name: str, uri: str | None = None, /, **parameters: Any) -> str:
    """A shipped query, ready to paste into Browser.

    Args:
        name: The query, as ``graphdsm cypher`` lists it.
        uri: The server whose network it is for. None need be running.
        **parameters: The query's. Those left out suit the loaded network or, with none, are the query's examples.

    Returns:
        The statement, with each value written in as an escaped literal.

    Raises:
        InputError: There is no such query or parameter.

    Examples:
        >>> print(graphdsm.database.query_text("rank_zone", word="o'clock").splitlines()[2])
        MATCH (w:Word {name: 'o\\'clock'})
    """
    query = queries.find_query(name, parameters)
    with suppress(DatabaseError), closing(open_database(uri)) as store:
        parameters = queries.fitting_parameters(store, query, parameters)
    return query.inlined(parameters)


def browser_files(net: BaseNetwork | Location, folder: Location = ".", force: bool = False) -> list[Path]:
    """Write the style and the favourite queries that suit a network, to drop into any server's Browser.

    Args:
        net: A network, a folder or a URI.
        folder: Where the two files go.
        force: Replace them if they exist.

    Returns:
        Their paths.

    Raises:
        GraphDSMError: A file exists already, or cannot be written.

    Examples:
        >>> [path.name for path in graphdsm.database.browser_files(graphdsm.demo.toy())]
        ['graphdsm.grass', 'graphdsm-favorites.zip']
    """
    return browser.write_browser_files(open_network(net).store, Path(folder).expanduser(), force)


def login_for(where: BaseNetwork | str | None, connection: Mapping[str, str]) -> Login:
    """That of a URI, or of the server that a network was opened from, or else the default one."""
    if not isinstance(where, BaseNetwork):
        return Login.find(where, **connection)
    return where.store.db.login if isinstance(where.store, DatabaseStore) else Login.find(None, **connection)
