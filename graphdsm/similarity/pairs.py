"""Compare words: choose the layers, read the neighbourhoods and features, and apply a metric."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError, UnknownWordError
from graphdsm.similarity.metrics import METRICS, Side, direct, neighbourhood_similarity, usual_size, walk_similarity
from graphdsm.spaces import Space
from graphdsm.store.lookup import find_words, require_words
from graphdsm.store.protocol import Store, read_space

if TYPE_CHECKING:
    import networkx as nx

Langs = str | Sequence[str] | None
"""One language for both words of a pair, or one for each."""


class Evidence(NamedTuple):
    """One neighbour behind a similarity: whose it is, its rank there, and its score with each of the two words."""

    of: str
    word: str
    rank: int
    score_a: float | None
    score_b: float | None


@dataclass(frozen=True)
class Comparison:
    store: Store
    metric: str
    select: LayerInfo
    score: LayerInfo
    n: int
    graph: nx.Graph | None

    @classmethod
    def of(
        cls,
        store: Store,
        metric: str = "direct",
        select: str | None = None,
        score: str | None = None,
        n: int | None = None,
        graph: nx.Graph | None = None,
    ) -> Comparison:
        """Check the options and fill in their defaults."""
        if metric not in (metrics := ("direct", *METRICS, "walk")):
            raise InputError(f"There is no metric {metric!r}. Choose from: {', '.join(metrics)}.")
        scoring = store.manifest.layer(score)
        selecting = scoring if select is None else store.manifest.layer(select)
        if n is None:
            n = usual_size(metric, selecting)
            n = n if graph is None else min(n, graph.graph.get("n", n))
        if selecting.max_rank(n) > selecting.max_rank(None) and metric != "direct" and not selecting.has_given_edges:
            raise InputError(
                f"The layer {selecting.name!r} stores {selecting.depth} neighbours a word, fewer than n={n}. "
                f"Lower n, or make the layer again with -n {n}."
            )
        return cls(store, metric, selecting, scoring, n, graph)

    def values(self, pairs: Sequence[Sequence[str]], lang: Langs = None) -> np.ndarray:
        """The similarity of each pair; NaN where it has none."""
        a, b = pair_ids(self.store, pairs, lang)
        known = (a >= 0) & (b >= 0)
        values = np.full(len(a), np.nan)
        values[known] = self.of_ids(a[known], b[known])
        return values

    def value(self, a: str, b: str, lang: Langs = None) -> float:
        """The similarity of one pair, or an error that says why it has none."""
        ids = self._require(a, b, lang)
        value = float(self.of_ids(ids[:1], ids[1:])[0])
        if np.isnan(value) and self.metric == "walk":
            raise UnknownWordError(
                f"No walk over the edges of {self.select.name!r} starts from both {a!r} and {b!r}. Try another layer."
            )
        if np.isnan(value):
            for layer in (self.score, self.select):
                for word, known in zip((a, b), self._knows(layer, ids)):
                    if not known:
                        raise UnknownWordError(
                            f"The layer {layer.name!r} does not know {word!r}. Choose another layer."
                        )
            raise UnknownWordError(f"No part of {self.score.name!r} knows both {a!r} and {b!r}, so they have no score.")
        return value

    def evidence(self, a: str, b: str, lang: Langs = None) -> list[Evidence]:
        """The two neighbourhoods, with each neighbour's scores."""
        ids, names = self._require(a, b, lang), self.store.nodes.names
        edges, space = self._subgraph(np.unique(ids))
        rows = []
        for word in dict.fromkeys(ids.tolist()):
            own = edges[edges.source == word]
            side = Side(space, ids[:1], ids[1:], own.target[None])
            scores = [[None if np.isnan(x) else x for x in row[0].tolist()] for row in side.both()]
            found = zip(own.target.tolist(), own.rank.tolist(), *scores)
            rows += [Evidence(names[word], names[target], *rest) for target, *rest in found]
        return rows

    def of_ids(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        words = np.union1d(a, b)
        if self.metric == "direct":
            return direct(read_space(self.store, self.score.name, words), a, b)
        if self.metric == "walk":
            return walk_similarity(self._edges(None), len(self.store.nodes), a, b)
        edges, space = self._subgraph(words)
        known = words[(space.locate(words) >= 0) & (self.select == self.score or self._knows(self.select, words))]
        values = neighbourhood_similarity(self.metric, space, edges, a, b)
        return np.where(np.isin(a, known) & np.isin(b, known), values, np.nan)

    def _require(self, a: str, b: str, lang: Langs) -> np.ndarray:
        return np.concatenate([require_words(self.store, [word], own) for word, own in zip((a, b), _both(lang))])

    def _edges(self, words: np.ndarray | None) -> Edges:
        """The words' neighbourhoods; None stands for all nodes."""
        if self.graph is None:
            return self.store.edges(self.select.name, words, self.select.max_rank(self.n))
        from graphdsm.store.graphs import graph_edges

        nodes = self.store.nodes
        return graph_edges(self.graph, nodes, self.select, nodes.ids() if words is None else words, self.n)

    def _subgraph(self, words: np.ndarray) -> tuple[Edges, Space]:
        edges = self._edges(words)
        needed = np.zeros(len(self.store.nodes), bool)
        needed[words] = needed[edges.target] = True
        return edges, read_space(self.store, self.score.name, np.flatnonzero(needed).astype(np.int32))

    def _knows(self, layer: LayerInfo, words: np.ndarray) -> Any:
        """A layer with no features of its own knows any word of the network."""
        if layer.space is None:
            return np.ones(len(words), bool)
        return np.isin(words, self.store.tables(layer.name, np.unique(words))[0])


def pair_ids(store: Store, pairs: Sequence[Sequence[str]], lang: Langs = None) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the first and of the second words; -1 for an unknown word."""
    first, second = (find_words(store, [pair[side] for pair in pairs], own) for side, own in enumerate(_both(lang)))
    return first, second


def _both(lang: Langs) -> Sequence[str | None]:
    langs = [None] if lang is None else [own.strip() for own in (lang.split(",") if isinstance(lang, str) else lang)]
    if len(langs) not in (1, 2):
        raise InputError("Give one language, or one for each word of a pair, such as en,de.")
    return [langs[0], langs[-1]]
