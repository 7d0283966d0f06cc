"""The facade: one object for a network in memory, in a folder or in Neo4j."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graphdsm._runtime.paths import Location
from graphdsm.network.analysis import AnalysisMethods
from graphdsm.network.building import BuildingMethods
from graphdsm.network.graphs import GraphMethods
from graphdsm.network.retrieval import RetrievalMethods
from graphdsm.network.words import WordMethods
from graphdsm.store.base import editing_folder, is_uri, reads
from graphdsm.store.bundles import open_folder


class Network(BuildingMethods, WordMethods, GraphMethods, AnalysisMethods, RetrievalMethods):
    """Nodes and named layers. Get one from ``graphdsm.build`` or ``graphdsm.open``."""

    @reads
    def info(self) -> dict[str, Any]:
        """The manifest as plain data, with the number of nodes of each kind and the languages."""
        return {"nodes": dict(Counter(self.nodes.kinds)), "languages": self.nodes.languages, **self.manifest.to_json()}


def open(location: Location, **connection: Any) -> Network:
    """Open a network's folder, memory-mapped, or the network in the Neo4j at a URI."""
    if is_uri(location):
        from graphdsm.database import open_database

        return Network(open_database(str(location), **connection))
    return Network(open_folder(location))


@contextmanager
def editing(path: Location, create: bool = False) -> Iterator[Network]:
    """Lock a network's folder, and save the network when the block ends well. ``create`` allows a new, empty one."""
    with editing_folder(Network(), path, create) as net:
        yield net
