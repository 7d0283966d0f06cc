"""A layer's vectors in Cypher."""

import pytest
from neo4j_graphrag.retrievers import VectorCypherRetriever

import graphdsm
from graphdsm.database import drop, index_vectors, run_query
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
    retriever = VectorCypherRetriever(
        db.driver,
        index_vectors("latent"),
        retrieval_query="""
            MATCH (w:Word {name: node.name, lang: node.lang})
            RETURN w.name AS word, [(w)-[r:VISUAL]->(v) WHERE r.rank <= 3 | v.name] AS looks_like
        """,
    )
    words, vectors = net.vectors("latent")
    first, second = retriever.get_search_results(vectors[words.index("dog")].tolist(), top_k=2).records
    assert (first["word"], second["word"]) == ("dog", net.neighbors("dog", "latent")[0].word)
    assert set(first["looks_like"]) == {x.word for x in net.neighbors("dog", "visual", 3)}
    assert drop() and count(db) == 0 and not db.read("SHOW VECTOR INDEXES")
