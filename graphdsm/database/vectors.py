"""A layer's vectors where Cypher can use them: as properties, under a Neo4j vector index.

They lie on nodes of their own with no relationships, because Browser fetches every property of a node that it draws.
"""

from __future__ import annotations

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.database.connection import Database
from graphdsm.database.schema import Published
from graphdsm.database.store import DatabaseStore
from graphdsm.errors import InputError

MOST_DIMENSIONS = 4096
"""Neo4j's limit."""
VECTORS_A_WRITE = 1000

_CREATE = """
UNWIND $rows AS row
CREATE (n:GraphDSMVector:`GraphDSMVector_{layer}` {{name: row.name, lang: row.lang, kind: row.kind, layer: $layer}})
WITH n, row CALL db.create.setNodeVectorProperty(n, 'embedding', row.vector)
"""


def index_name(layer: str) -> str:
    return f"graphdsm_vector_{layer}"


def choose_vectors(store: DatabaseStore, layer: str | None, remove: bool) -> str:
    """Index a layer's vectors, now and after every later load, or stop doing so. Returns the layer's name."""
    manifest = store.manifest
    dense = [name for name in (*manifest.layers, *manifest.supporting) if _dimensions(store, name)]
    possible = store.vectors if remove else dense
    if layer is None:
        layer = next((name for name in (manifest.default_layer, "latent", *possible) if name in possible), "")
    if (layer := layer.lower()) not in possible:
        having = "a vector index" if remove else f"dense vectors of up to {MOST_DIMENSIONS:,} dimensions"
        raise InputError(f"Name a loaded layer that has {having}. These have: {', '.join(possible) or 'none'}.")
    others = [name for name in store.vectors if name != layer]
    _record(store.db, others)
    _drop(store.db, layer)
    if not remove:
        _write(store, layer)
        _record(store.db, [*others, layer])
    return layer


def refresh_vectors(db: Database, network: Published) -> None:
    """Make the indexes again if they were made for an earlier load."""
    if network.vectors_are_stale:
        drop_vectors(db)
        store = DatabaseStore(db, network)
        layers = [layer for layer in network.vectors if _dimensions(store, layer)]
        for layer in layers:
            _write(store, layer)
        _record(db, layers)


def drop_vectors(db: Database) -> None:
    for (layer,) in db.write("MATCH (n:GraphDSMVector) RETURN DISTINCT n.layer"):
        _drop(db, layer)


def _dimensions(store: DatabaseStore, layer: str) -> int:
    """Those of the layer's vectors; 0 if it has none that Neo4j can index."""
    if not store.has_features(layer) or store.manifest.layer(layer).space != "cosine":
        return 0
    dimensions = store.tables(layer, store.nodes.ids()[:0])[1]["vectors"].shape[1]
    return dimensions if dimensions <= MOST_DIMENSIONS else 0


def _write(store: DatabaseStore, layer: str) -> None:
    db, (ids, tables) = store.db, store.tables(layer)
    for places in progress(batches(range(len(ids)), VECTORS_A_WRITE), f"Writing the vectors of {layer}"):
        rows = [
            {"kind": kind, "name": name, "lang": lang or None, "vector": tables["vectors"][place].tolist()}
            for place in places
            for kind, name, lang in [store.nodes[ids[place]]]
        ]
        db.write_once(_CREATE.format(layer=layer), rows=rows, layer=layer)
    settings = f"`vector.dimensions`: {_dimensions(store, layer)}, `vector.similarity_function`: 'cosine'"
    db.write("CREATE INDEX graphdsm_vectors IF NOT EXISTS FOR (n:GraphDSMVector) ON (n.name)")
    db.write(
        f"CREATE VECTOR INDEX {index_name(layer)} IF NOT EXISTS FOR (n:GraphDSMVector_{layer}) ON (n.embedding) "
        f"OPTIONS {{indexConfig: {{{settings}}}}}"
    )
    for name in ("graphdsm_vectors", index_name(layer)):
        db.write("CALL db.awaitIndex($name, 3600)", name=name)


def _drop(db: Database, layer: str) -> None:
    db.write("DROP INDEX $name IF EXISTS", name=index_name(layer))
    delete = "MATCH (n:GraphDSMVector {layer: $layer}) WITH n LIMIT $most DETACH DELETE n RETURN count(*)"
    while db.write(delete, layer=layer, most=VECTORS_A_WRITE)[0][0]:
        pass


def _record(db: Database, layers: list[str]) -> None:
    db.write("MATCH (n:GraphDSMNetwork) SET n.vectors = $layers, n.vectors_load = n.load", layers=layers)
