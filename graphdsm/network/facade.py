"""The facade: one object for a network in memory, in a folder or in Neo4j."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graphdsm._runtime.paths import Location, is_uri
from graphdsm.network.analysis import AnalysisMethods
from graphdsm.network.building import BuildingMethods
from graphdsm.network.comparing import ComparingMethods
from graphdsm.network.evaluating import EvaluatingMethods
from graphdsm.network.exploring import ExploringMethods
from graphdsm.network.graphs import GraphMethods
from graphdsm.network.modalities import ModalityMethods
from graphdsm.network.retrieval import RetrievalMethods
from graphdsm.network.words import WordMethods
from graphdsm.store.base import editing_folder, reads
from graphdsm.store.bundles import open_folder


class Network(
    BuildingMethods,
    WordMethods,
    ComparingMethods,
    EvaluatingMethods,
    GraphMethods,
    AnalysisMethods,
    ExploringMethods,
    RetrievalMethods,
    ModalityMethods,
):
    """Nodes and named layers. Get one from ``graphdsm.build`` or ``graphdsm.open``."""

    @reads
    def info(self) -> dict[str, Any]:
        """What the network holds.

        Returns:
            The manifest as plain data, with the number of ``nodes`` of each kind and the ``languages``. ``methods`` is
            a paragraph on how the network was made, and ``commands`` make it again.

        Examples:
            >>> graphdsm.demo.toy().info()["nodes"]
            {'word': 8}
        """
        made = {"methods": self.manifest.recipe.paragraph(), "commands": self.manifest.recipe.commands("NET")}
        counts = {"nodes": dict(Counter(self.nodes.kinds)), "languages": self.nodes.languages}
        return counts | self.manifest.to_json() | made


def open(location: Location, **connection: Any) -> Network:
    """Open a network in a folder or in Neo4j. Its parts are read when they are first needed.

    Args:
        location: The folder, or a Neo4j URI.
        **connection: For a URI, ``username``, ``password`` and ``database``, in place of the NEO4J_ variables.

    Returns:
        The network. It pickles as its location for as long as it is unchanged.

    Raises:
        StorageError: The folder is missing, damaged or not a network's.
        DatabaseError: Neo4j cannot be reached, or holds no network.

    Examples:
        >>> graphdsm.demo.toy().save("toy.dsm")
        >>> graphdsm.open("toy.dsm").layers
        ['text', 'visual', 'fused']
    """
    if is_uri(location):
        from graphdsm.database import open_database

        return Network(open_database(str(location), **connection))
    return Network(open_folder(location))


@contextmanager
def editing(path: Location, create: bool = False) -> Iterator[Network]:
    """Lock a network's folder, and save the network when the ``with`` block ends well.

    Args:
        path: The folder.
        create: Start with an empty network if there is none.

    Yields:
        The network to change.

    Raises:
        StorageError: The folder holds no network, cannot be written, or is locked by another process.
        InputError: The path is a URI.

    Examples:
        >>> graphdsm.demo.toy().save("toy.dsm")
        >>> with graphdsm.editing("toy.dsm") as net:
        ...     net.fuse(["text", "visual"], "union")
        >>> graphdsm.open("toy.dsm").layers
        ['text', 'visual', 'fused', 'union']
    """
    with editing_folder(Network(), path, create) as net:
        yield net
