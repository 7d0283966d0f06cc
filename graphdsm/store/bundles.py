"""The store protocol over bundles, in memory or in a folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import Manifest
from graphdsm.core.nodes import Nodes
from graphdsm.errors import StorageError
from graphdsm.store.data_files import StoredBundle, positions
from graphdsm.store.folder import read_folder
from graphdsm.store.sentences import SentenceFile

T = TypeVar("T")
_COLUMNS = ("target", "weight", "rank")


@dataclass(frozen=True)
class BundleStore:
    """A network in memory or in a folder: ``nodes``, ``edges.LAYER``, ``features.LAYER``, ``attachment.X``."""

    manifest: Manifest = field(default_factory=Manifest)
    bundles: Mapping[str, Bundle] = field(default_factory=lambda: {"nodes": Nodes().to_bundle()}, repr=False)
    sentences: SentenceFile | None = field(default=None, repr=False, compare=False)
    """Where to look for the corpus's sentences, which are no part of a folder or a database."""
    folder: Path | None = field(default=None, init=False, compare=False)
    """Where it was read from. A changed store is a new one, which has none."""

    @cached_property
    def nodes(self) -> Nodes:
        return Nodes.from_bundle(self.bundles["nodes"])

    def existing(self) -> np.ndarray:
        return np.arange(len(self.nodes))

    def properties(self, ids: np.ndarray | None = None) -> dict[int, dict[str, Any]]:
        return {id: self.nodes.properties(id) for id in (range(len(self.nodes)) if ids is None else ids.tolist())}

    def edges(self, layer: str, ids: np.ndarray | None = None, max_rank: int | None = None) -> Edges:
        bundle = self.bundles[f"edges.{layer}"]
        starts = np.asarray(bundle["starts"])
        sources = np.arange(len(starts) - 1, dtype=np.int32) if ids is None else np.asarray(ids, np.int32)
        firsts, ends = starts[sources], starts[sources + 1]
        lengths = ends - firsts
        if isinstance(bundle, StoredBundle) and bundle.reads_singly("target", len(sources)):
            edges = Edges(np.repeat(sources, lengths), *(bundle.ranges(key, firsts, ends) for key in _COLUMNS))
            return edges if max_rank is None else edges[edges.rank <= max_rank]
        columns = [np.asarray(bundle[key]) for key in _COLUMNS]
        if ids is None and max_rank is None:
            return Edges(np.repeat(sources, lengths), *columns)
        if max_rank is not None:
            lengths = _lengths_within(columns[2], firsts, lengths, max_rank)
        places = positions(firsts, lengths)
        return Edges(np.repeat(sources, lengths), *(column.take(places) for column in columns))

    def tables(self, layer: str, ids: np.ndarray | None = None) -> tuple[np.ndarray, Bundle]:
        bundle = self.bundles[f"features.{layer}"]
        known, keys = bundle["ids"], [key for key in bundle if key != "ids"]
        if ids is None or not isinstance(bundle, StoredBundle):
            return known, {key: bundle[key] for key in keys}
        if not any(bundle.reads_singly(key, len(ids)) for key in keys):
            return known, {key: bundle.table(key) for key in keys}
        rows = np.flatnonzero(np.isin(known, ids))
        return known[rows], {key: bundle.ranges(key, rows, rows + 1) for key in keys}

    def attachment(self, name: str) -> Bundle:
        return self.bundles[f"attachment.{name}"]

    def consistent(self, read: Callable[[], T]) -> T:
        return read()

    def close(self) -> None:
        for bundle in self.bundles.values():
            if isinstance(bundle, StoredBundle):
                bundle.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the folder's location, if that holds this very network, and else whole."""
        with suppress(StorageError):
            if self.folder and open_folder(self.folder).manifest.build == self.manifest.build:
                return _reopen, (str(self.folder), self.manifest.build)
        return BundleStore, (self.manifest, self.bundles, self.sentences)


def _lengths_within(ranks: np.ndarray, firsts: np.ndarray, lengths: np.ndarray, max_rank: int) -> np.ndarray:
    """How many edges of each list have at most that rank. Ranks rise along a list, so one bisection cuts them all."""
    low, high = np.zeros_like(lengths), lengths.copy()
    while len(unsure := np.flatnonzero(low < high)):
        middle = (low[unsure] + high[unsure]) // 2
        within = ranks[firsts[unsure] + middle] <= max_rank
        low[unsure[within]] = middle[within] + 1
        high[unsure[~within]] = middle[~within]
    return low


def edges_bundle(edges: Edges, nodes: int) -> Bundle:
    starts = np.searchsorted(edges.source, np.arange(nodes + 1, dtype=np.int32)).astype(np.int64)
    return {"starts": starts, "target": edges.target, "weight": edges.weight, "rank": edges.rank}


def open_folder(path: str | os.PathLike[str]) -> BundleStore:
    header, bundles = read_folder(path)
    manifest, holder = Manifest.from_json(header), Path(path).expanduser().resolve().parent
    store = BundleStore(
        replace(manifest, recipe=replace(manifest.recipe, base=holder)), bundles, SentenceFile.beside(path)
    )
    object.__setattr__(store, "folder", Path(path).expanduser().resolve())
    return store


def _reopen(folder: str, build: str) -> BundleStore:
    store = open_folder(folder)
    if store.manifest.build != build:
        raise StorageError(f"The network in {folder} has changed since it was pickled. Open it with graphdsm.open.")
    return store
