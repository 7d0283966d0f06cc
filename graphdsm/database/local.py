"""Serve a network from the local server: never a stale one, and never at the cost of what the user has done."""

from __future__ import annotations

import base64
from dataclasses import dataclass, replace

from graphdsm.core.manifest import Manifest
from graphdsm.database import bulk_import, data_folders
from graphdsm.database.browser.patches import unpack_browser
from graphdsm.database.connection import Database
from graphdsm.database.edits.baseline import Baseline
from graphdsm.database.edits.findings import Edits
from graphdsm.database.loading import Permission, complete, edits_to_carry, load_payload, new_load
from graphdsm.database.lock import WriterLock
from graphdsm.database.login import Login
from graphdsm.database.own_data import OwnData
from graphdsm.database.payload import Payload
from graphdsm.database.publishing import publish, settle
from graphdsm.database.schema import Published, published
from graphdsm.database.server.process import Run, Server
from graphdsm.database.vectors import refresh_vectors
from graphdsm.errors import DatabaseError

FEWEST_EDGES_WITH_EDITS = 700_000
"""To carry anything over, the importer's route starts the server twice. Below this, Bolt has finished before that."""
EDGES_FOR_EACH_OWN = 20
"""With more than one node, relationship or transaction of the user's for so many edges, copying them does not pay."""


@dataclass(frozen=True)
class _Legacy:
    """All that a newly imported database takes over from the old one."""

    network: Published | None
    edits: Edits | None
    own: OwnData
    last_transaction: int

    def is_empty(self) -> bool:
        edited = self.edits and self.edits.described()
        return self.own.is_empty() and not edited and not (self.network and self.network.vectors)


def serve(server: Server, source: str | None, payload: Payload, permission: Permission) -> tuple[Run, list[str]]:
    """Run the server on the network's data folder, see that it holds the payload, and say what was carried over."""
    data, source = data_folders.choose_folder(server, source, payload)
    before = server.running()
    try:
        if server.data(data).exists():
            carried = _update(server, data, source, payload, permission)
        elif bulk_import.worthwhile(payload):
            carried = _import_afresh(server, data, source, payload)
        else:
            carried = _load_over_bolt(server, data, payload, permission)
    except DatabaseError:
        if not before or before.data != data:
            server.stop()
        raise
    finally:
        data_folders.tidy(server)
    data_folders.sign(server, data, source, payload)
    return resume(server, data), carried


def resume(server: Server, data: str) -> Run:
    """The server running on a data folder as it stands."""
    if (run := server.running()) and run.data == data and server.ready():
        return run
    server.stop()
    unpack_browser(server)
    return server.launch(data)


def finish_last_load(db: Database) -> Published | None:
    """The published network, once a load that was killed after its switch has been completed."""
    network = published(db)
    if network and (network.previous or network.vectors_are_stale):
        with WriterLock(db):
            if network := settle(db):
                refresh_vectors(db, network)
    return network


def _connect(server: Server, data: str) -> Database:
    return Database(Login.local(server, resume(server, data)))


def _update(server: Server, data: str, source: str, payload: Payload, permission: Permission) -> list[str]:
    with _connect(server, data) as db:
        held = finish_last_load(db)
    if held and not permission.replace and _version(held.manifest) == _version(payload.manifest):
        return []
    carried = _import_again(server, data, source, payload, permission) if bulk_import.worthwhile(payload) else None
    return _load_over_bolt(server, data, payload, permission) if carried is None else carried


def _load_over_bolt(server: Server, data: str, payload: Payload, permission: Permission) -> list[str]:
    with _connect(server, data) as db:
        return load_payload(db, payload, replace(permission, replace=True))


def _import_afresh(server: Server, data: str, source: str, payload: Payload) -> list[str]:
    new = Baseline(new_load(), payload)
    server.stop()
    with bulk_import.importing(server, f".{new.load}", new.load, payload) as wait:
        wait()
    data_folders.sign(server, f".{new.load}", source, payload)
    data_folders.swap_in(server, f".{new.load}", data)
    with _connect(server, data) as db:
        return _finish_import(db, new, None)


def _import_again(server: Server, data: str, source: str, payload: Payload, permission: Permission) -> list[str] | None:
    """Import into a draft, which takes the old folder's place once it lacks nothing. None where Bolt must do."""
    new, position = Baseline(new_load(), payload), server.log_position(data)
    draft = f".{new.load}"
    with bulk_import.importing(server, draft, new.load, payload) as wait:
        with _connect(server, data) as db:
            legacy = _read_legacy(db, payload, permission)
        if not legacy or not (legacy.is_empty() or payload.edge_count >= FEWEST_EDGES_WITH_EDITS):
            return None
        wait()
    server.stop()
    if server.log_position(data) != position:  # Somebody is at work in the database, and only Bolt can follow that.
        return None
    data_folders.copy_users(server, data, draft)
    data_folders.sign(server, draft, source, payload)
    if legacy.is_empty():
        data_folders.swap_in(server, draft, data)
        with _connect(server, data) as db:
            return _finish_import(db, new, legacy)
    with server.in_private(draft) as run, Database(Login.local(server, run)) as db:
        carried = _finish_import(db, new, legacy)
    data_folders.swap_in(server, draft, data)
    return carried


def _read_legacy(db: Database, payload: Payload, permission: Permission) -> _Legacy | None:
    """None if it is too much to copy."""
    held, edits, last = published(db), None, _last_transaction(db)
    if held and not permission.force:
        edits = edits_to_carry(db, Baseline.read(db, held), payload, permission)
    most = max(payload.edge_count // EDGES_FOR_EACH_OWN, 10_000)
    own = OwnData.read(db, most)
    return _Legacy(held, edits, own, last) if own and last <= most else None


def _finish_import(db: Database, new: Baseline, legacy: _Legacy | None) -> list[str]:
    old, edits, copies = (legacy.network, legacy.edits, legacy.own.write(db)) if legacy else (None, None, {})
    bulk_import.write_other_properties(db, new.load, new.payload)
    contents = complete(db, new.load, new.payload)
    carried = publish(db, new, contents, old, edits, copies)
    if legacy and (behind := legacy.last_transaction - _last_transaction(db)) > 0:
        # A program that is still connected would wait for ever for the last transaction that it saw.
        tick = "MATCH (network:GraphDSMNetwork) SET network.tick = CASE WHEN i < $n THEN i END"
        with db.explained(), db.session() as session:
            session.run(f"UNWIND range(0, $n) AS i CALL (i) {{ {tick} }} IN TRANSACTIONS OF 1 ROW", n=behind).consume()
    return carried


def _last_transaction(db: Database) -> int:
    """The pinned server's bookmark holds the database's id and then this number, packed as Bolt packs an integer."""
    (bookmark,) = db.last_write()
    packed = base64.b64decode(bookmark.removeprefix("FB:"))[19:-1]
    return int.from_bytes(packed[1:] or packed)


def _version(manifest: Manifest) -> tuple[str, dict[str, int]]:
    return manifest.build, {name: info.depth for name, info in manifest.layers.items()}
