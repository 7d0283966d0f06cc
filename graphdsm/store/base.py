"""A network as its nodes and layers: what every feature reads and changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.bundle import Bundle
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo, Manifest
from graphdsm.core.nodes import Node, Nodes
from graphdsm.core.recipe import Recipe
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.store import changes, folder
from graphdsm.store.bundles import BundleStore, open_folder
from graphdsm.store.lookup import find_words, node_keys
from graphdsm.store.protocol import Store, read_space
from graphdsm.store.saving import check_is_folder, creating

if TYPE_CHECKING:
    from graphdsm.spaces import Space

P = ParamSpec("P")
T = TypeVar("T")
N = TypeVar("N", bound="BaseNetwork")
Names = str | Sequence[str] | None
"""One word or layer, several, or None for the default."""


def reads(method: Callable[Concatenate[N, P], T]) -> Callable[Concatenate[N, P], T]:
    """Make a function of a network see one build throughout, even while a database is being replaced."""

    @wraps(method)
    def consistent(net: N, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return net.store.consistent(lambda: method(net, *args, **kwargs))

    return consistent


class BaseNetwork:
    """Nodes and named layers in a store. ``graphdsm.Network`` adds the questions that users ask of them."""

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

    @reads
    def __contains__(self, word: object) -> bool:
        """Whether a query would find the word, as it is or as a form of a lemma."""
        return isinstance(word, str) and bool(find_words(self.store, [word])[0] >= 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the connection to a database, or of a folder's files and what was read from them.

        Examples:
            >>> graphdsm.demo.toy().save("toy.dsm")
            >>> net = graphdsm.open("toy.dsm")
            >>> net.close()
        """
        self.store.close()

    def layer_infos(self, layers: Names = None) -> list[LayerInfo]:
        """Describe some layers.

        Args:
            layers: A layer or several. By default all.

        Returns:
            For each layer, once: its ``name``, ``modality``, ``depth``, number of ``edges`` and ``settings``.

        Raises:
            InputError: There is no such layer.

        Examples:
            >>> [(layer.name, layer.modality) for layer in graphdsm.demo.toy().layer_infos()]
            [('text', 'text'), ('visual', 'visual'), ('fused', 'crossmodal')]
        """
        names = self.layers if layers is None else [layers] if isinstance(layers, str) else layers
        return list({info.name: info for info in map(self.manifest.layer, names)}.values())

    def space(self, layer: str | None = None, ids: np.ndarray | None = None) -> Space:
        """What scores a layer's pairs, by node id.

        Args:
            layer: The layer. By default the network's default layer.
            ids: Sorted ids of the only nodes that you will score, which may spare reading the others. By default all.

        Returns:
            A ``Space`` that knows at least those of the nodes that the layer does.

        Raises:
            InputError: There is no such layer, or it gives no scores.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> ids = net.nodes.find_words(["dog", "cat"], "en")
            >>> round(net.space("text").scores(ids[:1], ids[None, 1:]).item(), 2)
            0.96
        """
        return read_space(self.store, layer, ids)

    @reads
    def vectors(self, layer: str | None = None) -> tuple[list[str], Any]:
        """A layer's vectors, as scikit-learn takes them.

        Args:
            layer: The layer. By default the network's default layer.

        Returns:
            The nodes that the layer knows, and a copy of their rows: dense of unit length, or sparse for ``context``.

        Raises:
            InputError: There is no such layer, or it has no vectors.

        Examples:
            >>> words, vectors = graphdsm.demo.toy().vectors("text")
            >>> words[:2], vectors.shape
            (['apple', 'bus'], (8, 4))
        """
        info = self.manifest.layer(layer)
        having = [name for name, other in self.manifest.layers.items() if other.space in ("cosine", "sparse-cosine")]
        if info.name not in having:
            raise InputError(f"The layer {info.name!r} has no vectors. These have: {', '.join(having) or 'none'}.")
        ids, tables = self.store.tables(info.name)
        keys, vectors = node_keys(self.nodes, [info]), tables["vectors"]
        return [keys[id] for id in ids], vectors.copy() if hasattr(vectors, "nnz") else np.array(vectors)

    def add_nodes(self, nodes: Mapping[Node, Mapping[str, Any]], removing: Iterable[Node] = ()) -> None:
        """Add nodes. Ids change, so look them up afterwards with ``nodes.find``.

        Args:
            nodes: Each node's properties. A node that is there already keeps those that it has.
            removing: Nodes to take out.

        Raises:
            InputError: A layer still uses a node that would be removed.

        Examples:
            >>> from graphdsm.core.nodes import Node
            >>> net = graphdsm.demo.toy()
            >>> net.add_nodes({Node("word", "fox", "en"): {"frequency": 3}})
            >>> len(net.nodes)
            9
        """
        self.store = changes.with_nodes(self._own(), nodes, removing)

    def add_layer(
        self,
        name: str,
        modality: str,
        depth: int,
        edges: Edges,
        space: Space | None = None,
        parts: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Add a layer from node ids. A network's first layer is its default.

        Args:
            name: The layer's name.
            modality: What it is made from, such as ``text`` or ``visual``.
            depth: The most neighbours that a node has in it.
            edges: Its edges.
            space: What scores its pairs, if anything does.
            parts: The layers that it fuses.
            settings: Plain data to record with it.

        Raises:
            InputError: The name is taken or not valid, or an id is not a node's.

        Examples:
            >>> from graphdsm.core.edges import Edges
            >>> net = graphdsm.demo.toy()
            >>> horse, apple = net.nodes.find_words(["horse", "apple"], "en")
            >>> net.add_layer("eats", "association", 1, Edges.of([horse], [apple], weight=[1.0], rank=[1]))
            >>> net.neighbors("horse", "eats", n=1)[0].word
            'apple'
        """
        self.store = changes.with_layer(self._own(), name, modality, depth, edges, space, parts, settings)

    def remove_layer(self, name: str) -> None:
        """Remove a layer, if there is one of that name.

        Args:
            name: The layer.

        Raises:
            InputError: Another layer takes its scores from it.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> net.remove_layer("fused")
            >>> net.layers
            ['text', 'visual']
        """
        self.store = changes.without_layer(self._own(), name)

    def attach(self, name: str, bundle: Bundle) -> None:
        """Keep data with the network, in place of any of that name.

        Args:
            name: What ``store.attachment`` will find it by.
            bundle: Named numeric arrays, sparse matrices, bytes or plain JSON data.

        Raises:
            TypeError: A value is of another kind.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> net.attach("notes", {"checked": ["dog", "cat"]})
            >>> net.store.attachment("notes")["checked"]
            ['dog', 'cat']
        """
        self.store = changes.with_attachment(self._own(), name, bundle)

    def revise(
        self,
        *,
        default_layer: str | None = None,
        lang: str | None = None,
        layers: Mapping[str, LayerInfo] | None = None,
        spelling: Spelling | None = None,
        lemmas: bool | None = None,
        report: Mapping[str, Any] | None = None,
        recipe: Recipe | None = None,
        identity: str | None = None,
        sentences: str | None = None,
    ) -> None:
        """Set fields of the manifest. Those that you leave out stay as they are.

        Args:
            default_layer: The layer that answers when none is named.
            lang: The language that words are read in when none is named.
            layers: The same layers, in a new order.
            spelling: How the network spells its words.
            lemmas: Whether a word stands for its inflected forms.
            report: What the build read, kept and skipped, as plain data.
            recipe: The record of how the network was made.
            identity: The id of its first build.
            sentences: The digest of the sentences file beside its folder; empty for none.

        Raises:
            InputError: There is no such layer.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> net.revise(default_layer="visual")
            >>> net.neighbors("dog", n=1)[0].word
            'wolf'
        """
        fields: dict[str, Any] = {
            "default_layer": default_layer and self.manifest.layer(default_layer).name,
            "lang": lang,
            "layers": layers,
            "spelling": spelling,
            "lemmas": lemmas,
            "report": report,
            "recipe": recipe,
            "identity": identity,
            "sentences": sentences,
        }
        given = {name: value for name, value in fields.items() if value is not None}
        self.store = changes.revised(self._own(), {}, **given)

    def save(self, path: Location, force: bool = False) -> None:
        """Write the network to a folder, whole or not at all, and its corpus's sentences to PATH.sentences.

        Args:
            path: The folder.
            force: Replace a network that is there. A folder that holds anything else is never replaced.

        Raises:
            StorageError: The folder is taken, cannot be written, or is locked by another process.
            InputError: The path is a URI.

        Examples:
            >>> graphdsm.demo.toy().save("toy.dsm")
            >>> len(graphdsm.open("toy.dsm").nodes)
            8
        """
        with creating(path, force) as save:
            save(self.store)

    def _own(self) -> BundleStore:
        return changes.in_memory(self.store)


@contextmanager
def editing_folder(net: N, path: Location, create: bool = False) -> Iterator[N]:
    """Lock a folder, read it into an empty network, and save that when the block ends well."""
    if not create:
        check_is_folder(path)
        open_folder(path)
    with creating(path, force=True) as save:
        if (Path(path).expanduser() / folder.MANIFEST).exists():
            net.store = open_folder(path)
        yield net
        save(net.store)
