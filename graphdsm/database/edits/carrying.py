"""Write a plan's properties and deletions to the new load. Every step can be repeated without harm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from graphdsm.core.nodes import Node, label
from graphdsm.database.bolt import element_ids, write_rows
from graphdsm.database.connection import Database
from graphdsm.database.edits.baseline import Edge, Ledger, Properties
from graphdsm.database.edits.matching import Plan

_NODE = "MATCH (n) WHERE elementId(n) = row.node AND n._load = $load "
_ENDS = _NODE + "MATCH (v) WHERE elementId(v) = row.target AND v._load = $load "
_EDGE = "CALL (n, v) {{ MATCH (n)-[r:`{type}`]->(v) RETURN r ORDER BY r.rank LIMIT 1 }} "


def carry_out(db: Database, plan: Plan, done: Ledger) -> dict[Node, str]:
    """Do what the plan has beyond ``done``, and return the element ids of the new load's nodes."""
    new, ledger = plan.result, plan.result.ledger
    kept = [new.node_properties(node) for node in ledger.kept_nodes if node not in done.kept_nodes]
    merge = "MERGE (n:GraphDSM {name: row.name, _load: row._load, _id: row._id}) ON CREATE SET n = row"
    write_rows(db, merge, kept)
    found = element_ids(db, new.load)
    elements = {node: found[id] for node, id in new.ids.items() if id in found}

    def on_nodes(clause: str, values: Mapping[Node, Any]) -> None:
        rows = [{"node": elements[node], "value": value} for node, value in values.items() if node in elements]
        write_rows(db, _NODE + clause, rows, load=new.load)

    def on_edges(clause: str, values: Mapping[Edge, Any]) -> None:
        rows = defaultdict(list)
        for (layer, source, target), value in values.items():
            if source in elements and target in elements:
                rows[layer].append({"node": elements[source], "target": elements[target], "value": value})
        for layer, some in rows.items():
            write_rows(db, _ENDS + clause.format(type=layer.upper()), some, load=new.load)

    unlabelled = ledger.unlabelled - done.unlabelled
    on_nodes("REMOVE n:$(row.value)", {node: label(node.kind) for node in unlabelled})
    on_edges(
        "MERGE (n)-[r:`{type}`]->(v) ON CREATE SET r = row.value",
        {edge: value for edge, value in ledger.kept_edges.items() if edge not in done.kept_edges},
    )
    deleted = {edge: None for edge in ledger.deleted_edges - done.deleted_edges if new.edge_properties(edge)}
    on_edges(_EDGE + "DELETE r", deleted)
    updates = _updates(plan, done)
    on_nodes("SET n += row.value", {x: value for x, value in updates.items() if isinstance(x, Node)})
    on_edges(_EDGE + "SET r += row.value", {x: value for x, value in updates.items() if isinstance(x, Edge)})
    on_nodes("DETACH DELETE n", dict.fromkeys(ledger.deleted_nodes - done.deleted_nodes))
    return {node: element for node, element in elements.items() if node not in ledger.deleted_nodes}


def _updates(plan: Plan, done: Ledger) -> dict[Node | Edge, Properties]:
    """The properties that are not yet as planned. One whose edit was undone meanwhile gets the build's value again."""
    new, updates = plan.result, {}
    for subject in plan.changes.keys() | done.changed.keys():
        before, after = done.changed.get(subject, {}), new.ledger.changed.get(subject, {})
        values = {key: plan.changes[subject][key] for key in after if after[key] != before.get(key)}
        if undone := before.keys() - after.keys():
            built = new.node_properties(subject) if isinstance(subject, Node) else new.edge_properties(subject)
            values |= {key: (built or {}).get(key) for key in undone}
        if values:
            updates[subject] = values
    return updates
