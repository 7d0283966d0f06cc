"""The similarities of some pairs under each of the study's methods, from scores that are worked out once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from graphdsm._runtime.workers import LOCAL
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo, one_of_each_modality
from graphdsm.neighbors.fusion import LOCAL_SCHEMES, SCHEMES
from graphdsm.neighbors.search import top_n
from graphdsm.similarity.metrics import direct, neighbourhood_similarity
from graphdsm.spaces import Cosine, Fused, Space
from graphdsm.spaces.tabulated import Tabulated
from graphdsm.store.protocol import Store


class Method(NamedTuple):
    metric: str
    select: str | None
    score: str
    n: int | None

    def __str__(self) -> str:
        return f"direct {self.score}" if self.select is None else f"{self.select} / {self.score}"


class Grid:
    """Every way to select the neighbours of the pairs ``a`` and ``b``, up to a depth, and to score them.

    Attributes:
        fuses: One layer of each modality, or else the first two. Empty if there is only one layer.
        fusions: The names of the selections that fuse those, such as ``(add)``.
    """

    def __init__(
        self,
        store: Store,
        layers: Sequence[LayerInfo],
        spaces: Mapping[str, Space],
        a: np.ndarray,
        b: np.ndarray,
        depth: int,
    ) -> None:
        self._a, self._b, words = a, b, np.union1d(a, b)
        self._spaces = _prepared(spaces, layers, partial(_for_words, words))
        modal = one_of_each_modality(layers)
        self.fuses = [layer.name for layer in (modal if len(modal) > 1 else layers[:2])] if len(layers) > 1 else []
        schemes = SCHEMES if self.fuses else ()
        self.fusions = [f"({how})" for how in schemes]

        self._lists = {x.name: (x, store.edges(x.name, words, x.max_rank(depth))) for x in layers}
        fused = LOCAL.map(partial(_fused_lists, [self._spaces[name] for name in self.fuses], depth, words), schemes)
        for edges, name, how in zip(fused, self.fusions, schemes):
            self._lists[name] = LayerInfo(how, "", depth, len(edges), settings={"how": how}), edges

        targets = np.union1d(words, np.concatenate([edges.target for _, edges in self._lists.values()]))
        self._tables = _prepared(self._spaces, layers, partial(_tabulated, words, targets))
        self._known: dict[Method, np.ndarray] = {}

    def baselines(self, sizes: Sequence[int]) -> dict[Method, Method | None]:
        """Each method of the table, and the one that it is tested against."""
        names = list(self._spaces)
        baselines: dict[Method, Method | None] = {Method("direct", None, name, None): None for name in names}
        for select, score, metric, n in product([*names, *self.fusions], names, ("max", "correlation"), sizes):
            if select in names:
                baselines[Method(metric, select, score, n)] = Method("direct", None, score, None)
            elif score == self.fuses[0]:
                baselines[Method(metric, select, score, n)] = Method(metric, self.fuses[1], score, n)
        return baselines

    def values(self, method: Method) -> np.ndarray:
        """The method's value for each pair."""
        if method not in self._known:
            self._known[method] = self._values(method)
        return self._known[method]

    def _values(self, method: Method) -> np.ndarray:
        if method.select is None:
            return direct(self._spaces[method.score], self._a, self._b)
        layer, edges = self._lists[method.select]
        near = edges[edges.rank <= layer.max_rank(method.n)]
        return neighbourhood_similarity(method.metric, self._tables[method.score], near, self._a, self._b)


def _for_words(words: np.ndarray, space: Space) -> Space:
    """A space that serves only the words. Sparse rows are costly, so they are worked out once, whole."""
    own = space.for_sources(words)
    return own if isinstance(own, Cosine | Fused) else Tabulated(own, words, own.ids)


def _tabulated(words: np.ndarray, targets: np.ndarray, space: Space) -> Space:
    return space if isinstance(space, Tabulated) else Tabulated(space, words, targets)


def _prepared(
    spaces: Mapping[str, Space], layers: Sequence[LayerInfo], prepare: Callable[[Space], Space]
) -> dict[str, Space]:
    """Each layer's space after ``prepare``. A fusion draws on what that has made of its parts."""
    plain = [layer.name for layer in layers if not layer.parts]
    done = dict(zip(plain, list(LOCAL.map(prepare, [spaces[name] for name in plain]))))
    for layer in (layer for layer in layers if layer.parts):
        fusion = spaces[layer.name]
        parts = [done.get(name, part) for name, part in zip(layer.parts, fusion.parts)]
        done[layer.name] = prepare(fusion.with_parts(parts))
    return {layer.name: done[layer.name] for layer in layers}


def _fused_lists(spaces: Sequence[Space], n: int, words: np.ndarray, how: str) -> Edges:
    """The lists that ``fuse`` would give these words."""
    if how in LOCAL_SCHEMES:
        return LOCAL_SCHEMES[how](spaces, n, words)
    # A product is 0 for a word that one layer lacks, and such words would all tie for a list's last places.
    targets = reduce(np.intersect1d, [space.ids for space in spaces]) if how == "multiply" else None
    return top_n(Fused(spaces, how, sources=words), n, words, targets, label="Fused neighbours")
