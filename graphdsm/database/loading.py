"""Put a network into a database, or take it out, so that readers see all of one network or all of the next."""

from __future__ import annotations

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import neo4j

from graphdsm.database.blobs import write_bundles
from graphdsm.database.bolt import delete_loads, write_graph
from graphdsm.database.connection import Database
from graphdsm.database.edits.baseline import Baseline
from graphdsm.database.edits.findings import Edits, refuse_to_lose
from graphdsm.database.edits.matching import same_network
from graphdsm.database.edits.survey import survey
from graphdsm.database.failures import OLDEST_RELEASE, OverCap, Stopped
from graphdsm.database.lock import WriterLock
from graphdsm.database.payload import Payload
from graphdsm.database.publishing import publish, settle, withdraw
from graphdsm.database.schema import OUR_INDEXES, Published, indexes, published, published_load
from graphdsm.errors import DatabaseError, InputError


@dataclass(frozen=True)
class Permission:
    """What a load may do to the network that is there."""

    replace: bool = False
    force: bool = False
    """Discard users' edits."""
    keep_edits: bool = False
    """Carry them over even if the new network looks unrelated."""

    def __post_init__(self) -> None:
        if self.force and self.keep_edits:
            raise InputError("--force discards your edits and --keep-edits keeps them. Choose one.")

    def relates(self, old: Baseline, new: Payload) -> bool:
        return self.keep_edits or same_network(old.payload, new)


def new_load() -> str:
    return secrets.token_hex(4)


def load_payload(db: Database, payload: Payload, permission: Permission) -> list[str]:
    """Load over Bolt, and say what was carried over. A failure before the switch leaves the old network as it was."""
    _require_release(db)
    with WriterLock(db) as lock:
        old = settle(db, discard=permission.replace and permission.force)
        if old and not permission.replace:
            which = "this network" if old.manifest.build == payload.manifest.build else "another network"
            raise DatabaseError(
                f"Neo4j at {db.uri} already holds {which}. Replace it with --replace (replace=True in Python)."
            )
        baseline = Baseline.read(db, old) if old and not permission.force else None
        if baseline and (any(baseline.untraced.values()) or not permission.relates(baseline, payload)):
            edits_to_carry(db, baseline, payload, permission)  # A refusal should not wait for the load.
        new = Baseline(new_load(), payload)
        try:
            write_graph(db, new.load, payload)
            contents = complete(db, new.load, payload)
            edits = edits_to_carry(db, baseline, payload, permission) if baseline else None
            lock.renew()
            if published_load(db) != (old and old.load):
                raise DatabaseError(f"Another graphdsm has changed the network at {db.uri} meanwhile. Try again.")
            _check_counts(db, new.load, payload)
            return publish(db, new, contents, old, edits)
        except BaseException as error:
            with suppress(DatabaseError):  # If the server has gone, the next load clears up.
                if not isinstance(error, Stopped):
                    db.ping()
                    lock.renew()
                    _delete_unpublished(db)
            if isinstance(error, OverCap):
                raise DatabaseError(f"{error} {_what_fits(db, payload, old, error)}") from error
            raise


def edits_to_carry(db: Database, old: Baseline, new: Payload, permission: Permission) -> Edits:
    """Users' edits, unless the new network cannot take them."""
    edits = survey(db, old)
    if not permission.relates(old, new):
        cure = "If it is the same network after all, repeat with --keep-edits."
        action = f"Replacing the network at {db.uri} with an unrelated one"
        refuse_to_lose(edits.described() + edits.untraced(), action, cure)
    refuse_to_lose(edits.untraced(), f"Replacing the network at {db.uri}")
    return edits


def drop_network(db: Database, force: bool = False) -> bool:
    """Remove the network, its indexes and anything left by failed loads. Says whether there was a network."""
    with WriterLock(db):
        if old := settle(db, discard=force):
            if not force:
                edits = survey(db, Baseline.read(db, old))
                refuse_to_lose(edits.described() + edits.untraced(), f"Dropping the network at {db.uri}")
            withdraw(db, old)
            delete_loads(db, keeping=[])
        for (name,) in db.write("SHOW INDEXES YIELD name WHERE name =~ $ours", ours=OUR_INDEXES):
            db.write("DROP INDEX $name IF EXISTS", name=name)
    return old is not None


def complete(db: Database, load: str, payload: Payload) -> dict[str, Any]:
    """Add indexes and pages to a load's nodes and edges, and return the pages' table of contents."""
    wanted = indexes(set(payload.nodes.kinds))

    def create_indexes(transaction: neo4j.Transaction) -> None:
        for name, (label, key) in wanted.items():
            transaction.run(f"CREATE INDEX `{name}` IF NOT EXISTS FOR (n:`{label}`) ON (n.{key})")

    db.transact(create_indexes)
    contents = write_bundles(db, load, payload.to_bundles())
    for (name,) in db.write("SHOW INDEXES YIELD name WHERE name IN $names", names=list(wanted)):
        db.write("CALL db.awaitIndex($name, 3600)", name=name)
    return contents


def _check_counts(db: Database, load: str, payload: Payload) -> None:
    counts = "MATCH (n:GraphDSM {_load: $load}) RETURN count(n), sum(COUNT { (n)-->() })"
    if (found := tuple(db.write(counts, load=load)[0])) != (len(payload.nodes), payload.edge_count):
        raise DatabaseError(
            f"Neo4j at {db.uri} has {found[0]:,} nodes and {found[1]:,} edges of the {len(payload.nodes):,} and "
            f"{payload.edge_count:,} that were sent, so nothing was published. Try again."
        )


def _delete_unpublished(db: Database) -> None:
    db.write("MATCH (network:GraphDSMNetwork) SET network.load = network.load")  # Wait for a switch under way.
    network = published(db)
    loads = [network, network.previous] if network else []
    delete_loads(db, keeping=[one.load for one in loads if one])


def _what_fits(db: Database, payload: Payload, old: Published | None, full: OverCap) -> str:
    """How to stay under a hosted database's cap."""
    both = " The old network takes room until the new one is whole: `graphdsm db drop` frees it." if old else ""
    if full.unit == "nodes":
        return (
            f"This network has {len(payload.nodes):,}, and one for every 16 kB of its features. "
            f"Build it with a higher --min-count, or load fewer layers with --layer.{both}"
        )
    room = full.cap - db.read("MATCH ()-[r]->() RETURN count(r)")[0][0]
    if n := payload.deepest_within(room):
        return f"Load fewer neighbours with -n {n}, or fewer layers with --layer.{both}"
    return f"There is no room even for one neighbour a word. Load fewer layers with --layer.{both}"


def _require_release(db: Database) -> None:
    query = "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0]"
    release = db.read(query)[0][0]
    found, oldest = ([int(part) for part in x.replace("-", ".").split(".")[:2]] for x in (release, OLDEST_RELEASE))
    if found < oldest:
        raise DatabaseError(
            f"{db.uri} runs Neo4j {release}. Upgrade it to {OLDEST_RELEASE} or later, or use `graphdsm db start`."
        )
