"""A network's methods about words: their neighbours and similarities, and how those agree with people."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphdsm.core.edges import Neighbor
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import require_words

if TYPE_CHECKING:
    import networkx as nx

    from graphdsm.analysis.zones import ZoneEntry
    from graphdsm.evaluation.ratings import Evaluation, Ratings
    from graphdsm.evaluation.study import Study
    from graphdsm.similarity.pairs import Evidence, Langs


class WordMethods(BaseNetwork):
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
        from graphdsm.similarity.pairs import Comparison

        return Comparison.of(self.store, metric, select, score, n, graph).value(a, b, lang)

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
        """``similarity`` for many pairs at once, with its options; NaN where a pair cannot be scored."""
        from graphdsm.similarity.pairs import Comparison

        return Comparison.of(self.store, metric, select, score, n, graph).values(list(pairs), lang)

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
        """The neighbours behind ``similarity``, with its options."""
        from graphdsm.similarity.pairs import Comparison

        return Comparison.of(self.store, metric, select, score, n, graph).evidence(a, b, lang)

    @reads
    def evaluate(
        self,
        ratings: Ratings,
        langs: Langs = None,
        *,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
    ) -> Evaluation:
        """Correlate ``similarity``, with its options, with a file or rows of (word, word, rating)."""
        from graphdsm.evaluation.ratings import evaluate
        from graphdsm.similarity.pairs import Comparison

        return evaluate(Comparison.of(self.store, metric, select, score, n, graph), ratings, langs)

    def study(
        self,
        ratings: Ratings,
        layers: Sequence[str] | None = None,
        sizes: Sequence[int] | None = None,
        langs: Langs = None,
        control: bool = False,
    ) -> Study:
        """Run the paper's study: direct scores, M_n and R_n for every select and score layer, and the five fusions.

        ``layers`` defaults to all that score any rated pair, and ``sizes`` to 10, 50, 100 and 150 as far as they are
        stored. ``control`` adds the random-picture control.
        """
        from graphdsm.evaluation.study import study

        return study(self, ratings, layers, sizes, langs, control)

    def zones(
        self,
        word: str,
        layers: Sequence[str] | None = None,
        ranks: Sequence[tuple[int, int]] = ((1, 10), (40, 50)),
        lang: str | None = None,
    ) -> list[ZoneEntry]:
        """A word's neighbours within each zone of ranks, in the given layers or in one layer of each modality."""
        from graphdsm.analysis.zones import zones

        return zones(self, word, layers, ranks, lang)
