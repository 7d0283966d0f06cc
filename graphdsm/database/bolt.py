"""Write a load's nodes and edges to a running server, and delete those of other loads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.database.connection import Database
from graphdsm.database.payload import Payload
from graphdsm.database.schema import node_properties
from graphdsm.database.tiles import Tile, Tiling

NODES_A_WRITE = 5000
EDGES_A_WRITE = 25_000
NODES_A_DELETION = 500

_CREATE_EDGES = """
CALL () {{ UNWIND $nodes AS key MATCH (n) WHERE elementId(n) = key RETURN collect(n) AS nodes }}
UNWIND range(0, size($ranks) - 1) AS i
WITH nodes[$sources[i]] AS a, nodes[$targets[i]] AS b, i
CREATE (a)-[r:`{type}` {{modality: $modality, weight: $weights[i], rank: $ranks[i]}}]->(b)
"""
_STALE = "n._load IS NOT NULL AND NOT n._load IN $kept"
_EACH_STALE = f"UNWIND $keys AS key MATCH (n) WHERE elementId(n) = key AND n:GraphDSM|GraphDSMData AND {_STALE} "
_DELETE_TILE = """
MATCH (n)-[r:`{type}`]-(v) WHERE toIntegerOrNull(v._id) % $blocks = $block
WITH r LIMIT $most DELETE r RETURN count(*)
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
    edges, attributes = payload.edges[layer], payload.attributes.get(layer)
    query = _CREATE_EDGES.format(type=layer.upper()) + ("SET r += $attributes[i]" if attributes else "")
    tiling = Tiling(len(edges), EDGES_A_WRITE)
    places_of = tiling.places(edges)

    def write(tile: Tile) -> Iterator[int]:
        for places in batches(places_of[tile], EDGES_A_WRITE):
            part = edges[places]
            nodes, local = np.unique([part.source, part.target], return_inverse=True)
            sources, targets = local.reshape(2, -1).tolist()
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
            yield len(part)

    return tiling.run(write, tiling.tiles)


def delete_loads(db: Database, keeping: Collection[str]) -> None:
    """Delete what belongs to any load but these, in transactions of bounded size."""
    kept, stale = list(keeping), f"MATCH (n:GraphDSM) WHERE {_STALE} "
    nodes = db.write(stale + "RETURN collect([elementId(n), coalesce(toIntegerOrNull(n._id), 0)])", kept=kept)[0][0]
    layers = "MATCH (n)-[r]->() WITH type(r) AS type, count(*) AS edges WHERE type =~ '[A-Z0-9_]+' RETURN type, edges"
    sizes = dict(map(tuple, db.write(stale + layers, kept=kept))) if nodes else {}
    with progress(None, "Deleting edges", sum(sizes.values()), unit_scale=True) as bar:
        for type, edges in sizes.items():
            for deleted in _delete_layer(db, type, Tiling(edges, EDGES_A_WRITE), nodes, kept):
                bar.update(deleted)
    pages = db.write(f"MATCH (n:GraphDSMData) WHERE {_STALE} RETURN collect(elementId(n))", kept=kept)[0][0]
    for some in progress(batches([key for key, _ in nodes] + pages, NODES_A_DELETION), "Deleting nodes"):
        db.write(_EACH_STALE + "DETACH DELETE n", keys=some, kept=kept)


def _delete_layer(db: Database, type: str, tiling: Tiling, nodes: list[Any], kept: list[str]) -> Iterator[int]:
    """In the tiles in which it was written, the last first. ``nodes`` has each one's element id and ``_id``."""
    query, members = _EACH_STALE + _DELETE_TILE.format(type=type), defaultdict(list)
    for key, id in nodes:
        members[id % tiling.blocks].append(key)

    def delete(tile: Tile) -> Iterator[int]:
        parameters = {"keys": members[tile[0]], "block": tile[1], "blocks": tiling.blocks, "kept": kept}
        deleted = EDGES_A_WRITE
        while deleted == EDGES_A_WRITE:
            deleted = db.write(query, most=EDGES_A_WRITE, **parameters)[0][0]
            yield deleted

    return tiling.run(delete, reversed(tiling.tiles))
