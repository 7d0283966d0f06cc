"""Put a network into a database, or take it out, so that readers see all of one network or all of the next."""

from __future__ import annotations

import json
import random
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import neo4j

from graphdsm.database.blobs import write_bundles
from graphdsm.database.bolt import delete_loads, write_graph
from graphdsm.database.connection import Database, Stopped
from graphdsm.database.edits import protect_additions
from graphdsm.database.payload import Payload
from graphdsm.database.schema import EDGE_KEYS, INDEXES, LABELS, NODE_KEYS, VERSION, published, published_load
from graphdsm.errors import DatabaseError

GRACE = 1.0
"""Seconds for which a retired network stays whole, so that queries already under way can finish."""


def new_load() -> str:
    return secrets.token_hex(4)


def load_payload(db: Database, payload: Payload, replace: bool = False, force: bool = False) -> None:
    """Load over Bolt. Until the last step the old network is untouched, and a failure leaves it so."""
    _require_release(db)
    with sole_writer(db):
        if old := published(db):
            if not replace:
                which = "this network" if old.manifest.build == payload.manifest.build else "another network"
                raise DatabaseError(
                    f"Neo4j at {db.uri} already holds {which}. Replace it with --replace (replace=True in Python)."
                )
            if not force:
                protect_additions(db, old, "Replacing")
        delete_loads(db, keeping=old.load if old else None)
        load = new_load()
        try:
            write_graph(db, load, payload)
            contents = complete(db, load, payload)
            if old and not force:
                protect_additions(db, old, "Replacing")  # Again, since the load may have taken minutes.
            publish(db, load, payload, contents)
        except BaseException as error:
            with suppress(DatabaseError):  # If the server has gone, the next load clears up.
                if not isinstance(error, Stopped):
                    db.ping()
                    delete_loads(db, keeping=published_load(db))
            raise
        if old:
            time.sleep(GRACE)
        delete_loads(db, keeping=load)


def drop_network(db: Database, force: bool = False) -> bool:
    """Remove the network, its indexes and anything left by failed loads. Says whether there was a network."""
    with sole_writer(db):
        if old := published(db):
            if not force:
                protect_additions(db, old, "Dropping")
            with db.transaction() as transaction:
                _retire(transaction, old.load)
                transaction.run("MATCH (network:GraphDSMNetwork) DETACH DELETE network")
            time.sleep(GRACE)
        delete_loads(db, keeping=None)
        for name in INDEXES:
            db.write(f"DROP INDEX {name} IF EXISTS")
    return old is not None


def complete(db: Database, load: str, payload: Payload) -> dict[str, Any]:
    """Add indexes and features to a load's nodes and edges, and check that all have arrived exactly once."""
    with db.transaction() as transaction:
        for name, (label, key) in INDEXES.items():
            transaction.run(f"CREATE INDEX {name} IF NOT EXISTS FOR (n:{label}) ON (n.{key})")
    contents = write_bundles(db, load, {"nodes": payload.nodes.to_bundle(), **payload.bundles})
    counts = "MATCH (n:GraphDSM {_load: $load}) RETURN count(n), sum(COUNT { (n)-->() })"
    if (found := tuple(db.write(counts, load=load)[0])) != (len(payload.nodes), payload.edge_count):
        raise DatabaseError(
            f"Neo4j at {db.uri} has {found[0]:,} nodes and {found[1]:,} edges of the {len(payload.nodes):,} and "
            f"{payload.edge_count:,} that were sent, so nothing was published. Try again."
        )
    for (name,) in db.write("SHOW INDEXES YIELD name WHERE name IN $names", names=list(INDEXES)):
        db.write("CALL db.awaitIndex($name, 3600)", name=name)
    return contents


def publish(db: Database, load: str, payload: Payload, contents: dict[str, Any]) -> None:
    """Move the public labels from the old load to the new one, in one transaction."""
    edge_keys = {key for rows in payload.attributes.values() for row in rows for key in row}
    record = {
        "version": VERSION,
        "load": load,
        "build": payload.manifest.build,
        "manifest": payload.manifest.dumps(),
        "contents": json.dumps(contents),
        "node_keys": [*NODE_KEYS, *payload.nodes.columns],
        "edge_keys": sorted({*EDGE_KEYS, *edge_keys}),
        "settling": True,
    }
    layers = [
        {"name": x.name, "modality": x.modality, "depth": x.depth, "edges": x.edges, "share": x.max_rank(2) / 2}
        for x in payload.manifest.layers.values()
    ]
    old = published_load(db)
    with db.transaction() as transaction:
        if old:
            _retire(transaction, old)
        for kind, label in LABELS.items():
            if len(ids := payload.nodes.ids(kind)):  # A kind's ids are consecutive.
                transaction.run(
                    f"MATCH (n:GraphDSM) WHERE NOT n:{label} AND n._load = $load AND $first <= n._id <= $last "
                    f"SET n:{label}",
                    {"load": load, "first": int(ids[0]), "last": int(ids[-1])},
                )
        transaction.run("UNWIND $layers AS layer CREATE (n:GraphDSMLayer) SET n = layer", layers=layers)
        transaction.run("MERGE (network:GraphDSMNetwork) SET network = $record", record=record)
    db.write("MATCH (network:GraphDSMNetwork) REMOVE network.settling")
    # Until Neo4j samples the indexes again, it takes them for empty and plans scans where a lookup would do.
    with suppress(DatabaseError):
        db.write("UNWIND $names AS name CALL db.resampleIndex(name)", names=list(INDEXES))


def _retire(transaction: neo4j.Transaction, load: str) -> None:
    transaction.run(f"MATCH (n:GraphDSM {{_load: $load}}) REMOVE n:{':'.join(LABELS.values())}", load=load)
    transaction.run("MATCH (layer:GraphDSMLayer) DETACH DELETE layer")


@contextmanager
def sole_writer(db: Database) -> Iterator[None]:
    """Keep other loads out with an open, marked transaction, which ends by itself if this process dies."""
    query = (
        "SHOW TRANSACTIONS YIELD metaData, database, status "
        "WHERE metaData.graphdsm = 'writer' AND database = $database AND NOT status STARTS WITH 'Terminated'"
    )
    database = db.write("CALL db.info() YIELD name")[0][0]
    for _ in range(5):
        with db.transaction(metadata={"graphdsm": "writer"}, timeout=0) as transaction:
            if len(list(transaction.run(query, database=database))) <= 1:
                try:
                    yield
                finally:
                    with suppress(neo4j.exceptions.GqlError):  # It has written nothing, so its fate is no matter.
                        transaction.close()
                return
        time.sleep(random.uniform(0.05, 0.3))  # Two that began together have both stepped back.
    raise DatabaseError(f"Another graphdsm is changing the network at {db.uri}. Wait until it has finished.")


def _require_release(db: Database) -> None:
    query = "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0]"
    release = db.read(query)[0][0]
    if [int(part) for part in release.replace("-", ".").split(".")[:2]] < [5, 26]:
        raise DatabaseError(f"{db.uri} runs Neo4j {release}. Upgrade it to 5.26 or later, or use `graphdsm db start`.")
