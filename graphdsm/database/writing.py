"""The public calls that write to any Neo4j."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graphdsm._runtime.paths import Location
from graphdsm.database import browser, vectors
from graphdsm.database.connection import Database
from graphdsm.database.loading import Permission, drop_network, load_payload
from graphdsm.database.lock import WriterLock
from graphdsm.database.login import Login
from graphdsm.database.payload import Payload
from graphdsm.database.reading import login_for, open_network
from graphdsm.database.schema import LoadedManifest, published
from graphdsm.database.server.process import Server
from graphdsm.database.store import DatabaseStore
from graphdsm.errors import DatabaseError, InputError
from graphdsm.store.base import BaseNetwork, Names
from graphdsm.store.lookup import require_words

if TYPE_CHECKING:
    import networkx as nx


def to_neo4j(
    source: BaseNetwork | nx.Graph | Location,
    uri: str | None = None,
    *,
    replace: bool = False,
    force: bool = False,
    keep_edits: bool = False,
    layers: Names = None,
    n: int | None = None,
    **connection: str,
) -> LoadedManifest:
    """Write a network, its folder or any networkx graph to Neo4j.

    A graph of the build that is loaded adds its attributes, nodes and edges, and removes nothing. Anything else is
    loaded whole or not at all. If it replaces an earlier build of the same network, your edits are carried over.

    Args:
        source: A network, a folder or a networkx graph.
        uri: The server.
        replace: Replace the network that the database holds.
        force: Discard your edits to that network's nodes and edges.
        keep_edits: Carry them over even if the new network looks unrelated.
        layers: Load only these layers of a network.
        n: Load only this many neighbours a word.
        **connection: ``username``, ``password`` and ``database``.

    Returns:
        The manifest of what is then there. Its ``carried`` lists the edits that were carried over.

    Raises:
        DatabaseError: The server cannot be reached or is full, it holds a network and ``replace`` is not given, or an
            unrelated network would take the place of an edited one.
        InputError: The source is empty, or has a name that Neo4j cannot index.

    Examples:
        >>> loaded = graphdsm.to_neo4j(net := graphdsm.demo.toy())
        >>> graph = net.graph()
        >>> graph.nodes["dog"]["checked"] = True
        >>> list(graphdsm.to_neo4j(graph).layers)
        ['text', 'visual', 'fused']
        >>> graphdsm.to_neo4j(net, replace=True, n=1).carried
        ("the property 'checked' (1 node)",)
    """
    permission = Permission(replace, force, keep_edits)
    with Database(Login.find(uri, **connection), patient=True) as db:
        if isinstance(source, BaseNetwork | str | os.PathLike):
            carried = load_payload(db, Payload.of(open_network(source), layers, n), permission)
        elif layers or n:
            raise InputError("layers and n choose part of a network. For a graph, pass them to net.graph() instead.")
        else:
            carried = _write_graph(db, source, permission)
        store = DatabaseStore(db)
        if db.login.managed:
            browser.install_style_and_guide(Server(), store)
        return dataclasses.replace(store.manifest, carried=tuple(carried))


def write_properties(
    net: BaseNetwork, properties: Mapping[str, Mapping[str, Any]], uri: str | None = None, **connection: str
) -> int:
    """Set node properties where a network is loaded.

    Args:
        net: The network. One that was opened from a URI is written there.
        properties: ``{property: {node: value}}``. A node is a word, or a key such as ``word:de:gift``. None removes
            the property.
        uri: The server.
        **connection: ``username``, ``password`` and ``database``.

    Returns:
        How many nodes were written.

    Raises:
        DatabaseError: The server cannot be reached, or holds another build.
        UnknownWordError: The network lacks a node.
        InputError: The property is one that identifies a node.

    Examples:
        >>> loaded = graphdsm.to_neo4j(net := graphdsm.demo.toy())
        >>> graphdsm.database.write_properties(net, {"animate": {"dog": True, "cat": True}})
        2
    """
    from graphdsm.database.write_back import set_node_properties

    by_id: dict[int, dict[str, Any]] = {}
    for name, values in properties.items():
        for key, value in values.items():
            id = net.nodes.by_key[key] if key in net.nodes.by_key else int(require_words(net.store, [key])[0])
            by_id.setdefault(id, {})[name] = value
    with Database(login_for(uri or net, connection), patient=True) as db, WriterLock(db):
        store = DatabaseStore(db)
        if store.manifest.build != net.manifest.build:
            raise DatabaseError(
                f"Neo4j at {db.uri} holds another network, or another version of this one. "
                "Load this one first with `graphdsm db load NET --replace`."
            )
        ids = store.nodes.find(net.nodes[id] for id in by_id).tolist()
        return set_node_properties(store, {id: own for id, own in zip(ids, by_id.values()) if id >= 0})


def index_vectors(layer: str | None = None, uri: str | None = None, *, remove: bool = False, **connection: str) -> str:
    """Give Cypher a loaded layer's vectors, under a Neo4j vector index that later loads keep up to date.

    Args:
        layer: A layer with dense vectors. By default the network's default layer, ``latent`` or the first that has any.
        uri: The server.
        remove: Take the vectors and their index away again.
        **connection: ``username``, ``password`` and ``database``.

    Returns:
        The index's name.

    Raises:
        DatabaseError: The server cannot be reached, or holds no network.
        InputError: The layer is not loaded, or has no dense vectors of up to 4,096 dimensions.

    Examples:
        >>> loaded = graphdsm.to_neo4j(net := graphdsm.demo.toy())
        >>> graphdsm.database.index_vectors("text")
        'graphdsm_vector_text'
        >>> round(graphdsm.database.run_query("cosine", word="dog", other="cat")[0]["cosine"], 2)
        0.96
    """
    with Database(Login.find(uri, **connection), patient=True) as db, WriterLock(db):
        if network := published(db):
            vectors.refresh_vectors(db, network)
        index = vectors.index_name(vectors.choose_vectors(DatabaseStore(db), layer, remove))
        if db.login.managed:
            browser.install_style_and_guide(Server(), DatabaseStore(db))
        return index


def drop(uri: str | None = None, *, force: bool = False, **connection: str) -> bool:
    """Remove the network from a database. Your own nodes, indexes and constraints stay.

    Args:
        uri: The server.
        force: Go on even if you have edited the network or linked to it.
        **connection: ``username``, ``password`` and ``database``.

    Returns:
        Whether there was a network.

    Raises:
        DatabaseError: The server cannot be reached, or edits would be lost.

    Examples:
        >>> loaded = graphdsm.to_neo4j(net := graphdsm.demo.toy())
        >>> graphdsm.database.drop(force=True), graphdsm.database.drop()
        (True, False)
    """
    with Database(Login.find(uri, **connection), patient=True) as db:
        return drop_network(db, force)


def _write_graph(db: Database, graph: nx.Graph, permission: Permission) -> list[str]:
    import networkx as nx

    from graphdsm.database.from_networkx import graph_payload
    from graphdsm.database.write_back import add_graph

    if not isinstance(graph, nx.Graph):
        raise InputError(f"Give a network, its folder or a networkx graph, not {type(graph).__name__}.")
    with WriterLock(db):
        if (held := published(db)) and held.manifest.build == graph.graph.get("build"):
            add_graph(DatabaseStore(db), graph)
            return []
    return load_payload(db, graph_payload(graph), permission)
