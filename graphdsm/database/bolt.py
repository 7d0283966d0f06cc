"""Write a load's nodes and edges to a running server, and delete those of other loads."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.database.connection import Database
from graphdsm.database.payload import Payload
from graphdsm.database.schema import node_properties

NODES_A_WRITE = 5000
EDGES_A_WRITE = 25_000
WRITERS = 3

_CREATE_EDGES = """
CALL () {{ UNWIND $nodes AS key MATCH (n) WHERE elementId(n) = key RETURN collect(n) AS nodes }}
UNWIND range(0, size($ranks) - 1) AS i
WITH nodes[$sources[i]] AS a, nodes[$targets[i]] AS b, i
CREATE (a)-[r:`{type}` {{modality: $modality, weight: $weights[i], rank: $ranks[i]}}]->(b)
"""


def write_rows(db: Database, clause: str, rows: Sequence[Any], /, **parameters: Any) -> int:
    """Run a clause for each ``row``, in transactions of bounded size, and count the rows that come through it."""
    query = f"UNWIND $rows AS row {clause} RETURN count(*)"
    parts = progress(batches(rows, NODES_A_WRITE), "Writing")
    return sum(db.write(query, rows=part, **parameters)[0][0] for part in parts)


def element_ids(db: Database, load: str) -> dict[int, str]:
    """Neo4j's key of each of a load's nodes, by ``_id``."""
    query = "MATCH (n:GraphDSM {_load: $load}) WHERE n._id IS NOT NULL RETURN collect(n._id), collect(elementId(n))"
    return dict(zip(*db.read(query, load=load)[0]))


def write_graph(db: Database, load: str, payload: Payload) -> None:
    """Create the nodes, without their public labels, and the edges."""
    nodes, keys = payload.nodes, np.empty(len(payload.nodes), object)
    for ids in progress(batches(payload.storage_order.tolist(), NODES_A_WRITE), "Loading nodes"):
        rows = [node_properties(nodes[id], nodes.properties(id), id, load) for id in ids]
        db.write_once("UNWIND $rows AS row CREATE (n:GraphDSM) SET n = row", rows=rows)
    for id, key in element_ids(db, load).items():
        keys[id] = key
    with progress(None, "Loading edges", payload.edge_count, unit_scale=True) as bar:
        for layer in payload.edges:
            for written in _write_layer(db, payload, layer, keys):
                bar.update(written)


def _write_layer(db: Database, payload: Payload, layer: str, keys: np.ndarray) -> Iterator[int]:
    """Write edges in tiles, each of which joins two blocks of nodes.

    Neo4j's cost lies in finding and locking an edge's ends. A tile has few nodes for its edges, and tiles that have
    no block in common are written side by side, and seldom wait for each other.
    """
    edges, attributes = payload.edges[layer], payload.attributes.get(layer)
    query = _CREATE_EDGES.format(type=layer.upper()) + ("SET r += $attributes[i]" if attributes else "")
    blocks = int(np.sqrt(2 * len(edges) / (0.8 * EDGES_A_WRITE))) + 1
    ends = np.stack([edges.source % blocks, edges.target % blocks])
    low, high = ends.min(axis=0), ends.max(axis=0)
    tiles = (low + high) % blocks * blocks + low  # Tiles with the same sum of blocks are disjoint.
    order = np.argsort(tiles, kind="stable")
    locks = [threading.Lock() for _ in range(blocks)]

    def write(places: np.ndarray) -> int:
        part = edges[places]
        nodes, local = np.unique([part.source, part.target], return_inverse=True)
        sources, targets = local.reshape(2, -1).tolist()
        with ExitStack() as held, _noting(failed):
            for block in sorted({low[places[0]], high[places[0]]}):
                held.enter_context(locks[block])
            if not failed.is_set():
                db.write_once(
                    query,
                    nodes=keys[nodes].tolist(),
                    sources=sources,
                    targets=targets,
                    weights=part.weight.tolist(),
                    ranks=part.rank.tolist(),
                    modality=payload.manifest.layers[layer].modality,
                    attributes=attributes and [attributes[i] for i in places.tolist()],
                )
        return len(part)

    pieces = [
        piece
        for tile in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1)
        if len(tile)
        for piece in np.array_split(tile, -(-len(tile) // EDGES_A_WRITE))
    ]
    failed = threading.Event()
    with ThreadPoolExecutor(WRITERS) as pool:
        try:
            yield from pool.map(write, pieces)
        finally:
            failed.set()


@contextmanager
def _noting(failed: threading.Event) -> Iterator[None]:
    """Tell the other writers of a failure at once, so that none of them starts another statement."""
    try:
        yield
    except BaseException:
        failed.set()
        raise


def delete_loads(db: Database, keeping: Collection[str]) -> None:
    """Delete what belongs to any load but these, in transactions of bounded size."""
    stale = "n._load IS NOT NULL AND NOT n._load IN $kept"
    keys, degrees = db.write(
        f"MATCH (n:GraphDSM) WHERE {stale} RETURN collect(elementId(n)), collect(COUNT {{ (n)-->() }})",
        kept=list(keeping),
    )[0]
    each = f"UNWIND $keys AS key MATCH (n) WHERE elementId(n) = key AND n:GraphDSM|GraphDSMData AND {stale} "
    batch = np.cumsum(degrees) // EDGES_A_WRITE
    for part in progress(
        np.split(np.array(keys), np.flatnonzero(np.diff(batch)) + 1) if keys else [], "Deleting edges"
    ):
        db.write(each + "MATCH (n)-[r]->() DELETE r", keys=part.tolist(), kept=list(keeping))
    keys += db.write(f"MATCH (n:GraphDSMData) WHERE {stale} RETURN collect(elementId(n))", kept=list(keeping))[0][0]
    for some in progress(batches(keys, 500), "Deleting nodes"):
        db.write(each + "DETACH DELETE n", keys=some, kept=list(keeping))
