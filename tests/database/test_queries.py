"""The Cypher library, on real servers, against what Python finds in the same network."""

import re
from collections import Counter

import networkx as nx
import pytest

import graphdsm
from graphdsm.cypher import shipped_queries
from graphdsm.database import query_text, run_query, write_properties
from graphdsm.database.browser.statements import Statements
from graphdsm.database.queries import applicable, fitting_parameters
from tests.database.common import on_both_servers

QUERIES = shipped_queries()
PAPER_2 = ("documents", "pictures", "translations")
OVER_VECTORS = {"cosine", "nearest"}


def words(rows):
    return [row["word"] for row in rows]


def near(net, word, layer, n):
    return [neighbor.word for neighbor in net.neighbors(word, layer, n)]


def operators(plan):
    yield plan["operatorType"].split("@")[0]
    for child in plan.get("children", []):
        yield from operators(child)


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_file_is_titled_and_declares_its_parameters(query):
    assert query.text.startswith("// ") and ":param" not in query.title
    assert set(re.findall(r"\$(\w+)", query.text)) == set(query.examples)
    assert not re.search(r"\$\w|[&#;]", re.sub("//.*", "", query.inlined({})))


@pytest.mark.parametrize("name", sorted(QUERIES.keys() - OVER_VECTORS, key=lambda name: (name in PAPER_2, name)))
@on_both_servers
def test_a_file_answers_from_an_index_with_no_notice(name, holding, net, aligned):
    network, query = aligned if name in PAPER_2 else net, QUERIES[name]
    db = holding(network)
    values = fitting_parameters(network.store, query, {"layer": "visual"} if name == "shared" else {})
    assert applicable(network.store, query)
    with (
        db.driver.session(database="neo4j", notifications_min_severity="INFORMATION") as session,
        session.begin_transaction() as transaction,
    ):
        if name == "community":
            transaction.run("MATCH (w:Word) SET w.community = w._id % 3")
        result = transaction.run(f"PROFILE {query.text}", values)
        rows, summary = result.data(), result.consume()
        if not query.writes:
            assert transaction.run(query.inlined(values)).data() == rows
        transaction.rollback()
    assert rows
    notices = [status for status in summary.gql_status_objects if status.is_notification]
    assert not [n.status_description for n in notices if n.raw_classification in ("DEPRECATION", "UNSUPPORTED")]
    if {"word", "image"} & set(values):
        used = set(operators(summary.profile))
        assert "NodeIndexSeek" in used
        assert not [op for op in used if "Scan" in op and op != "NodeIndexScan"]


@pytest.mark.filterwarnings("ignore:.*has no neighbours")
@on_both_servers
def test_union_and_intersection_are_prefixes_of_pythons(holding, net):
    db, cut = holding(net), Counter()
    for how, n in [("union", 5), ("union", 40), ("intersection", 3), ("intersection", 12)]:
        fused = graphdsm.Network(net.store)
        fused.fuse(["glove", "visual"], how=how, name="fusion", n=n)
        for word in net.nodes.names[::5]:
            expected = fused.neighbors(word, "fusion", n)
            rows = db.read(QUERIES[how].text, word=word, lang=None, first="glove", second="visual", n=n)
            short = any(row["cut_short"] for row in rows)
            found = [(row["word"], pytest.approx(row["weight"]), row["rank"]) for row in rows if row["word"]]
            assert found == (expected[: len(found)] if short else expected)
            cut[how, short] += 1
    assert len(cut) == 4


@on_both_servers
def test_a_written_layer_is_pythons_as_far_as_it_goes_and_can_be_read(holding, net):
    db = holding(net)
    with graphdsm.open(db.uri) as loaded:
        for how in ("union", "intersection"):
            (row,) = run_query(f"write_{how}", first="glove", second="visual", name=how, n=6)
            fused = graphdsm.Network(net.store)
            fused.fuse(["glove", "visual"], how=how, n=6)
            written, whole = (
                {(a, b, r) for a, b, r in x.layer_graph(how, 4).edges(data="rank")} for x in (loaded, fused)
            )
            assert written and (written == whole if how == "union" else written <= whole)
            assert loaded.manifest.layer(how).edges == row["edges"]
    with pytest.raises(graphdsm.InputError, match="already a layer"):
        run_query("write_union", name="union")
    assert not db.write(query_text("write_union", name="visual"))


def test_queries_about_one_word(holding, net):
    holding(net)
    for layer in ("fused", "any"):
        assert [tuple(row.values()) for row in run_query("neighbors", word="DOG", layer=layer, n=5)] == net.neighbors(
            "dog", layer, 5
        )
    by_layer = run_query("neighbors_by_layer", word="dog", n=3)
    assert [(row["layer"], row["word"]) for row in by_layer] == [
        (layer, word) for layer in sorted(net.layers) for word in near(net, "dog", layer, 3)
    ]
    assert Counter(row["layer"] for row in run_query("side_by_side", n=4)) == {"latent": 4, "visual": 4}
    assert words(run_query("rank_zone", layer="cooc", start=3, end=6)) == near(net, "dog", "cooc", 6)[2:]
    assert words(run_query("difference", first="cooc", second="latent")) == [
        word for word in near(net, "dog", "cooc", 10) if word not in near(net, "dog", "latent", 10)
    ]
    assert set(words(run_query("mutual", layer="glove"))) == set(net.layer_graph("glove", 10, "mutual")["dog"])
    ego = net.layer_graph("glove", 10, words="dog")
    assert {(row["source"], row["target"]) for row in run_query("ego", layer="glove")} == set(ego.edges)
    texts = [name for name, info in net.manifest.layers.items() if info.modality == "text"]
    said, seen = ({w for layer in layers for w in near(net, "dog", layer, 16)} for layers in (texts, ["visual"]))
    assert set(words(run_query("seen_not_said", n=16))) == seen - said != set()
    assert set(words(run_query("said_not_seen", n=16))) == said - seen


def test_queries_about_two_words(holding, net):
    holding(net)
    graph = net.layer_graph("visual", 16)
    pair = run_query("pair", layer="visual", n=16)
    assert {(row["source"], row["target"]) for row in pair} == set(graph.out_edges(["dog", "cat"]))
    assert set(words(run_query("shared", layer="visual", n=16))) == set(graph["dog"]) & set(graph["cat"]) != set()
    graph = net.layer_graph("visual", 3)
    far = max(nx.shortest_path_length(graph, "dog").items(), key=lambda item: item[1])[0]
    (row,) = run_query("path", other=far, layer="visual", n=3)
    assert row["words"] in list(nx.all_shortest_paths(graph, "dog", far))
    assert row["distance"] == pytest.approx(nx.path_weight(graph, row["words"], "distance"))
    assert run_query("path", word="dog", other="dog") == []


def test_queries_about_the_whole_network(holding, net):
    holding(net)
    degrees = sorted(net.layer_graph("glove", 10).in_degree, key=lambda item: (-item[1], item[0]))
    assert [(row["word"], row["in_degree"]) for row in run_query("hubs", layer="glove")] == degrees[:20]
    a, b = (net.layer_graph(layer, 16) for layer in ("latent", "visual"))
    overlap = {w: len({*a[w]} & {*b[w]}) / len({*a[w], *b[w]}) for w in a if a[w] and b[w]}
    best, worst = (run_query(name, n=16, limit=500) for name in ("agreement", "disagreement"))
    assert {row["word"]: row["overlap"] for row in best} == overlap
    assert (best[0]["overlap"], worst[0]["overlap"]) == (max(overlap.values()), min(overlap.values()))
    with pytest.raises(graphdsm.InputError, match="graphdsm communities"):
        run_query("community")
    write_properties(net, {"community": {"dog": 1, "cat": 1, "car": 2}})
    assert set(words(run_query("community"))) == {"dog", "cat"}


def test_pictures_documents_and_languages(holding, aligned):
    holding(aligned)
    for lang in ("en", "de"):
        found = run_query("pictures", word="gift", lang=lang)
        assert [row["image"] for row in found] == [x.word for x in aligned.neighbors("gift", "pictures", 4, lang)]
    assert words(run_query("translations", word="dog", to="de")) == near(aligned, "dog", "translation", 3)
    assert {row["text"] for row in run_query("documents", image="1.jpg", to="de")} == {'say "d0"\n', 'say "d2"\n'}


def test_compare_gains_loses_and_keeps_what_python_does(holding, sliced, cli):
    holding(sliced)
    for first, second in [("1900", "2000"), ("year_1950", "1900")]:
        expected = sliced.compare(first, second, "bank", 4)
        rows = cli("cypher", "compare", "word=bank", f"first={first}", f"second={second}", "n=4", "--json")
        for change in ("gained", "lost", "kept"):
            assert [row["word"] for row in rows if row["change"] == change] == expected[change]
    rows = run_query("compare", word="bank", n=4)
    assert rows == run_query("compare", word="bank", first="1900", second="2000", n=4)
    assert {"gained", "lost"} <= {row["change"] for row in rows}
    assert "too rare in year_2000" in cli("cypher", "compare", "word=reed", fails=True)


@on_both_servers
def test_the_guides_statements_answer_with_no_notice(holding, net, awkward):
    short = Statements(net.store)
    with holding(net).driver.session(database="neo4j", notifications_min_severity="INFORMATION") as session:
        for name in short.names():
            result = session.run(short.text(name))
            assert all(value is not None for value in result.values()[0][:2]), name
            assert not [x.status_description for x in result.consume().gql_status_objects if x.is_notification]
        for word in awkward:
            found = session.run(short.text("neighbors", word=word)).value("v")
            assert [node["name"] for node in found] == near(net, word, None, 10)


@on_both_servers
def test_printed_queries_keep_awkward_words_as_text(holding, net, awkward):
    db = holding(net)
    for word in awkward:
        printed = QUERIES["neighbors"].inlined({"word": word, "layer": "visual", "n": 3})
        assert words(db.read(printed)) == near(net, word, "visual", 3)


def test_the_command_lists_runs_and_prints(holding, net, cli):
    db = holding(net)
    assert [row["query"] for row in cli("cypher", "--json")] == list(QUERIES)
    assert words(cli("cypher", "neighbors", "word=1984", "n=2", "--json")) == near(net, "1984", None, 2)
    assert words(db.read(cli("cypher", "neighbors", "word=Cat", "n=2", "--print"))) == near(net, "cat", None, 2)
    for arguments, cause in [
        (["nothing"], "no query"),
        (["neighbors", "dog"], "KEY=VALUE"),
        (["neighbors", "colour=red"], "It takes"),
        (["neighbors", "n=many"], "whole number"),
        (["neighbors", "word=dogg"], "Did you mean"),
        (["neighbors", "layer=smell"], "no layer"),
        (["pictures"], "lacks"),
    ]:
        assert cause in cli("cypher", *arguments, fails=True)


def test_a_list_cut_short_is_reported(holding, net):
    holding(net)
    with pytest.warns(UserWarning, match="stored depth"):
        run_query("intersection", n=16)


def test_printing_needs_no_server(local_home, cli):
    assert "{name: 'it\\'s'}" in cli("cypher", "ego", "word=it's", "--print")
    assert "db start" in cli("cypher", "ego", fails=True)
