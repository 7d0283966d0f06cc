"""Find users' edits, by comparing a load with its baseline.

Nearly every edge is as it was loaded. So edges are first read as bare lists and compared all at once, and only the
nodes whose lists or degrees are amiss have their relationships read in full.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.database.bolt import write_rows
from graphdsm.database.connection import Database
from graphdsm.database.edits.baseline import Baseline, Edge
from graphdsm.database.edits.findings import WEIGHT_TOLERANCE, Edits, Link, differences

NODES_A_READ = 500
READERS = 3
_COLUMN_TYPES = (np.int64, np.int64, np.float64, np.int64)
"""Wide enough for whatever users have set."""

_EACH = "UNWIND $elements AS element MATCH (n) WHERE elementId(n) = element AND n._load = $load "
_NODES = "RETURN collect([element, labels(n), properties(n), COUNT { (n)-->() }, COUNT { (n)<--() }])"
_PLAIN_EDGES = """
WITH n, n._id AS source SKIP 0
MATCH (n)-[r:`{type}`]->(v:GraphDSM)
WHERE r.modality = $modality AND size(keys(r)) = 3
  AND v._id IS :: INTEGER NOT NULL AND r.weight IS :: FLOAT NOT NULL AND r.rank IS :: INTEGER NOT NULL
RETURN [[collect(source), collect(v._id), collect(r.weight), collect(r.rank)]]
"""
_RELATIONSHIP = "collect([elementId(r), type(r), elementId(startNode(r)), elementId(endNode(r)), properties(r)])"
_OUTGOING = f"MATCH (n)-[r]->() RETURN {_RELATIONSHIP}"
_FROM_OUTSIDE = f"MATCH (n)<-[r]-(o) WHERE NOT (o:GraphDSM AND coalesce(o._load = $load, false)) RETURN {_RELATIONSHIP}"


def survey(db: Database, baseline: Baseline) -> Edits:
    """All that users have done to a load, and to those before it."""
    ledger = baseline.ledger
    edits = Edits(baseline, deleted_edges=set(ledger.deleted_edges))
    unexplained = _survey_nodes(db, edits)
    edits.deleted_nodes = ledger.deleted_nodes | {node for node in baseline.nodes if node not in edits.elements}

    alive = np.array([node in edits.elements for node in baseline.nodes])
    suspect = np.zeros(len(alive), bool)
    for layer, loaded in baseline.payload.edges.items():
        expected = loaded[alive[loaded.source] & alive[loaded.target]]
        intact = _intact(expected, _plain_edges(db, edits, layer, np.unique(expected.source)))
        suspect[expected.source[~intact]] = True
        for side, ends in enumerate((expected.source, expected.target)):
            unexplained[side] -= np.bincount(ends[intact], minlength=len(alive))
    remembered = [*ledger.kept_edges, *ledger.deleted_edges, *(x for x in ledger.changed if isinstance(x, Edge))]
    suspect[[baseline.ids[edge.source] for edge in remembered if edge.source in baseline.ids]] = True

    sources = [baseline.nodes[id] for id in np.flatnonzero(alive & (suspect | (unexplained[0] != 0)))]
    targets = [baseline.nodes[id] for id in np.flatnonzero(alive & (unexplained[1] != 0))]
    _survey_edges(db, edits, sources)
    edits.links += _relationships(db, edits, _FROM_OUTSIDE, targets)
    return edits


def _survey_nodes(db: Database, edits: Edits) -> np.ndarray:
    """Note each node's labels and changed properties, and return the out-degrees and in-degrees by id."""
    baseline, claims, strays = edits.baseline, defaultdict(list), []
    elements = db.read("MATCH (n:GraphDSM {_load: $load}) RETURN collect(elementId(n))", load=baseline.load)[0][0]
    for row in _read(db, baseline.load, _NODES, elements, "nodes"):
        id = row[2].get("_id")
        if isinstance(id, int) and 0 <= id < len(baseline.nodes):
            claims[id].append(row)
        else:
            strays.append(row)
    degrees = np.zeros((2, len(baseline.nodes)), int)
    for id, rows in sorted(claims.items()):
        node = baseline.nodes[id]
        original, *copies = sorted(rows, key=lambda row: (row[2].get("name") != node.name, -row[3]))
        strays += copies
        element, labels, properties, *degrees[:, id] = original
        edits.elements[node], edits.labels[node] = element, [name for name in labels if name != "GraphDSM"]
        if changes := differences(baseline.node_properties(node), properties, baseline.ledger.changed.get(node, ())):
            edits.changes[node] = changes
    # A user's copy of one of our nodes has our marks too. Without them it is the user's own, and is never deleted.
    disown = "MATCH (n) WHERE elementId(n) = row REMOVE n:GraphDSM, n._load, n._id"
    write_rows(db, disown, [row[0] for row in strays])
    return degrees


def _plain_edges(db: Database, edits: Edits, layer: str, sources: np.ndarray) -> Edges:
    """The sources' edges in a layer that have our three properties and no other, in no order."""
    baseline = edits.baseline
    query, modality = _PLAIN_EDGES.format(type=layer.upper()), baseline.payload.manifest.layers[layer].modality
    elements = [edits.elements[baseline.nodes[id]] for id in sources.tolist()]
    found = _read(db, baseline.load, query, elements, layer, modality=modality)
    parts = [list(map(np.array, columns, _COLUMN_TYPES)) for columns in chain([[()] * 4], found)]
    return Edges(*map(np.concatenate, zip(*parts)))


def _intact(expected: Edges, found: Edges) -> np.ndarray:
    """For each expected edge, whether exactly one found edge is just like it."""
    if not len(expected):
        return np.zeros(0, bool)
    wanted, present = expected.pair_keys, found.pair_keys
    order = np.argsort(wanted, kind="stable")
    places = order[np.searchsorted(wanted[order], present).clip(max=len(order) - 1)]
    same = (wanted[places] == present) & (expected.rank[places] == found.rank)
    same &= np.isclose(found.weight, expected.weight[places], rtol=WEIGHT_TOLERANCE, atol=0)
    return np.bincount(places[same], minlength=len(expected)) == 1


def _survey_edges(db: Database, edits: Edits, sources: list[Node]) -> None:
    """Pair the relationships of these nodes with their loaded edges. What is left over was added or deleted."""
    baseline = edits.baseline
    for some in batches(sources, READERS * NODES_A_READ):
        found = defaultdict(list)
        for link in _relationships(db, edits, _OUTGOING, some):
            found[link.edge].append(link)
        for edge, twins in chain.from_iterable(baseline.out_edges(source).items() for source in some):
            if edge.target not in edits.elements:
                continue
            candidates, pinned = found[edge], baseline.ledger.changed.get(edge, ())
            for loaded in sorted(twins, key=lambda twin: all(differences(twin, x.properties) for x in candidates)):
                if not candidates:
                    edits.deleted_edges.add(edge)
                    continue
                candidates.sort(key=lambda link: -len(differences(loaded, link.properties)))
                if changes := differences(loaded, candidates.pop().properties, pinned):
                    edits.changes[edge] = changes
        edits.links += chain.from_iterable(found.values())


def _relationships(db: Database, edits: Edits, query: str, nodes: Sequence[Node]) -> Iterator[Link]:
    ours = {element: node for node, element in edits.elements.items()}
    rows = _read(db, edits.baseline.load, query, [edits.elements[node] for node in nodes], "edits")
    for element, kind, start, end, properties in rows:
        yield Link(element, kind, ours.get(start, start), ours.get(end, end), properties)


def _read(db: Database, load: str, query: str, elements: list[str], what: str, /, **parameters: Any) -> Iterator[Any]:
    """The rows that a query collects for the nodes ``n``, with a few batches under way at once."""

    def read(some: Sequence[str]) -> list[Any]:
        return db.read(_EACH + query, elements=some, load=load, **parameters)[0][0]

    parts = batches(elements, NODES_A_READ)
    with ThreadPoolExecutor(READERS) as pool:
        for rows in progress(pool.map(read, parts), f"Checking {what}", len(parts)):
            yield from rows
