"""Loading Neo4j, beside batched UNWIND with MERGE, and the time of each query about one word or pair.

    python benchmarks/neo4j_load.py [--edges 10000000] [--part 0.1]
    python benchmarks/neo4j_load.py --reload NET [-n 20]

The networks are built from random vectors, with three layers of 150 neighbours a word. Both Bolt routes load one with a
part of the words into the same warm server, and the peer's time for the whole is scaled from its time for that part.
graphdsm's times include the features, which the peer leaves out,
and on the local server they run from an empty folder until a query answers.

With --reload, NET is loaded into an empty database, edited, and loaded again, on each route.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import graphdsm
from graphdsm import database
from graphdsm.cli.common import show
from graphdsm.cypher import shipped_queries
from graphdsm.database.connection import Database
from graphdsm.database.login import Login
from graphdsm.database.queries import applicable, fitting_parameters
from graphdsm.database.server.jars import fetch_jars
from graphdsm.database.server.process import Server

DEPTH = 150
MERGE = """
UNWIND $rows AS row
MATCH (a:Peer {{name: row.source}}) MATCH (b:Peer {{name: row.target}})
MERGE (a)-[r:`{}`]->(b) SET r.modality = row.modality, r.weight = row.weight, r.rank = row.rank
"""


def random_network(edges: int) -> graphdsm.Network:
    """Three layers, the third fused from two sets of 100-dimensional vectors that partly agree."""
    rng = np.random.default_rng(0)
    words = [f"word{i}" for i in range(-(-edges // (3 * DEPTH)))]
    meaning = rng.normal(size=(len(words), 20)) @ rng.normal(size=(20, 100))
    vectors = {name: (words, meaning + 3 * rng.normal(size=meaning.shape)) for name in ("glove", "visual")}
    return graphdsm.build(vectors=vectors, n=DEPTH)


def merge(db: Database, net: graphdsm.Network) -> None:
    """The usual way: 10,000 dicts a transaction, with the ends found through a uniqueness constraint."""
    names = net.nodes.keys
    db.write("CREATE CONSTRAINT peer IF NOT EXISTS FOR (n:Peer) REQUIRE n.name IS UNIQUE")
    for start in range(0, len(names), 10_000):
        db.write("UNWIND $names AS name MERGE (:Peer {name: name})", names=names[start : start + 10_000])
    for info in net.manifest.layers.values():
        edges = net.store.edges(info.name)
        for start in range(0, len(edges), 10_000):
            rows = [
                {"source": names[a], "target": names[b], "modality": info.modality, "weight": weight, "rank": rank}
                for a, b, weight, rank in zip(*(column.tolist() for column in edges[start : start + 10_000].columns))
            ]
            db.write(MERGE.format(info.name.upper()), rows=rows)


def totals(db: Database, label: str) -> tuple[int, int, float]:
    count, ranks, weight = db.read(f"MATCH (:{label})-[r]->() RETURN count(r), sum(r.rank), sum(r.weight)")[0]
    return count, ranks, round(weight, 2)


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def over_bolt(net: graphdsm.Network) -> tuple[int, float, float]:
    """The edges, the peer's seconds and ours, after both have warmed the server."""
    with (server := Server()).locked():
        server.launch("bolt")
    with Database(Login.find()) as db:
        warm_up = random_network(200_000)
        merge(db, warm_up)
        graphdsm.to_neo4j(warm_up)
        database.drop()
        with db.driver.session() as session:
            session.run("MATCH (n:Peer) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
        theirs, ours = seconds(merge, db, net), seconds(graphdsm.to_neo4j, net)
        found = totals(db, "Peer")
        assert found == totals(db, "GraphDSM")
    server.stop()
    return found[0], theirs, ours


def edit() -> None:
    """A curator's work: a property on every word, 200 edges deleted or changed, and 1,000 nodes of their own."""
    with Database(Login.find()) as db:
        db.write("MATCH (w:Word) SET w.community = w._id % 100")
        db.write("MATCH (:Word)-[r {rank: 1}]->() WITH r LIMIT 100 DELETE r")
        db.write("MATCH (:Word)-[r {rank: 2}]->() WITH r LIMIT 100 SET r.weight = 0.5")
        db.write("MATCH (w:Word) WITH w LIMIT 1000 CREATE (:Product)-[:ABOUT]->(w)")


def reloads(folder: str, n: int) -> Iterator[dict[str, Any]]:
    """Each route's times. Over Bolt, a replacement that discards the edits shows what deleting the old load costs."""
    fresh = seconds(database.start, folder, n=n)
    edit()
    again = seconds(database.start, folder, n=n, replace=True)
    yield {"route": "local server", "fresh s": fresh, "with edits s": again, "ratio": again / fresh}
    with (server := Server()).locked():
        server.stop()
        server.launch("bolt")
    graphdsm.to_neo4j(folder, n=1)  # This warms the server.
    database.drop()
    fresh = seconds(graphdsm.to_neo4j, folder, n=n)
    edit()
    again = seconds(graphdsm.to_neo4j, folder, n=n, replace=True)
    forced = seconds(graphdsm.to_neo4j, folder, n=n, replace=True, force=True)
    yield {"route": "over Bolt", "fresh s": fresh, "with edits s": again, "ratio": again / fresh, "--force s": forced}


def query_times(net: graphdsm.Network) -> list[dict[str, Any]]:
    """Milliseconds from Python, for 40 random words, after 100 others."""
    words = [net.nodes.names[id] for id in net.nodes.ids("word", net.manifest.lang)]
    database.write_properties(net, {"community": {word: i % 100 for i, word in enumerate(words)}})
    pairs, rows = np.random.default_rng(0).choice(words, (140, 2)).tolist(), []
    with Database(Login.find()) as db:
        # Counting also brings the store into the page cache.
        assert totals(db, "GraphDSM")[0] == sum(info.edges for info in net.manifest.layers.values())
        for query in shipped_queries().values():
            if "word" in query.examples and applicable(net.store, query):
                values = fitting_parameters(net.store, query, {})
                times = [1000 * seconds(db.read, query.text, **values | {"word": a, "other": b}) for a, b in pairs][
                    100:
                ]
                rows.append({"query": query.name, "median ms": statistics.median(times), "slowest ms": max(times)})
    return rows


def beside_merge(size: int, share: float) -> None:
    net = random_network(size)
    edges = sum(info.edges for info in net.manifest.layers.values())
    part, theirs, ours = over_bolt(random_network(round(share * size)))
    local = seconds(lambda: database.run_query("neighbors", database.start(net).uri))
    routes = [("over Bolt", part, theirs, ours), ("local server", edges, theirs * edges / part, local)]
    show(
        {"route": route, "edges": count, "MERGE s": peer, "graphdsm s": own, "times as fast": peer / own}
        for route, count, peer, own in routes
    )
    print()
    show(query_times(net))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--part", type=float, default=0.1, help="the share of the edges that is loaded over Bolt")
    parser.add_argument("--reload", metavar="NET", help="time a reload of this network instead")
    parser.add_argument("-n", type=int, default=20, help="the neighbours a word that --reload loads")
    arguments = parser.parse_args()
    jars = fetch_jars()
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(jars, Path(home, "cache", "neo4j", jars.name))
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            del os.environ[name]
        os.environ["GRAPHDSM_HOME"] = home
        try:
            if arguments.reload:
                for row in reloads(arguments.reload, arguments.n):
                    show([row])
            else:
                beside_merge(arguments.edges, arguments.part)
        finally:
            database.stop()


if __name__ == "__main__":
    main()
