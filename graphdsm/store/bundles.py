"""The store protocol over bundles, in memory or mapped from a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import Manifest
from graphdsm.core.nodes import Nodes
from graphdsm.store.folder import read_folder

T = TypeVar("T")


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


def open_folder(path: str | os.PathLike[str]) -> BundleStore:
    header, bundles = read_folder(path)
    return BundleStore(Manifest.from_json(header), bundles)
