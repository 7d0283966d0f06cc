"""A network's methods that set its similarities against people's ratings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphdsm.store.base import BaseNetwork, reads

if TYPE_CHECKING:
    import networkx as nx

    from graphdsm.evaluation.ratings import Evaluation, Ratings
    from graphdsm.evaluation.study import Study
    from graphdsm.similarity.pairs import Langs


class EvaluatingMethods(BaseNetwork):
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
        by: str | None = None,
    ) -> Evaluation:
        """Correlate ``similarity`` with people's ratings.

        Args:
            ratings: A file, or rows of two words and a rating.
            langs: The words' language, or one for each column. By default the network's own.
            metric: As in ``similarity``.
            select: The layer that gives the neighbourhoods. By default ``score``.
            score: The layer that gives the scores. By default the network's default layer.
            n: The size of a neighbourhood. By default 100, or all that is stored.
            graph: A graph from ``graph`` or ``layer_graph``, whose neighbourhoods count as you have edited them.
            by: A property of the words, such as concreteness, by which to split the pairs into ``groups`` too.

        Returns:
            ``pearson`` and ``spearman`` with their 95% bootstrap intervals, how many of the ``pairs`` were
            ``covered``, and the words that are ``missing``.

        Raises:
            InputError: The ratings cannot be read, fewer than two can be scored, or an option is not valid.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> ratings = [("dog", "cat", 9), ("car", "bus", 8), ("dog", "horse", 6), ("cat", "bus", 1)]
            >>> result = net.evaluate(ratings, score="text")
            >>> result.covered, round(result.pearson, 2)
            (4, 0.98)
        """
        from graphdsm.evaluation.ratings import evaluate
        from graphdsm.similarity.pairs import Comparison

        return evaluate(Comparison.of(self.store, metric, select, score, n, graph), ratings, langs, by)

    def study(
        self,
        ratings: Ratings,
        layers: Sequence[str] | None = None,
        sizes: Sequence[int] | None = None,
        langs: Langs = None,
        control: bool = False,
    ) -> Study:
        """Run the paper's study: direct scores, M_n and R_n for every select and score layer, and the five fusions.

        Args:
            ratings: A file, or rows of two words and a rating.
            layers: The layers to compare. By default all that score any rated pair.
            sizes: The sizes of neighbourhood. By default 10, 50, 100 and 150, as far as they are stored.
            langs: The words' language, or one for each column. By default the network's own.
            control: Add the control in which random vectors stand for the real pictures, and for the sounds.

        Returns:
            The ``rows`` of every method's figures on the same pairs, and the ``curves`` that its ``plot`` draws.

        Raises:
            InputError: The ratings cannot be read, fewer than two can be scored, or a size is more than is stored.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> ratings = [("dog", "cat", 9), ("car", "bus", 8), ("dog", "horse", 6), ("cat", "bus", 1)]
            >>> study = net.study(ratings, ["text", "visual"], sizes=[3])
            >>> {row["score"]: round(row["pearson"], 2) for row in study.rows if row["metric"] == "direct"}
            {'text': 0.98, 'visual': 0.97}
        """
        from graphdsm.evaluation.study import study

        return study(self, ratings, layers, sizes, langs, control)
