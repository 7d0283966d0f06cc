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
        """The structure of each layer, and the overlap between layers.

        Components, clustering and path length are those of the undirected graph of the nodes that have an edge.
        Small-worldness is given against a ``random`` graph and against a nearest-neighbour graph of ``noise``: any
        nearest-neighbour graph beats the first, so only the second is evidence of structure.

        Args:
            layers: A layer or several. By default all.
            n: The size of a neighbourhood.
            samples: How many nodes shortest paths start from.
            seed: Fixes all that is random.

        Returns:
            Plain data, with each layer's figures under ``layers`` and each pair's under ``overlap``.

        Raises:
            InputError: There is no such layer, or a number is out of range.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> figures = net.stats("text", n=2)["layers"]["text"]
            >>> figures["edges"], figures["components"]
            (16, 1)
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
        """Groups of nodes with strong edges inside and few between, by the Leiden algorithm.

        Args:
            layer: The layer. By default the network's default layer.
            n: The size of a neighbourhood.
            resolution: A higher one gives more and smaller groups.
            runs: How many seeds to try. The best partition is kept, and the others measure its stability.
            edges: ``union`` or ``mutual``, as in ``layer_graph``.
            seed: Fixes all that is random.
            write: True or a URI, to set the node properties ``community`` and ``community_label`` in Neo4j.

        Returns:
            The ``communities``, largest first, each node's ``membership``, the ``modularity`` and the ``stability``.

        Raises:
            InputError: There is no such layer, it has no edges, or a number is out of range.
            DatabaseError: With ``write``, Neo4j cannot be reached or holds another network.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> sorted(community.label for community in net.communities("text", n=2).communities)
            ['apple, tomato', 'car, bus, horse', 'dog, cat, wolf']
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
        """How central each node is in a layer.

        Args:
            layer: The layer. By default the network's default layer.
            n: The size of a neighbourhood.
            measures: ``degree`` counts the edges in, and ``strength`` sums their weights. ``pagerank`` follows
                weights. ``betweenness`` and harmonic ``closeness`` follow distances. ``density`` is the mean
                similarity with the n nearest, and ``mean_similarity`` that with all other words.
            edges: ``directed``, or undirected with ``union`` or ``mutual`` edges, as in ``layer_graph``.
            samples: How many nodes shortest paths start from. By default all, up to 4,472 nodes.
            seed: Fixes all that is random.
            write: True or a URI, to set each measure as a node property in Neo4j.

        Returns:
            A row for each node that has an edge, with ``word``, ``node`` and the measures, best first by the first one.

        Raises:
            InputError: There is no such layer or measure, or the layer has no edges.
            DatabaseError: With ``write``, Neo4j cannot be reached or holds another network.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> net.centrality("text", n=2, measures="degree")[0]
            {'word': 'cat', 'node': 'cat', 'degree': 4}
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
        """A word's senses, as the communities among its neighbours.

        Args:
            word: The word.
            layer: The layer that gives the edges among the neighbours. By default the network's default layer.
            n: How many neighbours. By default 200 or a tenth of the network, whichever is less, but at least all that
                is stored. Those beyond the stored depth are scored from the features.
            select: The layer that gives the neighbours. By default ``layer`` if that is given, and else ``cooc``,
                where rare senses leave more trace than in layers that average a word's contexts.
            resolution: A higher one draws finer distinctions.
            runs: How many seeds to try. The best partition is kept, and the others measure its stability.
            seed: Fixes all that is random.
            lang: The word's language. By default the network's own.

        Returns:
            Each sense's ``label``, ``share``, ``stability`` and ``words``, largest first. Those under 4% are left out.
            Its ``sentence`` is one that shows it, as ``why`` gives sentences, or None.

        Raises:
            UnknownWordError: The word is not in the network.
            InputError: There is no such layer, or a number is out of range.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> [sorted(sense.words) for sense in net.senses("horse", "text")]
            [['cat', 'dog', 'wolf'], ['bus', 'car']]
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
        """Spread activation from some words along the edges.

        Args:
            words: A word or words, which start with 100 each, or a dict that gives each its amount.
            layers: By default the network's default layer. Of several, each that leaves a node carries an equal share.
            n: The size of a neighbourhood.
            retention: The share that a node keeps in a step. It passes on the rest in proportion to its edges' weights.
            decay: The share of all activation that is then lost.
            suppress: Any activation below this then becomes 0.
            time: How many steps to take.
            edges: ``directed``, or undirected with ``union`` or ``mutual`` edges, as in ``layer_graph``.
            weighted: False gives each edge the same weight.
            history: Give the nodes after every step from 0, and not only after the last.
            top: Keep so many nodes a step.
            lang: The words' language. By default the network's own.

        Returns:
            Each active node's ``word``, ``activation`` and ``time``, most active first within a step.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: There is no such layer, or a number is out of range.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> [(node.word, round(node.activation)) for node in net.activate("dog", "text", n=2, time=1)]
            [('dog', 50), ('cat', 27), ('horse', 23)]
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
        """The chain between two words with the least total distance, which is 1 / weight.

        Args:
            a: The first word.
            b: The last word.
            layers: By default the network's default layer. Of several, each step takes the strongest.
            n: The size of a neighbourhood; by default all that is stored. A small one gives more and closer steps.
            edges: ``directed``, or undirected with ``union`` or ``mutual`` edges, as in ``layer_graph``.
            lang: The words' language. By default the network's own.

        Returns:
            Each step's ``source``, ``target``, ``layer``, ``weight`` and ``distance``.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: No chain joins the words, they are the same, or there is no such layer.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> [step.target for step in net.path("bus", "cat", "text", n=2)]
            ['horse', 'dog', 'cat']
        """
        from graphdsm.analysis.paths import path

        return path(self, a, b, layers, n, edges=edges, lang=lang)
