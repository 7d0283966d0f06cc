"""The reader protocol that a folder and a database share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo, Manifest
from graphdsm.core.nodes import Nodes
from graphdsm.errors import InputError

if TYPE_CHECKING:
    from graphdsm.spaces import Space

T = TypeVar("T")


class Store(Protocol):
    """Everything that reads a network reads it through this. ``ids`` are sorted and distinct; None means all."""

    @property
    def manifest(self) -> Manifest: ...

    @property
    def nodes(self) -> Nodes: ...

    def existing(self) -> np.ndarray:
        """The ids of the nodes that users have not deleted."""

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


def layers_with_edges(store: Store, ids: np.ndarray, among: Iterable[LayerInfo] | None = None) -> list[LayerInfo]:
    """The layers in which any of the nodes has a neighbour."""
    layers = store.manifest.layers.values() if among is None else among
    return [layer for layer in layers if len(store.edges(layer.name, np.unique(ids), 1))]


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
