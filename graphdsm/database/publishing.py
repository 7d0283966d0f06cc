"""Publish a finished load in place of the old one, with what users did to that."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import neo4j

from graphdsm.database.blobs import write_bundles
from graphdsm.database.bolt import delete_loads
from graphdsm.database.connection import Database
from graphdsm.database.edits.baseline import Baseline, Ledger
from graphdsm.database.edits.carrying import carry_out
from graphdsm.database.edits.findings import Edits, counted
from graphdsm.database.edits.matching import make_plan
from graphdsm.database.edits.survey import survey
from graphdsm.database.edits.switch import carrying_moves, plain_moves, switch
from graphdsm.database.schema import VERSION, Published, indexes, published
from graphdsm.database.vectors import drop_vectors, refresh_vectors
from graphdsm.errors import DatabaseError

GRACE = 1.0
"""Seconds for which a retired network keeps its edges, so that queries already under way can finish."""

# One of our bookkeeping nodes that a user has linked to becomes the user's own.
_REMOVE = """
CALL (n) { WITH n WHERE EXISTS { (n)--() } REMOVE n:GraphDSMLayer:GraphDSMNetwork }
CALL (n) { WITH n WHERE NOT EXISTS { (n)--() } DELETE n }
"""


def publish(
    db: Database,
    new: Baseline,
    contents: Mapping[str, Any],
    old: Published | None = None,
    edits: Edits | None = None,
    copies: Mapping[str, str] | None = None,
) -> list[str]:
    """Switch readers to the new load, and say what was carried over. Without ``edits``, they are discarded.

    With ``copies``, the old load lies in another database, whose users' nodes have these element ids here.
    """
    beside = old if copies is None else None
    carried = []
    if edits:
        plan = make_plan(edits, new)
        moves = carrying_moves(db, edits, plan, carry_out(db, plan, new.ledger), copies)
        new, carried = plan.result, edits.described()
        if kept := len(new.ledger.kept_nodes):
            carried.append(f"what the new build lacks but you have edited ({counted(kept, 'node')})")
    else:
        moves = plain_moves(db, beside.load if beside else None, new)
    record = {
        "version": VERSION,
        "load": new.load,
        "lineage": old.lineage if old else new.load,
        "build": new.payload.manifest.build,
        "manifest": new.payload.manifest.dumps(),
        "contents": _with_ledger(db, new.load, contents, new.ledger),
        "previous": beside.dumps() if beside else None,
        "discarding": True if beside and not edits else None,
        "settling": True,
        "node_keys": None,  # These two were version 1's.
        "edge_keys": None,
    }
    switch(db, new.load, moves, partial(_announce, record, new, keep_written=bool(edits)))
    db.write("MATCH (network:GraphDSMNetwork) REMOVE network.settling")
    # Until Neo4j samples the indexes again, it takes them for empty and plans scans where a lookup would do.
    with suppress(DatabaseError):
        db.write("UNWIND $names AS name CALL db.resampleIndex(name)", names=list(indexes(set(new.payload.nodes.kinds))))
    if beside:
        time.sleep(GRACE)
    if network := settle(db, old=edits.baseline if edits else None, new=new):
        refresh_vectors(db, network)
    return carried


def settle(
    db: Database, discard: bool = False, old: Baseline | None = None, new: Baseline | None = None
) -> Published | None:
    """Finish the latest load, even one that was killed after its switch, and delete what is left of others.

    ``discard`` gives up the edits that are still on the old load. The baselines are read unless they are given.
    """
    network = published(db)
    if network and (previous := network.previous):
        new, contents = new or Baseline.read(db, network), network.record["contents"]
        if discard or network.record.get("discarding"):
            switch(db, new.load, plain_moves(db, previous.load, new))
        else:
            # Users may have gone on editing the old load between its survey and the switch.
            edits = survey(db, old or Baseline.read(db, previous))
            plan = make_plan(edits, new, retired=True)
            elements = carry_out(db, plan, new.ledger)
            if plan.result.ledger != new.ledger:
                contents = _with_ledger(db, new.load, network.contents, plan.result.ledger)
                db.write("MATCH (network:GraphDSMNetwork) SET network.contents = $contents", contents=contents)
            switch(db, new.load, carrying_moves(db, edits, plan, elements))
        db.write("MATCH (network:GraphDSMNetwork) REMOVE network.previous, network.discarding, network.settling")
        network = published(db)
    delete_loads(db, keeping=[network.load] if network else [])
    return network


def withdraw(db: Database, network: Published) -> None:
    """Take a network from its readers, who may finish what they have begun."""

    def announce(transaction: neo4j.Transaction) -> None:
        transaction.run(f"MATCH (n:GraphDSMLayer|GraphDSMNetwork) {_REMOVE}").consume()

    drop_vectors(db)
    switch(db, "", plain_moves(db, network.load, None), announce)
    time.sleep(GRACE)


def _with_ledger(db: Database, load: str, contents: Mapping[str, Any], ledger: Ledger) -> str:
    return json.dumps({**contents, **write_bundles(db, load, {"ledger": ledger.to_bundle()})})


def _announce(record: dict[str, Any], new: Baseline, transaction: neo4j.Transaction, keep_written: bool) -> None:
    layers = [
        {"name": x.name, "modality": x.modality, "depth": x.depth, "edges": x.edges, "share": x.max_rank(2) / 2}
        for x in new.payload.manifest.layers.values()
    ]
    for layer in layers:
        layer["is_default"] = layer["name"] == new.payload.manifest.default_layer or None
    transaction.run("MERGE (network:GraphDSMNetwork) SET network += $record", record=record)
    transaction.run(
        f"MATCH (n:GraphDSMLayer) WHERE NOT n.name IN $names AND NOT ($keep AND n.how IS NOT NULL) {_REMOVE}",
        names=[layer["name"] for layer in layers],
        keep=keep_written,
    )
    transaction.run(
        "UNWIND $layers AS layer MERGE (n:GraphDSMLayer {name: layer.name}) SET n += layer REMOVE n.how", layers=layers
    ).consume()
