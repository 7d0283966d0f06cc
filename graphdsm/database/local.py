"""Serve a network from the local server: never a stale one, and never at the cost of what the user has added."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from graphdsm.core.manifest import Manifest
from graphdsm.database import bulk_import
from graphdsm.database.browser import unpack_browser
from graphdsm.database.connection import Database, Login
from graphdsm.database.edits import protect_additions
from graphdsm.database.loading import complete, load_payload, new_load, publish
from graphdsm.database.payload import Payload
from graphdsm.database.schema import INDEXES, OUR_LABELS, published
from graphdsm.database.server.process import Run, Server, write_private
from graphdsm.errors import DatabaseError


def serve(server: Server, source: str, payload: Payload, exactly: bool, replace: bool, force: bool) -> Run:
    """Run the server on the data folder of the network at ``source``, and see that it holds the payload.

    Unless ``exactly``, any part of the same build will do if loading again would undo the user's changes.
    """
    data = _data_name(server, source, payload.manifest.build)
    for leftover in server.data(data).parent.glob(".*"):
        shutil.rmtree(leftover, ignore_errors=True)
    if not server.data(data).exists():
        return _load_afresh(server, data, source, payload)
    was_running = (run := server.running()) and run.data == data
    run = resume(server, data)
    try:
        with Database(Login.local(server, run)) as db:
            if held := published(db):
                touched = db.last_write() != _receipt(server, data).get("last_write")
                same_part = _depths(held.manifest) == _depths(payload.manifest) or (touched and not exactly)
                if held.manifest.build == payload.manifest.build and same_part and not replace:
                    return run
                if touched and not replace:
                    raise DatabaseError(
                        f"The local database holds another version of {source}, and has been written to since that "
                        "was loaded. Load this one with --replace, or serve the old one with `graphdsm db start` alone."
                    )
            if _has_own(db) or not bulk_import.worthwhile(payload):
                load_payload(db, payload, replace=True, force=force)
                _sign(server, data, source, db)
                return run
            if held and touched and not force:
                protect_additions(db, held, "Replacing")
    except DatabaseError:
        if not was_running:
            server.stop()
        raise
    return _load_afresh(server, data, source, payload)


def resume(server: Server, data: str) -> Run:
    """The server running on a data folder as it stands."""
    if (run := server.running()) and run.data == data and server.ready():
        return run
    server.stop()
    unpack_browser(server)
    return server.launch(data)


def _load_afresh(server: Server, data: str, source: str, payload: Payload) -> Run:
    """Load into a new data folder. It takes the place of the old one only once the import has succeeded."""
    load = new_load() if bulk_import.worthwhile(payload) else None
    if load:
        server.stop()
        try:
            bulk_import.import_graph(server, f".{load}", load, payload)
            with suppress(FileNotFoundError):
                server.data(data).rename(server.data(f".{load}-old"))
            server.data(f".{load}").rename(server.data(data))
        finally:
            for leftover in (f".{load}", f".{load}-old"):
                shutil.rmtree(server.data(leftover), ignore_errors=True)
    run = resume(server, data)
    with Database(Login.local(server, run)) as db:
        if load:
            publish(db, load, payload, complete(db, load, payload))
        else:
            load_payload(db, payload)
        _sign(server, data, source, db)
    return run


def _data_name(server: Server, source: str, build: str) -> str:
    """The data folder that has served this source, or this build before it was moved; else a new one."""
    receipts = {path.name: _receipt(server, path.name) for path in sorted(server.data("").glob("[!.]*"))}
    for name, receipt in receipts.items():
        if receipt.get("source") == source:
            return name
    for name, receipt in receipts.items():
        if receipt.get("build") == build and not Path(receipt["source"]).exists():
            _save_receipt(server, name, receipt | {"source": source})
            return name
    stem = re.sub(r"[^A-Za-z0-9]+", "-", Path(source).stem).strip("-")[:40] or "network"
    names = (f"{stem}-{hashlib.sha256(f'{source!a}{i}'.encode()).hexdigest()[:8]}" for i in count())
    return next(name for name in names if not receipts.get(name))


def _depths(manifest: Manifest) -> dict[str, int]:
    return {name: info.depth for name, info in manifest.layers.items()}


def _has_own(db: Database) -> bool:
    """Whether the user has nodes or indexes here, which a new import would not carry over."""
    indexes = "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name IN $ours"
    return bool(db.read(f"MATCH (n) WHERE NOT n:{OUR_LABELS} RETURN 1 LIMIT 1") or db.read(indexes, ours=list(INDEXES)))


def _receipt(server: Server, data: str) -> dict[str, Any]:
    """What was last loaded into a data folder, and, if nothing of the user's was there, the write that ended it."""
    try:
        return json.loads((server.data(data) / "receipt.json").read_text())
    except FileNotFoundError:
        return {}


def _sign(server: Server, data: str, source: str, db: Database) -> None:
    held, bookmark = published(db), db.last_write()
    build = held and held.manifest.build
    _save_receipt(server, data, {"source": source, "build": build, "last_write": None if _has_own(db) else bookmark})


def _save_receipt(server: Server, data: str, receipt: dict[str, Any]) -> None:
    write_private(server.data(data) / "receipt.json", json.dumps(receipt))
