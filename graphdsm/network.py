"""The facade: one object for a network in memory, in a folder or in Neo4j."""

from __future__ import annotations

import importlib
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np

from graphdsm import changes, storage
from graphdsm.bundle import Bundle
from graphdsm.edges import Edges
from graphdsm.errors import InputError
from graphdsm.lookup import node_keys, require_words
from graphdsm.manifest import LayerInfo, Manifest
from graphdsm.nodes import Node, Nodes
from graphdsm.store import BundleStore, Store, read_space

if TYPE_CHECKING:
    import networkx as nx

    from graphdsm.comparison import Evidence, Langs
    from graphdsm.evaluation import Evaluation, Ratings
    from graphdsm.spaces import Space

P = ParamSpec("P")
T = TypeVar("T")
Location = str | os.PathLike[str]
Names = str | Sequence[str] | None
"""One word or layer, several, or None for the default."""


class Neighbor(NamedTuple):
    word: str
    weight: float
    rank: int


def reads(method: Callable[Concatenate[Network, P], T]) -> Callable[Concatenate[Network, P], T]:
    """Make a function of a network see one build throughout, even while a database is being replaced."""

    @wraps(method)
    def consistent(net: Network, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return net.store.consistent(lambda: method(net, *args, **kwargs))

    return consistent


class _From:
    """A method that is the function of the same name in another module, imported on first use."""

    def __init__(self, module: str) -> None:
        self.module = module

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, net: Network | None, owner: type) -> Callable[..., Any]:
        function = getattr(importlib.import_module(self.module), self.name)
        return function if net is None else MethodType(function, net)


class Network:
    """Nodes and named layers. Get one from ``graphdsm.build`` or ``graphdsm.open``."""

    def __init__(self, store: Store | None = None) -> None:
        self.store: Store = store or BundleStore()

    @property
    def manifest(self) -> Manifest:
        return self.store.manifest

    @property
    def nodes(self) -> Nodes:
        return self.store.nodes

    @property
    def layers(self) -> list[str]:
        return list(self.manifest.layers)

    def __repr__(self) -> str:
        return f"<Network of {len(self.nodes):,} nodes; layers: {', '.join(self.layers)}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the connection to a database."""
        self.store.close()

    @reads
    def info(self) -> dict[str, Any]:
        """The manifest as plain data, with the number of nodes of each kind and the languages."""
        return {"nodes": dict(Counter(self.nodes.kinds)), "languages": self.nodes.languages, **self.manifest.to_json()}

    @reads
    def neighbors(self, word: str, layer: str | None = None, n: int = 10, lang: str | None = None) -> list[Neighbor]:
        """The word's n best neighbours, or as many as are stored."""
        info = self.manifest.layer(layer)
        ids = require_words(self.store, [word], lang)
        edges = self.store.edges(info.name, ids, info.max_rank(n))
        if n > info.depth and edges.rank.max(initial=0) == info.max_rank(None):
            warnings.warn(f"The layer {info.name!r} stores only {info.depth} neighbours a word.", stacklevel=5)
        if not len(edges):
            others = ", ".join(name for name in self.layers if len(self.store.edges(name, ids, 1)))
            cure = f" It has some in: {others}." if others else ""
            warnings.warn(f"{word!r} has no neighbours in the layer {info.name!r}.{cure}", stacklevel=5)
        rows = zip(edges.target.tolist(), edges.weight.tolist(), edges.rank.tolist())
        return [Neighbor(self.nodes.names[target], weight, rank) for target, weight, rank in rows]

    @reads
    def similarity(
        self,
        a: str,
        b: str,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
        lang: Langs = None,
    ) -> float:
        """How alike two words are.

        ``metric`` is direct, max, correlation or sum. Scores come from the layer ``score`` (default: the default
        layer) and neighbourhoods of size ``n`` (default 100) from ``select`` (default: ``score``), as they stand in
        ``graph`` if one is given.
        """
        from graphdsm.comparison import Comparison

        return Comparison.of(self.store, metric, select, score, n, graph).value(a, b, lang)

    @reads
    def similarities(self, pairs: Sequence[Sequence[str]], lang: Langs = None, **options: Any) -> np.ndarray:
        """``similarity`` for many pairs at once, with its options; NaN where a pair cannot be scored."""
        from graphdsm.comparison import Comparison

        return Comparison.of(self.store, **options).values(list(pairs), lang)

    @reads
    def explain(self, a: str, b: str, lang: Langs = None, **options: Any) -> list[Evidence]:
        """The neighbours behind ``similarity``, with its options."""
        from graphdsm.comparison import Comparison

        return Comparison.of(self.store, **options).evidence(a, b, lang)

    @reads
    def evaluate(self, ratings: Ratings, langs: Langs = None, **options: Any) -> Evaluation:
        """Correlate ``similarity``, with its options, with a file or rows of (word, word, rating)."""
        from graphdsm.comparison import Comparison
        from graphdsm.evaluation import evaluate

        return evaluate(Comparison.of(self.store, **options), ratings, langs)

    @reads
    def vectors(self, layer: str | None = None) -> tuple[list[str], Any]:
        """The nodes that a layer knows and their vectors: dense of unit length, or sparse for ``context``."""
        info = self.manifest.layer(layer)
        having = [name for name, other in self.manifest.layers.items() if other.space in ("cosine", "sparse-cosine")]
        if info.name not in having:
            raise InputError(f"The layer {info.name!r} has no vectors. These have: {', '.join(having) or 'none'}.")
        ids, tables = self.store.tables(info.name)
        keys, vectors = node_keys(self.nodes, [info]), tables["vectors"]
        return [keys[id] for id in ids], vectors.copy() if hasattr(vectors, "nnz") else np.array(vectors)

    @reads
    def graph(
        self,
        n: int | None = None,
        layers: Names = None,
        words: Names = None,
        radius: int = 1,
        lang: str | None = None,
    ) -> nx.MultiDiGraph:
        """The activation layer, with one edge a layer, for neighbourhoods of size n (default: all that is stored).

        With ``words``, only the nodes within ``radius`` steps of them, and the edges among those, are read.
        """
        from graphdsm.graph import multigraph

        chosen = self.layer_infos(layers)
        return multigraph(self.store, chosen, n, self._around(chosen, n, words, radius, lang))

    @reads
    def layer_graph(
        self,
        layer: str | None = None,
        n: int | None = None,
        edges: str = "directed",
        words: Names = None,
        radius: int = 1,
        lang: str | None = None,
    ) -> nx.Graph:
        """One layer as a simple graph: ``directed``, or undirected with ``union`` or ``mutual`` edges."""
        from graphdsm.graph import simple_graph

        info = self.manifest.layer(layer)
        return simple_graph(self.store, info, n, self._around([info], n, words, radius, lang), edges)

    def layer_infos(self, layers: Names = None) -> list[LayerInfo]:
        """The named layers, each once; all of them for None."""
        names = self.layers if layers is None else [layers] if isinstance(layers, str) else layers
        return list({info.name: info for info in map(self.manifest.layer, names)}.values())

    def _around(
        self, layers: list[LayerInfo], n: int | None, words: Names, radius: int, lang: str | None
    ) -> np.ndarray | None:
        from graphdsm.graph import around

        if words is None:
            return None
        ids = require_words(self.store, [words] if isinstance(words, str) else list(words), lang)
        return around(self.store, layers, n, ids, radius)

    def space(self, layer: str | None = None, ids: np.ndarray | None = None) -> Space:
        """What scores a layer's pairs, over at least the given node ids."""
        return read_space(self.store, layer, ids)

    def add_nodes(self, nodes: Mapping[Node, Mapping[str, Any]], removing: Iterable[Node] = ()) -> None:
        """Add nodes with their properties. Ids change, so look them up afterwards with ``nodes.find``."""
        self.store = changes.with_nodes(self._own(), nodes, removing)

    def add_layer(
        self, name: str, modality: str, depth: int, edges: Edges, space: Space | None = None, **details: Any
    ) -> None:
        """Add a layer's edges and, if it scores pairs, its space. A network's first layer is its default."""
        self.store = changes.with_layer(self._own(), name, modality, depth, edges, space, **details)

    def remove_layer(self, name: str) -> None:
        """Remove a layer, if there is one of that name."""
        self.store = changes.without_layer(self._own(), name)

    def attach(self, name: str, bundle: Bundle) -> None:
        """Keep a bundle with the network, in place of any of that name."""
        self.store = changes.with_attachment(self._own(), name, bundle)

    def revise(self, **fields: Any) -> None:
        """Set fields of the manifest, such as ``default_layer``, ``lang`` or ``report``."""
        self.store = changes.revised(self._own(), {}, **fields)

    def save(self, path: Location, force: bool = False) -> None:
        """Write the network to a folder. An existing network is replaced only with ``force``."""
        with storage.writing(_folder(path), force=force) as save:
            self._save(save)

    def _save(self, save: storage.Save) -> None:
        store = self._own()
        save(store.manifest.to_json(), store.bundles)

    def _own(self) -> BundleStore:
        return self.store.consistent(lambda: changes.in_memory(self.store))

    fuse = _From("graphdsm.fusing")
    study = _From("graphdsm.study")
    zones = _From("graphdsm.study")
    stats = _From("graphdsm.analysis")
    communities = _From("graphdsm.analysis")
    centrality = _From("graphdsm.analysis")
    senses = _From("graphdsm.analysis")
    activate = _From("graphdsm.analysis")
    path = _From("graphdsm.analysis")
    export = _From("graphdsm.exports")
    view = _From("graphdsm.exports")
    search = _From("graphdsm.retrieval")
    search_many = _From("graphdsm.retrieval")
    translate = _From("graphdsm.retrieval")


def is_uri(location: Location) -> bool:
    return isinstance(location, str) and re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", location) is not None


def open(location: Location, **connection: Any) -> Network:
    """Open a network's folder, memory-mapped, or the network in the Neo4j at a URI."""
    if is_uri(location):
        from graphdsm.database import open_database

        return Network(open_database(str(location), **connection))
    header, bundles = storage.read_folder(location)
    return Network(BundleStore(Manifest.from_json(header), bundles))


@contextmanager
def editing(path: Location, create: bool = False) -> Iterator[Network]:
    """Lock a network's folder, and save the network when the block ends well. ``create`` allows a new, empty one."""
    if not create:
        open(_folder(path))
    with storage.writing(_folder(path), force=True) as save:
        net = open(path) if (Path(path).expanduser() / storage.MANIFEST).exists() else Network()
        yield net
        net._save(save)


@contextmanager
def creating(path: Location, force: bool = False) -> Iterator[Callable[[Network], None]]:
    """Claim a folder before long work, and yield the function that saves a network there."""
    with storage.writing(_folder(path), force=force) as save:
        yield lambda net: net._save(save)


def _folder(path: Location) -> Location:
    if is_uri(path):
        raise InputError(
            "This changes a network's folder, not a database. Give the folder, then run `graphdsm db load`."
        )
    return path
