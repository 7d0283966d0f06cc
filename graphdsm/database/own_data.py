"""What is the user's own in a database, read so that a newly imported one can have it too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.database.bolt import NODES_A_WRITE, write_rows
from graphdsm.database.connection import Database
from graphdsm.database.schema import OUR_INDEXES

# The nodes that record the network and its layers come along: users write layers, and may link to them.
_IS_OWN = "NOT ({n}:GraphDSMVector OR ({n}:GraphDSM|GraphDSMData AND {n}._load IS NOT NULL))"
_NODES = f"MATCH (n) WHERE {_IS_OWN.format(n='n')}"
_RELATIONSHIPS = f"{_NODES} MATCH (n)-[r]->(other) WHERE {_IS_OWN.format(n='other')}"
_CREATE_NODES = """
UNWIND $rows AS row CREATE (n) SET n = row[2], n:$(row[1]) RETURN collect([row[0], elementId(n)])
"""
_CREATE_RELATIONSHIP = """
MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1]
CREATE (a)-[r:$(row[2])]->(b) SET r = row[3]
"""


@dataclass(frozen=True)
class OwnData:
    nodes: list[Any]
    """Element id, labels and properties."""
    relationships: list[Any]
    """Among those nodes: both ends, type and properties."""
    schema: list[str]
    """The statements that make the user's constraints and indexes."""

    @classmethod
    def read(cls, db: Database, most: int) -> OwnData | None:
        """None if there are more nodes and relationships than ``most``."""
        if db.read(f"{_NODES} RETURN count(n) + sum(COUNT {{ (n)-->() }})")[0][0] > most:
            return None
        nodes = db.read(f"{_NODES} RETURN elementId(n), labels(n), properties(n)")
        relationships = db.read(f"{_RELATIONSHIPS} RETURN elementId(n), elementId(other), type(r), properties(r)")
        indexes = "WHERE type <> 'LOOKUP' AND owningConstraint IS NULL AND NOT name =~ $ours"
        schema = db.read("SHOW CONSTRAINTS YIELD createStatement")
        schema += db.read(f"SHOW INDEXES YIELD * {indexes} RETURN createStatement", ours=OUR_INDEXES)
        return cls(list(map(list, nodes)), list(map(list, relationships)), [statement for (statement,) in schema])

    def is_empty(self) -> bool:
        """Whether there is nothing but what any load writes."""
        ours = (["GraphDSMNetwork"], ["GraphDSMLayer"])
        bare = all(labels in ours and "how" not in properties for _, labels, properties in self.nodes)
        return bare and not self.relationships and not self.schema

    def write(self, db: Database) -> dict[str, str]:
        """Copy it all, and return each node's new element id by its old one."""
        copies: dict[str, str] = {}
        for rows in progress(batches(self.nodes, NODES_A_WRITE), "Copying your nodes"):
            copies.update(db.write(_CREATE_NODES, rows=rows)[0][0])
        write_rows(db, _CREATE_RELATIONSHIP, [[copies[a], copies[b], *rest] for a, b, *rest in self.relationships])
        for statement in self.schema:
            db.write(statement)
        db.write("CALL db.awaitIndexes(3600)")
        return copies
