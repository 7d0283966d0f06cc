"""A network's methods of network science."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graphdsm.store.base import BaseNetwork, Names

if TYPE_CHECKING:
    from graphdsm.analysis.communities import Communities
    from graphdsm.analysis.paths import Step
    from graphdsm.analysis.senses import Sense
    from graphdsm.analysis.spreading import Activation


class AnalysisMethods(BaseNetwork):
    def stats(self, layers: Names = None, n: int = 10, *, samples: int = 512, seed: int = 0) -> dict[str, Any]:
        """The structure of each layer's neighbourhoods of size n, under ``layers``, and each pair's ``overlap``.

        Components, clustering and path length are those of the undirected graph of the nodes that have an edge. Paths
        start from ``samples`` nodes. Small-worldness is given against a ``random`` graph and against a nearest-
        neighbour graph of ``noise``: any nearest-neighbour graph beats the first, so only the second is evidence of
        structure.
        """
        from graphdsm.analysis.structure import stats

        return stats(self, layers, n, samples=samples, seed=seed)

    def communities(
        self,
        layer: str | None = None,
        n: int = 10,
        *,
        resolution: float = 1.0,
        runs: int = 5,
        edges: str = "union",
        seed: int = 0,
        write: bool | str = False,
    ) -> Communities:
        """Groups of nodes with strong edges inside and few between: the best of ``runs`` Leiden partitions.

        A higher ``resolution`` gives more and smaller groups. ``edges`` is ``union`` or ``mutual``, as in
        ``layer_graph``. ``write``, True or a URI, sets the node properties ``community`` and ``community_label`` in
        Neo4j.
        """
        from graphdsm.analysis.communities import communities

        return communities(self, layer, n, resolution=resolution, runs=runs, edges=edges, seed=seed, write=write)

    def centrality(
        self,
        layer: str | None = None,
        n: int = 10,
        measures: str | Sequence[str] = ("pagerank", "degree", "strength"),
        *,
        edges: str = "directed",
        samples: int | None = None,
        seed: int = 0,
        write: bool | str = False,
    ) -> list[dict[str, Any]]:
        """A row for each node that has an edge, with ``word``, ``node`` and the measures, best first by the first one.

        ``degree`` counts the edges in and ``strength`` sums their weights. ``pagerank`` follows weights.
        ``betweenness`` and harmonic ``closeness`` follow distances from ``samples`` sources: by default all, up to
        4,472 nodes. ``write``, True or a URI, sets each measure as a node property in Neo4j.
        """
        from graphdsm.analysis.centralities import centrality

        return centrality(self, layer, n, measures, edges=edges, samples=samples, seed=seed, write=write)

    def senses(
        self,
        word: str,
        layer: str | None = None,
        n: int | None = None,
        *,
        select: str | None = None,
        resolution: float = 0.5,
        runs: int = 5,
        seed: int = 0,
        lang: str | None = None,
    ) -> list[Sense]:
        """The communities among a word's n neighbours, largest share first. Those with under 4% are left out.

        Neighbours come from ``select`` and the edges among them from ``layer``. ``select`` defaults to ``layer`` if
        that is given, and else to ``cooc``, where rare senses leave more trace than in layers that average a word's
        contexts. n defaults to 200 or a tenth of the network, whichever is less, but at least all that is stored.
        Neighbours beyond the stored depth are scored from the features. A higher ``resolution`` draws finer
        distinctions.
        """
        from graphdsm.analysis.senses import senses

        return senses(self, word, layer, n, select=select, resolution=resolution, runs=runs, seed=seed, lang=lang)

    def activate(
        self,
        words: str | Sequence[str] | Mapping[str, float],
        layers: Names = None,
        n: int = 10,
        *,
        retention: float = 0.5,
        decay: float = 0.0,
        suppress: float = 0.0,
        time: int = 10,
        edges: str = "directed",
        weighted: bool = True,
        history: bool = False,
        top: int | None = None,
        lang: str | None = None,
    ) -> list[Activation]:
        """The active nodes after ``time`` steps, most active first; with ``history``, after every step from 0.

        The words start with 100 each, or with what a dict gives them. In a step, each node keeps the share
        ``retention`` and passes the rest along its edges in proportion to their weights; all activation then loses the
        share ``decay``, and any below ``suppress`` becomes 0. With several layers, each that leaves a node carries an
        equal share. ``top`` keeps that many nodes a step.
        """
        from graphdsm.analysis.spreading import activate

        return activate(
            self,
            words,
            layers,
            n,
            retention=retention,
            decay=decay,
            suppress=suppress,
            time=time,
            edges=edges,
            weighted=weighted,
            history=history,
            top=top,
            lang=lang,
        )

    def path(
        self,
        a: str,
        b: str,
        layers: Names = None,
        n: int | None = None,
        *,
        edges: str = "directed",
        lang: str | None = None,
    ) -> list[Step]:
        """The steps from a to b with the least total ``distance``, which is 1 / weight.

        It uses neighbourhoods of size n (default: all that is stored); a small n gives a longer chain of closer words.
        With several layers, each step takes the strongest.
        """
        from graphdsm.analysis.paths import path

        return path(self, a, b, layers, n, edges=edges, lang=lang)
