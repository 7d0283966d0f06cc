"""The reader protocol that a folder and a database share, and its implementation over bundles."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from graphdsm.bundle import Bundle
from graphdsm.edges import Edges
from graphdsm.errors import InputError
from graphdsm.manifest import Manifest
from graphdsm.nodes import Nodes

if TYPE_CHECKING:
    from graphdsm.spaces import Space

T = TypeVar("T")


class Store(Protocol):
    """Everything that reads a network reads it through this. ``ids`` are sorted and distinct; None means all."""

    @property
    def manifest(self) -> Manifest: ...

    @property
    def nodes(self) -> Nodes: ...

    def properties(self, ids: np.ndarray | None = None) -> dict[int, dict[str, Any]]:
        """The properties of those of the nodes that still exist, users' own included."""

    def edges(self, layer: str, ids: np.ndarray | None = None, max_rank: int | None = None) -> Edges:
        """The surviving out-edges of the nodes, up to a rank."""

    def tables(self, layer: str, ids: np.ndarray | None = None) -> tuple[np.ndarray, Bundle]:
        """Sorted ids that the layer knows, at least those asked for, and its features with one row for each."""

    def attachment(self, name: str) -> Bundle:
        """One of ``manifest.attachments``."""

    def consistent(self, read: Callable[[], T]) -> T:
        """Run several reads against one build, again if the network was replaced meanwhile."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class BundleStore:
    """A network in memory or mapped from a folder: ``nodes``, ``edges.LAYER``, ``features.LAYER``, ``attachment.X``."""

    manifest: Manifest = field(default_factory=Manifest)
    bundles: Mapping[str, Bundle] = field(default_factory=lambda: {"nodes": Nodes().to_bundle()}, repr=False)

    @cached_property
    def nodes(self) -> Nodes:
        return Nodes.from_bundle(self.bundles["nodes"])

    def properties(self, ids: np.ndarray | None = None) -> dict[int, dict[str, Any]]:
        return {id: self.nodes.properties(id) for id in (range(len(self.nodes)) if ids is None else ids.tolist())}

    def edges(self, layer: str, ids: np.ndarray | None = None, max_rank: int | None = None) -> Edges:
        bundle = self.bundles[f"edges.{layer}"]
        starts = np.asarray(bundle["starts"])
        sources = np.arange(len(starts) - 1, dtype=np.int32) if ids is None else np.asarray(ids, np.int32)
        lengths = starts[sources + 1] - starts[sources]
        columns = [np.asarray(bundle[key]) for key in ("target", "weight", "rank")]
        if ids is None and max_rank is None:
            return Edges(np.repeat(sources, lengths), *columns)
        if max_rank is not None:
            # Ranks rise along a list, so all lists are cut by one bisection.
            low, high = np.zeros_like(lengths), lengths
            while len(unsure := np.flatnonzero(low < high)):
                middle = (low[unsure] + high[unsure]) // 2
                within = columns[2][starts[sources[unsure]] + middle] <= max_rank
                low[unsure[within]], high[unsure[~within]] = middle[within] + 1, middle[~within]
            lengths = low
        places = np.repeat(starts[sources] - (lengths.cumsum() - lengths), lengths)
        places += np.arange(len(places))
        return Edges(np.repeat(sources, lengths), *(column.take(places) for column in columns))

    def tables(self, layer: str, ids: np.ndarray | None = None) -> tuple[np.ndarray, Bundle]:
        tables = dict(self.bundles[f"features.{layer}"])
        return tables.pop("ids"), tables

    def attachment(self, name: str) -> Bundle:
        return self.bundles[f"attachment.{name}"]

    def consistent(self, read: Callable[[], T]) -> T:
        return read()

    def close(self) -> None:
        """Nothing is held open but mappings, which go with their arrays."""


def edges_bundle(edges: Edges, nodes: int) -> Bundle:
    starts = np.searchsorted(edges.source, np.arange(nodes + 1, dtype=np.int32)).astype(np.int64)
    return {"starts": starts, "target": edges.target, "weight": edges.weight, "rank": edges.rank}


def read_space(store: Store, layer: str | None = None, ids: np.ndarray | None = None) -> Space:
    """The space that scores a layer's pairs, over at least the given nodes."""
    from graphdsm.spaces import SPACES

    info = store.manifest.layer(layer)
    if info.space is None:
        scoring = ", ".join(name for name, other in store.manifest.layers.items() if other.space)
        if not scoring:
            raise InputError(
                "This network has edges but no features, as when it was loaded from a networkx graph, "
                "so it cannot score pairs. Load a built network instead."
            )
        raise InputError(
            f"The layer {info.name!r} chooses neighbours but gives no score. Score with one of: {scoring}."
        )
    parts = [read_space(store, part, ids) for part in info.parts]
    return SPACES[info.space].restore(*store.tables(info.name, ids), info.settings, parts)
