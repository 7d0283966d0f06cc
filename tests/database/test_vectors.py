"""A layer's vectors in Cypher."""

import re
from pathlib import Path

import pytest

import graphdsm
from graphdsm.database import drop, run_query
from tests.database.common import count, on_both_servers


@on_both_servers
def test_cypher_scores_any_pair_and_follows_a_rebuild(db, random_network, cli):
    graphdsm.to_neo4j(random_network(1), n=1)
    assert "graphdsm db vectors" in cli("cypher", "nearest", "word=w1", fails=True)
    assert "These have: glove" in cli("db", "vectors", "smell", fails=True)
    cli("db", "vectors")
    for seed in (1, 2):
        net = random_network(seed, n=20)
        if seed == 2:
            graphdsm.to_neo4j(net, n=1, replace=True)
        (row,) = run_query("cosine", word="w1", other="w2")
        assert row["cosine"] == pytest.approx(net.similarity("w1", "w2"), abs=1e-5)
        found = [(row["word"], row["cosine"]) for row in run_query("nearest", word="w1", n=20)]
        assert found == [(x.word, pytest.approx(x.weight, abs=1e-5)) for x in net.neighbors("w1", n=20)]
    assert (count(db, "(x:GraphDSMVector)"), count(db, "(:GraphDSMVector)-[x]-()")) == (40, 0)
    assert db.read("MATCH (w:Word) WHERE w.embedding IS NOT NULL RETURN w") == []
    cli("db", "vectors", "--remove")
    assert count(db, "(x:GraphDSMVector)") == 0 and not db.read("SHOW VECTOR INDEXES")


def test_the_manuals_graphrag_retriever(db, net):
    graphdsm.to_neo4j(net, layers=["latent", "visual"], n=3)
    manual = (Path(__file__).parents[2] / "docs" / "cypher.md").read_text()
    names = {"graphdsm": graphdsm, "driver": db.driver, "net": net}
    exec(re.search(r"```python\n(from neo4j_graphrag.*?)```", manual, re.DOTALL)[1], names)
    first, second = names["records"]
    assert (first["word"], second["word"]) == ("dog", net.neighbors("dog", "latent")[0].word)
    assert set(first["looks_like"]) == {x.word for x in net.neighbors("dog", "visual", 3)}
    assert drop() and count(db) == 0 and not db.read("SHOW VECTOR INDEXES")
