"""A network's methods that hand it to other tools: networkx, files and pages."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.manifest import LayerInfo
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import require_words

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
        """The activation layer, with one edge a layer, for neighbourhoods of size n (default: all that is stored).

        With ``words``, only the nodes within ``radius`` steps of them, and the edges among those, are read.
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
        """One layer as a simple graph: ``directed``, or undirected with ``union`` or ``mutual`` edges."""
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
        force: bool = False,
    ) -> Exported:
        """Write what ``graph`` would give for the same arguments to a .graphml, .gexf, .tsv or .parquet file.

        An .html file gets the page of ``view``, and a .vec or .bin file one layer's vectors in word2vec's text or
        binary format. An existing file is replaced only with ``force``.
        """
        from graphdsm.exports.files import export

        return export(self, path, layers, n, words=words, radius=radius, lang=lang, force=force)

    def view(
        self,
        words: Names = None,
        layers: Names = None,
        n: int | None = None,
        *,
        radius: int = 1,
        lang: str | None = None,
        height: int = 640,
    ) -> View:
        """The n (default 8) neighbours of a word or words in each layer, with the words' pictures.

        With no word, a common one is chosen. ``height`` is that of the frame in Jupyter, in pixels.
        """
        from graphdsm.exports.page import view

        return view(self, words, layers, n, radius=radius, lang=lang, height=height)

    def _around(
        self, layers: list[LayerInfo], n: int | None, words: Names, radius: int, lang: str | None
    ) -> np.ndarray | None:
        from graphdsm.store.graphs import around

        if words is None:
            return None
        ids = require_words(self.store, [words] if isinstance(words, str) else list(words), lang)
        return around(self.store, layers, n, ids, radius)
