"""The moment at which one load takes the place of another: labels and users' relationships move across.

Each is read as it is taken from the old load, so a move that is repeated finds nothing left to do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import neo4j

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.core.nodes import Node, label
from graphdsm.database.bolt import element_ids
from graphdsm.database.connection import Database
from graphdsm.database.edits.baseline import Baseline, Properties
from graphdsm.database.edits.findings import Edits
from graphdsm.database.edits.matching import Plan
from graphdsm.database.failures import OutOfMemory

MOVES_A_WRITE = 10_000
"""Where the server has not the memory for all at once."""

_TAKE_LABELS = """
UNWIND $elements AS element MATCH (n:GraphDSM) WHERE elementId(n) = element AND n._load <> $load
WITH n, element, [name IN labels(n) WHERE name <> 'GraphDSM'] AS names
REMOVE n:$(names)
WITH element, names WHERE size(names) > 0
RETURN collect([element, names])
"""
_GIVE_LABELS = "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] AND n._load = $load SET n:$(row[1])"
_TAKE_LINKS = """
UNWIND $rows AS row MATCH ()-[r]->() WHERE elementId(r) = row[0]
WITH r, row, properties(r) AS properties WHERE elementId(startNode(r)) = row[1] AND elementId(endNode(r)) = row[2]
DELETE r
RETURN collect([row[0], properties])
"""
_GIVE_LINKS = """
UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1]
CREATE (a)-[r:$(row[2])]->(b) SET r = row[3]
"""


@dataclass
class Relabel:
    """The ``old`` nodes lose their labels, and the ``new`` one gets ``labels``."""

    old: list[str] = field(default_factory=list)
    new: str | None = None
    labels: list[str] = field(default_factory=list)
    inherit: bool = False
    """Whether the new node also gets those that the old ones have at that moment."""


@dataclass(frozen=True)
class Relink:
    """A user's relationship is made between the new ends."""

    start: str
    end: str
    type: str
    properties: Properties
    old: tuple[str, str, str] | None
    """The element ids of the one to take away, and of its ends. Its properties at that moment are the ones to give."""


Move = Relabel | Relink


def plain_moves(db: Database, old: str | None, new: Baseline | None) -> list[Move]:
    """The moves that publish a load, and carry nothing over from the old one."""
    namesakes = defaultdict(list)
    query = "MATCH (n:GraphDSM {_load: $load}) RETURN collect([toStringOrNull(n.name), elementId(n)])"
    for name, element in db.read(query, load=old)[0][0] if old else ():
        namesakes[name].append(element)
    moves: list[Move] = []
    if new:
        elements = element_ids(db, new.load)
        for id in _unlabelled_ids(db, new.load):
            node = new.nodes[id]
            moves.append(Relabel(namesakes.pop(node.name, []), elements[id], [label(node.kind)]))
    return moves + [Relabel(elements) for elements in namesakes.values()]


def carrying_moves(
    db: Database, edits: Edits, plan: Plan, elements: Mapping[Node, str], copies: Mapping[str, str] | None = None
) -> list[Move]:
    """The moves that publish a load with users' labels and relationships.

    ``elements`` are the new load's. If the edits were found in another database, ``copies`` maps the element ids of the
    users' own nodes there to those here.
    """
    new, here = plan.result, copies is None
    relabels = defaultdict[Node, Relabel](Relabel)
    for node in {new.nodes[id] for id in _unlabelled_ids(db, new.load)} - new.ledger.unlabelled:
        relabels[node].labels.append(label(node.kind))
    for node, labels in edits.labels.items():
        if here and labels:
            relabels[plan.places[node]].old.append(edits.elements[node])
        elif own := edits.own_labels(node):
            relabels[plan.places[node]].labels += own

    def before(end: Node | str) -> str:
        return edits.elements[end] if isinstance(end, Node) else end

    def after(end: Node | str) -> str | None:
        return (
            elements.get(plan.places[end]) if isinstance(end, Node) else (copies or {}).get(end, end if here else None)
        )

    relinks = defaultdict[Node, list[Relink]](list)
    for link in edits.links:
        if (start := after(link.start)) and (end := after(link.end)):
            old = (link.element, before(link.start), before(link.end)) if here else None
            ours = next(node for node in (link.start, link.end) if isinstance(node, Node))
            relinks[plan.places[ours]].append(Relink(start, end, link.type, link.properties, old))

    moves: list[Move] = []
    for node in sorted(relabels.keys() | relinks.keys()):
        relabels[node].new, relabels[node].inherit = elements.get(node), True
        moves += [relabels[node], *relinks[node]]
    return moves


def switch(
    db: Database, load: str, moves: Sequence[Move], announce: Callable[[neo4j.Transaction], None] | None = None
) -> None:
    """Make the moves, and ``announce`` them, in one transaction; or, if that is too large, in several.

    Even then each name leads at every moment to one node, which has all its edges.
    """

    def attempt(some: Sequence[Move], transaction: neo4j.Transaction, rehearse: bool = False) -> None:
        if announce:
            announce(transaction)
        _move(transaction, load, some)
        if rehearse:
            transaction.rollback()

    size, done = max(len(moves), 1), 0
    with progress(None, "Publishing", len(moves)) as bar:
        while announce or done < len(moves):
            try:
                if announce and size < len(moves) and db.read("SHOW CONSTRAINTS"):
                    for some in batches(moves, size):  # A constraint must object before the first is committed.
                        db.transact(partial(attempt, some, rehearse=True))
                db.transact(partial(attempt, moves[done : done + size]))
            except OutOfMemory:
                if size == 1:
                    raise
                size = min(size // 2, MOVES_A_WRITE)
            else:
                announce, done = None, done + size
                bar.update(size)


def _move(transaction: neo4j.Transaction, load: str, moves: Sequence[Move]) -> None:
    """All is taken before anything is given, or a user's uniqueness constraint would see both."""
    relabels = [move for move in moves if isinstance(move, Relabel)]
    relinks = [move for move in moves if isinstance(move, Relink)]
    old_nodes = [element for move in relabels for element in move.old]
    labels = dict(transaction.run(_TAKE_LABELS, elements=old_nodes, load=load).value()[0]) if old_nodes else {}
    old_links = [move.old for move in relinks if move.old]
    properties = dict(transaction.run(_TAKE_LINKS, rows=old_links).value()[0]) if old_links else {}

    rows = []
    for move in relabels:
        inherited = [name for element in move.old if move.inherit for name in labels.get(element, ())]
        if move.new and (given := list(dict.fromkeys(move.labels + inherited))):
            rows.append([move.new, given])
    if rows:
        transaction.run(_GIVE_LABELS, rows=rows, load=load).consume()
    links = [
        [move.start, move.end, move.type, properties[move.old[0]] if move.old else move.properties]
        for move in relinks
        if not move.old or move.old[0] in properties
    ]
    if links:
        transaction.run(_GIVE_LINKS, rows=links).consume()


def _unlabelled_ids(db: Database, load: str) -> list[int]:
    query = "MATCH (n:GraphDSM {_load: $load}) WHERE size(labels(n)) = 1 RETURN collect(n._id)"
    return db.read(query, load=load)[0][0]
