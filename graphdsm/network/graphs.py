"""A network's methods that hand it to other tools: networkx, files and pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.manifest import LayerInfo
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import require_words
from graphdsm.store.subgraphs import around

if TYPE_CHECKING:
    import networkx as nx

    from graphdsm.exports.files import Exported
    from graphdsm.exports.page import View


class GraphMethods(BaseNetwork):
    @reads
    def graph(
        self,
        n: int | None = None,
        layers: Names = None,
        words: Names = None,
        radius: int = 1,
        lang: str | None = None,
    ) -> nx.MultiDiGraph:
        """The network as a networkx graph, with one edge a layer, keyed by the layer's name.

        Args:
            n: The size of a neighbourhood. By default all that is stored.
            layers: A layer or several. By default all.
            words: Keep to the nodes around this word or these words. Only their edges are read.
            radius: How many steps from ``words`` to go, along out-edges.
            lang: The words' language. By default the network's own.

        Returns:
            A graph whose edges have ``layer``, ``modality``, ``weight``, ``rank`` and ``distance``.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: There is no such layer, or the graph would not fit in memory.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> graph = net.graph(n=1, layers=["text", "visual"])
            >>> sorted(graph.out_edges("dog", keys=True))
            [('dog', 'cat', 'text'), ('dog', 'wolf', 'visual')]
        """
        from graphdsm.store.graphs import multigraph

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
        """One layer as a simple networkx graph.

        Args:
            layer: The layer. By default the network's default layer.
            n: The size of a neighbourhood. By default all that is stored.
            edges: ``directed``; or undirected, joining two nodes if either lists the other (``union``) or if both do
                (``mutual``), with the larger weight and the better rank.
            words: Keep to the nodes around this word or these words. Only their edges are read.
            radius: How many steps from ``words`` to go, along out-edges.
            lang: The words' language. By default the network's own.

        Returns:
            A ``DiGraph`` or a ``Graph``, whose edges have the same attributes as in ``graph``.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: There is no such layer or kind of edges, or the graph would not fit in memory.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> sorted(net.layer_graph("text", n=1, edges="mutual").edges)
            [('apple', 'tomato'), ('bus', 'car'), ('cat', 'dog')]
        """
        from graphdsm.store.graphs import simple_graph

        info = self.manifest.layer(layer)
        return simple_graph(self.store, info, n, self._around([info], n, words, radius, lang), edges)

    def export(
        self,
        path: Location,
        layers: Names = None,
        n: int | None = None,
        *,
        words: Names = None,
        radius: int = 1,
        lang: str | None = None,
        compare: Sequence[str] | None = None,
        sentences: bool = False,
        force: bool = False,
    ) -> Exported:
        """Write the network, or a part of it, to a file for another tool.

        Args:
            path: Its ending gives the format. A .graphml, .gexf, .tsv or .parquet file gets what ``graph`` would give,
                an .html file the page of ``view``, and a .vec or .bin file one layer's vectors in word2vec's formats.
                An .svg, .pdf or .png file is a figure: of the ``words``, or with none of the network's themes.
            layers: A layer or several. By default all, and for a figure the default layer.
            n: The size of a neighbourhood. By default all that is stored, 8 for a page and 12 for a figure.
            words: Keep to the nodes around this word or these words. Only their edges are read.
            radius: How many steps from ``words`` to go, along out-edges.
            lang: The words' language. By default the network's own.
            compare: Two slices or layers. The figure then shows their n most changed words, or one word in both.
            sentences: Put some of the corpus's sentences into an .html page, as evidence.
            force: Replace an existing file.

        Returns:
            The file's ``path``, and how many ``nodes`` and ``edges`` it has.

        Raises:
            StorageError: The file exists or cannot be written.
            UnknownWordError: A word is not in the network.
            InputError: There is no such format or layer.

        Examples:
            >>> graphdsm.demo.toy().export("toy.gexf", "text", n=2).edges
            16
        """
        from graphdsm.exports.files import export

        return export(
            self,
            path,
            layers,
            n,
            words=words,
            radius=radius,
            lang=lang,
            compare=compare,
            sentences=sentences,
            force=force,
        )

    def view(
        self,
        words: Names = None,
        layers: Names = None,
        n: int | None = None,
        *,
        radius: int = 1,
        lang: str | None = None,
        sentences: bool = False,
        height: int = 640,
    ) -> View:
        """An interactive page of some words' neighbours and pictures, which Jupyter shows in a frame.

        Args:
            words: A word or several. By default a common one.
            layers: A layer or several. By default all.
            n: How many neighbours in each layer. By default 8.
            radius: How many steps from the words to go.
            lang: The words' language. By default the network's own.
            sentences: Put some of the corpus's sentences into the page, and so into the notebook, as evidence.
            height: The frame's height, in pixels.

        Returns:
            The page, with its ``html`` and how many ``nodes`` and ``edges`` it draws.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: There is no such layer, only other layers have the word, or the page would be too large.

        Examples:
            >>> graphdsm.demo.toy().view("dog", "text", n=3).nodes
            4
        """
        from graphdsm.exports.page import view

        return view(self, words, layers, n, radius=radius, lang=lang, sentences=sentences, height=height)

    def _around(
        self, layers: list[LayerInfo], n: int | None, words: Names, radius: int, lang: str | None
    ) -> np.ndarray | None:
        if words is None:
            return None
        ids = require_words(self.store, [words] if isinstance(words, str) else list(words), lang)
        return around(self.store, layers, n, ids, radius)
