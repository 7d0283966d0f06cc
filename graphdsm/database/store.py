"""The store protocol over Neo4j."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.progress import progress
from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node, Nodes
from graphdsm.database.blobs import StoredValue
from graphdsm.database.connection import Database
from graphdsm.database.login import Login
from graphdsm.database.schema import TAGGED_IN, LoadedManifest, Published, published, published_load
from graphdsm.errors import DatabaseError, InputError

T = TypeVar("T")
NAMES_A_READ = 600
READERS = 3

# One record of columns is far quicker to make and to receive than many. An edge with no rank comes with rank 0.
# Each SKIP 0 fixes an order of work: Neo4j starts from the names, and looks at no target of an edge that ranks too low.
_EDGES = """
UNWIND $names AS name MATCH (w:GraphDSM {{name: name}}) WHERE w._load = $load AND w._id IS NOT NULL
WITH w, w._id AS source SKIP 0
MATCH (w)-[r:`{type}`]->(v) WHERE coalesce(r.rank, 0) <= $deepest
WITH source, r, v SKIP 0 WHERE v:GraphDSM AND r.weight > 0 AND v._id IS NOT NULL
RETURN collect(source), collect(v._id), collect(r.weight), collect(coalesce(r.rank, 0))
"""


class _Load:
    """One load of a network, with what has been fetched of its unchanging parts.

    Nodes that the build lacks, but that stay for users' edits, have the last ``_id`` values. Here they take their
    places among the others.
    """

    def __init__(self, db: Database, record: Published) -> None:
        self.id, self.contents = record.load, record.record["contents"]
        self.bundles = {
            name: {key: StoredValue(db, entry) for key, entry in entries.items()}
            for name, entries in record.contents.items()
        }
        self.update(record)

    def update(self, record: Published) -> None:
        self.manifest = replace(record.manifest, layers={**record.manifest.layers, **record.written})
        self.vectors = record.vectors

    def bundle(self, name: str) -> Bundle:
        return {key: value.whole for key, value in self.bundles[name].items()}

    @property
    def nodes(self) -> Nodes:
        return self._numbered[0]

    @property
    def ids(self) -> np.ndarray:
        """The id for each ``_id``."""
        return self._numbered[1]

    @cached_property
    def _numbered(self) -> tuple[Nodes, np.ndarray]:
        built = Nodes.from_bundle(self.bundle("nodes"))
        kept = self.bundles["ledger"]["kept_nodes"].whole if "ledger" in self.bundles else []
        nodes, ids = built, np.arange(len(built), dtype=np.int32)
        if kept:
            table = {built[id]: built.properties(id) for id in range(len(built))}
            table |= {Node(*node): properties for node, properties in kept}
            nodes = Nodes.of(table)
            ids = nodes.find(table)
        return replace(nodes, columns={key: x for key, x in nodes.columns.items() if key != TAGGED_IN}), ids


class DatabaseStore:
    """Edges and node properties are read as they stand now; features, as they were loaded.

    It reads the published network, unless it is given another load. A pickle holds only where to find it.
    """

    def __init__(self, db: Database, record: Published | None = None) -> None:
        self.db = db
        self._thread = threading.local()
        self._fixed = record is not None
        record = record or self._published()
        self._lineage, self._latest = record.lineage, _Load(db, record)

    def __reduce__(self) -> tuple[Any, ...]:
        login = self.db.login.without_known_password()
        return _reopen, (login.uri, login.username, login.password, login.database, self._lineage)

    @property
    def vectors(self) -> list[str]:
        """The layers that have a vector index."""
        return self._load.vectors

    def stored_ids(self) -> np.ndarray:
        """Each node's ``_id`` in the database."""
        return np.argsort(self._load.ids)

    def has_features(self, layer: str) -> bool:
        return f"features.{layer}" in self._load.bundles

    @property
    def load(self) -> str:
        return self._load.id

    @property
    def manifest(self) -> LoadedManifest:
        return self._load.manifest

    @property
    def nodes(self) -> Nodes:
        return self._load.nodes

    def existing(self) -> np.ndarray:
        query = "MATCH (n:GraphDSM {_load: $load}) RETURN collect(n._id)"
        with self._checked() as load:
            return np.unique(load.ids[np.array(self.db.read(query, load=load.id)[0][0], int)])

    def properties(self, ids: np.ndarray | None = None) -> dict[int, dict[str, Any]]:
        query = "MATCH (n:GraphDSM) WHERE n.name IN $names AND n._load = $load RETURN collect(properties(n))"
        with self._checked() as load:
            rows = chain.from_iterable(rows for (rows,) in self._read_by_name(query, ids, "nodes", load=load.id))
            found = {int(load.ids[row["_id"]]): row for row in rows}
        return {
            id: {key: _plain(value) for key, value in found[id].items() if key not in _not_properties(load.nodes, id)}
            for id in (sorted(found) if ids is None else ids.tolist())
            if id in found
        }

    def edges(self, layer: str, ids: np.ndarray | None = None, max_rank: int | None = None) -> Edges:
        if layer not in self.manifest.layers:
            raise InputError(
                f"The edges of {layer!r} are not in this database. Load the network again with --layer {layer}, "
                f"or use one of: {', '.join(self.manifest.layers)}."
            )
        query = _EDGES.format(type=layer.upper())
        deepest, parts = min(2**31 - 1, 2**31 if max_rank is None else int(max_rank)), []
        with self._checked() as load:
            for sources, targets, weights, ranks in self._read_by_name(
                query, ids, layer, load=load.id, deepest=deepest
            ):
                starts, ends = (load.ids[np.array(stored, int)] for stored in (sources, targets))
                parts.append(Edges.of(starts, ends, weights, ranks))
        edges = _placed_by_weight(Edges.concatenate(parts), self.manifest.layers[layer].max_rank(None))
        edges = edges if max_rank is None else edges[edges.rank <= deepest]
        # Words of several languages may share a name.
        return edges if ids is None else edges[np.isin(edges.source, ids)]

    def tables(self, layer: str, ids: np.ndarray | None = None) -> tuple[np.ndarray, Bundle]:
        with self._checked() as load:
            tables = dict(load.bundles[f"features.{layer}"])
            known = load.ids[tables.pop("ids").whole]
            rows = np.arange(len(known)) if ids is None else np.flatnonzero(np.isin(known, ids))
            if len(rows) == len(known):
                return known, {key: table.whole for key, table in tables.items()}
            return known[rows], {key: table.rows(rows) for key, table in tables.items()}

    def attachment(self, name: str) -> Bundle:
        with self._checked() as load:
            return load.bundle(f"attachment.{name}")

    def consistent(self, read: Callable[[], T]) -> T:
        if getattr(self._thread, "load", None):
            return read()
        while True:
            record, load = self._published(), self._latest
            self._check_lineage(record.lineage)
            if (record.load, record.record["contents"]) != (load.id, load.contents):
                load = self._latest = _Load(self.db, record)
            load.update(record)
            self._thread.load = load
            try:
                result = read()
                if published_load(self.db) == load.id:
                    return result
            except Exception:  # A read that straddles two loads can fail in any way.
                if published_load(self.db) == load.id:
                    raise
            finally:
                self._thread.load = None

    def close(self) -> None:
        self.db.close()

    @property
    def _load(self) -> _Load:
        return getattr(self._thread, "load", None) or self._latest

    def _published(self) -> Published:
        if record := published(self.db):
            return record
        raise DatabaseError(f"Neo4j at {self.db.uri} holds no network. Load one with `graphdsm db load NET`.")

    @contextmanager
    def _checked(self) -> Iterator[_Load]:
        """A read outside ``consistent`` cannot be repeated, since its caller holds ids of the old load."""
        load = self._load
        yield load
        if not self._fixed and not getattr(self._thread, "load", None) and published_load(self.db) != load.id:
            raise self._replaced()

    def _check_lineage(self, lineage: str) -> None:
        if lineage != self._lineage:
            raise DatabaseError(
                f"Neo4j at {self.db.uri} now serves another database than the one that was opened. "
                "Go back to that with `graphdsm db start NET`, or open the address again."
            )

    def _replaced(self) -> DatabaseError:
        return DatabaseError(f"The network at {self.db.uri} was replaced while it was being read. Open it again.")

    def _read_by_name(self, query: str, ids: np.ndarray | None, what: str, /, **parameters: Any) -> Iterator[Any]:
        """The query's one record for each batch of the nodes' ``$names``, with a few batches under way at once."""
        names = self.nodes.names
        wanted = list(dict.fromkeys(names if ids is None else (names[id] for id in ids.tolist())))
        parts = batches(wanted, NAMES_A_READ)
        with ThreadPoolExecutor(READERS) as pool:
            each = pool.map if len(parts) > 1 else map
            records = each(lambda part: self.db.read(query, names=part, **parameters)[0], parts)
            yield from progress(records, f"Reading {what}", len(parts))


def _reopen(uri: str, username: str, password: str | None, database: str | None, lineage: str) -> DatabaseStore:
    found = Login.find(uri)
    login = replace(found, username=username, password=password or found.password, database=database)
    store = DatabaseStore(Database(login))
    store._check_lineage(lineage)
    return store


def _placed_by_weight(edges: Edges, last_rank: int) -> Edges:
    """Put each edge that came with rank 0, for none, before the first that weighs less.

    Those behind it move down a rank, as far as a gap that a deletion left or the last rank: none leaves the layer.
    """
    unranked = np.unique(edges.source[edges.rank == 0])
    if not len(unranked):
        return edges
    order, ranks = np.arange(len(edges)), edges.rank.copy()
    for start, stop in zip(*(np.searchsorted(edges.source, unranked, side) for side in ("left", "right"))):
        places = [place for place in range(start, stop) if ranks[place]]
        for added in sorted(range(start, stop - len(places)), key=lambda place: -edges.weight[place]):
            at = next((i for i, place in enumerate(places) if edges.weight[place] < edges.weight[added]), len(places))
            ranks[added] = min(ranks[places[at - 1]] + 1 if at else 1, last_rank)
            gap = min(set(range(ranks[added], last_rank + 1)) - set(ranks[places].tolist()), default=last_rank)
            ranks[places[at:]] += ranks[places[at:]] < gap
            places.insert(at, added)
        order[start:stop] = places
    return Edges(edges.source, edges.target, edges.weight, ranks)[order]


def _not_properties(nodes: Nodes, id: int) -> tuple[str, ...]:
    return ("name", "_id", "_load", TAGGED_IN, *(["lang"] if nodes.langs[id] else []))


def _plain(value: Any) -> Any:
    """Neo4j's dates and points as text, which every networkx writer takes."""
    if type(value) is list:
        return [_plain(item) for item in value]
    return value if isinstance(value, str | int | float | bytes) else str(value)
