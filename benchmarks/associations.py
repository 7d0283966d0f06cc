"""What association norms add to a network, and the walk's speed beside networkx's personalised PageRank.

    python benchmarks/associations.py DATA NET WORK

DATA holds associations/{swow-en,usf}.tsv.xz and ratings/. NET is a network of text, which is not changed. A copy with
each set of norms is built in WORK, unless it is there already.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.stats import spearmanr

import graphdsm
from graphdsm.cli.common import show
from graphdsm.loaders import Rating, read_ratings

TIMED_WORDS = 20
"""networkx needs a run for each word, and is timed on so many."""


def agreement(before: graphdsm.Network, after: graphdsm.Network, ratings: list[Rating]) -> dict[str, float]:
    """Spearman on the pairs that both the earlier network and the norms score."""
    pairs, rated = [row[:2] for row in ratings], np.array([row.score for row in ratings])
    scores = {
        "before": before.similarities(pairs),
        "walk": after.similarities(pairs, score="norms"),
        "default layer": after.similarities(pairs),
    }
    known = ~np.isnan(scores["before"] + scores["walk"])
    return {"pairs": int(known.sum())} | {name: spearmanr(x[known], rated[known])[0] for name, x in scores.items()}


def speed(net: graphdsm.Network, pairs: list[tuple[str, str]]) -> None:
    graph = net.layer_graph("norms", n=net.manifest.layer("norms").depth)
    words = sorted({word for pair in pairs for word in pair if word in graph})
    net.similarities(pairs[:2], metric="walk", score="norms")
    start = time.process_time()
    net.similarities(pairs, metric="walk", score="norms")
    own, start = time.process_time() - start, time.process_time()
    for word in words[:TIMED_WORDS]:
        nx.pagerank(graph, personalization={word: 1})
    peer = time.process_time() - start
    print(
        f"Over {graph.number_of_edges():,} edges, walk scores {len(pairs):,} pairs in {own:.2f} CPU seconds. networkx "
        f"takes {peer:.1f} for {TIMED_WORDS} of their {len(words)} words."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "net", "work"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    sets = {name: read_ratings(options.data / f"ratings/en-{name}.tsv") for name in ("men3000", "ws353", "simlex999")}
    before = graphdsm.open(options.net)
    for norms in ("swow-en", "usf"):
        if not (folder := options.work / f"{norms}.dsm").exists():
            net = graphdsm.open(options.net)
            net.add(edges={"norms": options.data / f"associations/{norms}.tsv.xz"})
            net.save(folder)
        print(f"\n# {norms}\n", flush=True)
        after = graphdsm.open(folder)
        show(
            {"Spearman": f"{name}{label}"} | agreement(before, after, ratings[rows])
            for name, ratings in sets.items()
            for label, rows in (("", slice(None)), (", even rows", slice(1, None, 2)))
        )
        speed(after, [row[:2] for row in sets["men3000"]])


if __name__ == "__main__":
    main()
