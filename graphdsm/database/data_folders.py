"""The local server's data folders: which one a network belongs in, and how a new one takes an old one's place."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from graphdsm.core.nodes import Nodes
from graphdsm.database.edits.matching import same_vocabulary
from graphdsm.database.payload import Payload
from graphdsm.database.server.process import Server, write_private

_RECEIPT, _VOCABULARY, _OLD = "receipt.json", "nodes.json", ".old"


def choose_folder(server: Server, source: str | None, payload: Payload) -> tuple[str, str]:
    """The data folder for a network, and the source to record for it. A network in memory has no ``source``.

    That is the folder that has served this source; else one that has served this network, unless that came from another
    source that is still there; else a new one.
    """
    manifest, last = payload.manifest, server.last_run()
    names = sorted((path.name for path in server.data("").glob("[!.]*")), key=lambda x: (x != (last and last.data), x))
    receipts = {name: receipt for name in names if (receipt := _read(server.data(name) / _RECEIPT))}
    free = {name: x for name, x in receipts.items() if source is None or not Path(x["source"]).exists()}

    def candidates() -> Iterator[str]:
        yield from (name for name, receipt in receipts.items() if receipt["source"] == source)
        yield from (name for name, receipt in free.items() if receipt["build"] == manifest.build)
        yield from (name for name, x in free.items() if manifest.identity and x.get("identity") == manifest.identity)
        for name in free if source is None else ():
            if (table := _read(server.data(name) / _VOCABULARY)) and same_vocabulary(Nodes(**table), payload.nodes):
                yield name

    if name := next(candidates(), None):
        return name, source or receipts[name]["source"]
    source = source or f"network-{manifest.build}"
    stem = re.sub(r"[^A-Za-z0-9]+", "-", Path(source).stem).strip("-")[:40] or "network"
    fresh = (f"{stem}-{hashlib.sha256(f'{source!a}{i}'.encode()).hexdigest()[:8]}" for i in count())
    return next(name for name in fresh if name not in receipts), source


def sign(server: Server, data: str, source: str, payload: Payload) -> None:
    """Record which network a data folder holds."""
    receipt = {"source": source, "build": payload.manifest.build, "identity": payload.manifest.identity}
    if _read(server.data(data) / _RECEIPT) != receipt:
        vocabulary = replace(payload.nodes, columns={}).to_bundle()["table"]
        write_private(server.data(data) / _VOCABULARY, json.dumps(vocabulary))
        write_private(server.data(data) / _RECEIPT, json.dumps(receipt))


def served_folder() -> Path | None:
    """The folder from which the running local server's network was loaded; None if there is none."""
    source = Path(_served_receipt().get("source", ""))
    return source if source.is_absolute() else None


def served_build() -> str | None:
    """The id of the build that the running local server was started with."""
    return _served_receipt().get("build")


def copy_users(server: Server, old: str, new: str) -> None:
    """Give a new data folder a stopped one's system database, which holds the users and their passwords."""
    for part in ("databases", "transactions"):
        shutil.copytree(server.data(old) / part / "system", server.data(new) / part / "system")
    shutil.copy(server.data(old) / "server_id", server.data(new))


def swap_in(server: Server, draft: str, data: str) -> None:
    """Give a finished draft the name ``data``. If this is cut short, ``tidy`` brings the old folder back."""
    if server.data(data).exists():
        server.data(data).rename(server.data(f".{data}{_OLD}"))
    server.data(draft).rename(server.data(data))
    tidy(server)


def tidy(server: Server) -> None:
    """Delete drafts, whose names begin with a dot, and folders that have been replaced."""
    for path in list(server.data("").glob(".*")):
        home = server.data(path.name[1:].removesuffix(_OLD))
        if path.name.endswith(_OLD) and not home.exists():
            path.rename(home)
        else:
            shutil.rmtree(path, ignore_errors=True)


def _served_receipt() -> dict[str, Any]:
    server = Server()
    run = server.running()
    return _read(server.data(run.data) / _RECEIPT) if run else {}


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_text())
    except FileNotFoundError:
        return {}
