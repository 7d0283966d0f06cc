"""A network's methods about words: their neighbours and similarities."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from graphdsm.core.edges import Neighbor
from graphdsm.core.rows import rows_of
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import require_words
from graphdsm.store.protocol import layers_with_edges

if TYPE_CHECKING:
    import networkx as nx

    from graphdsm.analysis.neighbor_lists import NeighborOf
    from graphdsm.analysis.zones import ZoneEntry
    from graphdsm.building.request import Words
    from graphdsm.similarity.pairs import Evidence, Langs


class WordMethods(BaseNetwork):
    @overload
    def neighbors(  # type: ignore[overload-overlap]  # One word is an iterable of strings too.
        self, word: str, layer: str | None = None, n: int = 10, lang: str | None = None
    ) -> list[Neighbor]: ...

    @overload
    def neighbors(
        self,
        word: str | Iterable[str],
        layer: str | None = None,
        n: int = 10,
        lang: str | None = None,
        *,
        among: Words | None = None,
        resamples: int | None = None,
    ) -> list[NeighborOf]: ...

    def neighbors(
        self,
        word: str | Iterable[str],
        layer: str | None = None,
        n: int = 10,
        lang: str | None = None,
        *,
        among: Words | None = None,
        resamples: int | None = None,
    ) -> list[Neighbor] | list[NeighborOf]:
        """A word's nearest neighbours.

        Args:
            word: A word, or a node's key such as ``image:a.jpg``; or many words.
            layer: The layer. By default the network's default layer.
            n: How many. If fewer are stored, you get those and a warning.
            lang: The word's language. By default the network's own.
            among: A file or list of the only words to rank, however deep they lie.
            resamples: Draw the corpus's documents again so many times, such as 100, and give each neighbour's
                ``stability``: the share of them in which it stays in the list.

        Returns:
            Each neighbour's ``word``, ``weight`` and ``rank``, best first, with its ``frequency`` as an attribute.
            With many words, ``among`` or ``resamples``: rows of ``of``, those four, and ``stability``.

        Raises:
            UnknownWordError: The word is not in the network.
            InputError: There is no such layer or language, or n is below 1.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> [neighbor.word for neighbor in net.neighbors("dog", "text", n=2)]
            ['cat', 'horse']
            >>> [neighbor.word for neighbor in net.neighbors("dog", "visual", n=2)]
            ['wolf', 'cat']
        """
        if isinstance(word, str) and among is None and resamples is None:
            return self._neighbors(word, layer, n, lang)
        from graphdsm.analysis.neighbor_lists import neighbor_lists

        words = [word] if isinstance(word, str) or not isinstance(word, Iterable) else list(word)
        return neighbor_lists(self, words, layer, n, lang, among, resamples)

    @reads
    def _neighbors(self, word: str, layer: str | None, n: int, lang: str | None) -> list[Neighbor]:
        info = self.manifest.layer(layer)
        ids = require_words(self.store, [word], lang)
        edges = self.store.edges(info.name, ids, info.max_rank(n))
        if n > info.depth and edges.rank.max(initial=0) == info.max_rank(None) and not info.has_given_edges:
            warnings.warn(f"The layer {info.name!r} stores only {info.depth} neighbours a word.", stacklevel=6)
        if not len(edges):
            others = ", ".join(other.name for other in layers_with_edges(self.store, ids))
            cure = f" It has some in: {others}." if others else ""
            warnings.warn(f"{word!r} has no neighbours in the layer {info.name!r}.{cure}", stacklevel=6)
        return edges.as_neighbors(self.nodes)

    @overload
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
    ) -> float: ...

    @overload
    def similarity(
        self,
        *,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
        lang: Langs = None,
        pairs: Any = None,
        matrix: Words | None = None,
    ) -> list[dict[str, Any]]: ...

    def similarity(
        self,
        a: str | None = None,
        b: str | None = None,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
        lang: Langs = None,
        *,
        pairs: Any = None,
        matrix: Words | None = None,
    ) -> float | list[dict[str, Any]]:
        """How alike two words are: by their own score, or by their neighbourhoods.

        Args:
            a: A word.
            b: Another word.
            metric: With S as the score, ``direct`` is S(a, b). The others set each word against the other's
                neighbours: ``max`` takes the best such score, ``sum`` the root of their summed squares, and
                ``correlation`` asks whether those neighbours score alike with a and with b. ``walk`` compares where
                damped random walks from the two words lead.
            select: The layer that gives the neighbourhoods. By default ``score``.
            score: The layer that gives the scores. By default the network's default layer.
            n: The size of a neighbourhood. By default 100, or all that is stored. ``walk`` follows 20 neighbours of
                each word, or all of the ``edges`` that you gave.
            graph: A graph from ``graph`` or ``layer_graph``, whose neighbourhoods count as you have edited them.
            lang: The words' language, or one for each. By default the network's own.
            pairs: In place of a and b, a table with two columns of words: a file, a frame or rows.
            matrix: In place of a and b, a file or list of words.

        Returns:
            A number that is higher for words that are more alike. For ``pairs``, the table's rows with ``similarity``
            and the ``unknown`` words added; for ``matrix``, a row for each ``word``. There, None stands for no score.

        Raises:
            UnknownWordError: The network or one of the layers does not know a word.
            InputError: There is no such metric, layer or language, or n is more than is stored.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> round(net.similarity("dog", "cat", score="text"), 2)
            0.96
            >>> round(net.similarity("dog", "wolf", "correlation", select="visual", score="text"), 2)
            0.99
        """
        from graphdsm.similarity.pairs import Comparison

        if (a is None) != (b is None) or sum(given is not None for given in (a, pairs, matrix)) != 1:
            raise InputError("Give two words, or --pairs, or --matrix.")

        def compare() -> float | list[dict[str, Any]]:
            comparison = Comparison.of(self.store, metric, select, score, n, graph)
            if a is not None and b is not None:
                return comparison.value(a, b, lang)
            from graphdsm.similarity.stimuli import score_matrix, scored_pairs

            return score_matrix(comparison, matrix, lang) if pairs is None else scored_pairs(comparison, pairs, lang)

        return self.store.consistent(compare)

    @reads
    def similarities(
        self,
        pairs: Sequence[Sequence[str]],
        lang: Langs = None,
        *,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
    ) -> np.ndarray:
        """``similarity`` for many pairs at once.

        Args:
            pairs: Rows whose first two values are words.
            lang: The words' language, or one for each column. By default the network's own.
            metric: As in ``similarity``.
            select: The layer that gives the neighbourhoods. By default ``score``.
            score: The layer that gives the scores. By default the network's default layer.
            n: The size of a neighbourhood. By default 100, or all that is stored.
            graph: A graph from ``graph`` or ``layer_graph``, whose neighbourhoods count as you have edited them.

        Returns:
            A number for each pair, and NaN where it cannot be scored, as with an unknown word.

        Raises:
            InputError: There is no such metric, layer or language, or n is more than is stored.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> net.similarities([("dog", "cat"), ("dog", "unicorn")], score="text").round(2).tolist()
            [0.96, nan]
        """
        from graphdsm.similarity.pairs import Comparison

        return Comparison.of(self.store, metric, select, score, n, graph).values(rows_of(pairs), lang)

    @reads
    def explain(
        self,
        a: str,
        b: str,
        lang: Langs = None,
        *,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
    ) -> list[Evidence]:
        """The neighbours behind ``similarity``.

        Args:
            a: A word.
            b: Another word.
            lang: The words' language, or one for each. By default the network's own.
            metric: As in ``similarity``.
            select: The layer that gives the neighbourhoods. By default ``score``.
            score: The layer that gives the scores. By default the network's default layer.
            n: The size of a neighbourhood. By default 100, or all that is stored.
            graph: A graph from ``graph`` or ``layer_graph``, whose neighbourhoods count as you have edited them.

        Returns:
            The neighbours of a, then of b: each ``word``, what it is a neighbour ``of``, its ``rank`` there, and its
            scores with the two words as ``score_a`` and ``score_b``.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: There is no such metric, layer or language, or n is more than is stored.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> [(row.of, row.word) for row in net.explain("dog", "car", score="text", n=1)]
            [('dog', 'cat'), ('car', 'bus')]
        """
        from graphdsm.similarity.pairs import Comparison

        return Comparison.of(self.store, metric, select, score, n, graph).evidence(a, b, lang)

    def zones(
        self,
        word: str,
        layers: Sequence[str] | None = None,
        ranks: Sequence[tuple[int, int]] = ((1, 10), (40, 50)),
        lang: str | None = None,
    ) -> list[ZoneEntry]:
        """A word's neighbours in several layers, by zone of ranks.

        Args:
            word: The word.
            layers: The layers. By default one of each modality.
            ranks: Each zone's first and last rank, counted from 1.
            lang: The word's language. By default the network's own.

        Returns:
            Each neighbour's ``zone``, ``layer``, ``rank`` and ``word``, and whether it is ``shared`` by another layer.

        Raises:
            UnknownWordError: The word is not in the network.
            InputError: There is no such layer, or a zone is not two ranks in order.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> [(entry.layer, entry.word) for entry in net.zones("dog", ranks=[(1, 2)]) if not entry.shared]
            [('text', 'horse'), ('visual', 'wolf')]
        """
        from graphdsm.analysis.zones import zones

        return zones(self, word, layers, ranks, lang)
