import csv
import io
import pickle
import shutil
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphdsm
from graphdsm import InputError
from graphdsm.exports.spreadsheet import as_csv
from tests.study.conftest import TOPICS, write_table

PAIRS = "Item,Prime,Target,RT\n007,Dogs,cat,512\n008,dog,unicorn,640\n009,=boat,loan,-3\n"


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.parametrize(
    "saved",
    [PAIRS, "\ufeff" + PAIRS.replace(",", ";").replace("\n", "\r\n"), "Experiment 2\n\n" + PAIRS.replace(",", "\t")],
)
def test_pairs_come_back_in_their_own_table(run, folder, net, tmp_path, saved):
    (tmp_path / "pairs.csv").write_bytes(saved.encode())
    rows = read_csv(run("similarity", folder, "--pairs", tmp_path / "pairs.csv", "--csv"))
    assert list(rows[0]) == ["Item", "Prime", "Target", "RT", "similarity", "unknown"]
    assert [(x["Item"], x["Prime"], x["RT"]) for x in rows] == [
        ("007", "Dogs", "512"),
        ("008", "dog", "640"),
        ("009", "'=boat", "-3"),
    ]
    assert float(rows[0]["similarity"]) == pytest.approx(net.similarity("dog", "cat"))
    assert (rows[1]["similarity"], rows[1]["unknown"]) == ("", "unicorn")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_results_go_into_a_frame_in_one_call(net, frame):
    scored = frame(net.similarity(pairs=frame({"a": ["dog", "cow"], "b": ["cat", "tax"], "rt": [1, 2]})))
    assert list(scored["rt"]) == [1, 2] and scored["similarity"][0] > scored["similarity"][1]
    assert frame(net.compare("1800-1899", "1900-1999"))["word"][0] == "bank"
    assert list(frame(net.neighbors(["dog", "tax"], n=2))["of"]) == ["dog", "dog", "tax", "tax"]
    assert list(frame(net.neighbors("dog", n=2))["rank"]) == [1, 2]


def test_a_word_that_only_the_layer_lacks_is_marked_too():
    vectors = {"text": (["a", "b", "c"], np.eye(3) + 1), "visual": (["a", "b"], np.eye(2) + 1)}
    rows = graphdsm.build(vectors=vectors).similarity(pairs=[("a", "b"), ("a", "c")], score="visual")
    assert [row["unknown"] for row in rows] == ["", "c"]


def test_a_matrix_has_every_pair(net):
    with pytest.warns(UserWarning, match="unicorn"):
        rows = net.similarity(matrix=["tax", "unicorn", "dog"])
    assert [row["word"] for row in rows] == ["tax", "unicorn", "dog"]
    assert rows[0]["dog"] == pytest.approx(rows[2]["tax"]) == pytest.approx(net.similarity("dog", "tax"))
    assert rows[1]["dog"] is rows[0]["unicorn"] is None
    with pytest.raises(InputError, match="3,000"):
        net.similarity(matrix=map(str, range(3001)))


def test_among_ranks_beyond_the_stored_neighbours(run, tmp_path):
    words, vectors = [f"w{i}" for i in range(40)], np.random.default_rng(0).random((40, 5))
    graphdsm.build(vectors={"v": (words, vectors)}, n=2).save(tmp_path / "net")
    (tmp_path / "list.txt").write_text("\n".join(words[:6]))
    rows = run("neighbors", tmp_path / "net", "--among", tmp_path / "list.txt", "-n", 4, "--json")
    units = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[:6]
    expected = [(f"w{a}", f"w{b}") for a in range(6) for b in np.argsort(-units @ units[a])[1:5]]
    assert [(row["of"], row["word"]) for row in rows] == expected


def test_stability_is_high_where_the_list_is_sure(net):
    sure = net.neighbors("loan", n=12, resamples=20)
    assert [row.word for row in sure] == [x.word for x in net.neighbors("loan", n=12)]
    assert {row.stability for row in sure if row.word in TOPICS["money"]} == {1}
    assert 0 < np.mean([row.stability for row in net.neighbors("loan", n=3, resamples=20)]) < 0.95


def test_density_and_mean_similarity(net):
    row = next(x for x in net.centrality(n=5, measures=["density", "mean_similarity"]) if x["node"] == "dog")
    near = [net.similarity("dog", x.word) for x in net.neighbors("dog", n=5)]
    assert row["density"] == pytest.approx(np.mean(near))
    others = [net.similarity("dog", word) for word in net.nodes.names if word != "dog"]
    assert row["mean_similarity"] == pytest.approx(np.mean(others), abs=1e-3)


def test_norms_reach_nodes_exports_and_evaluate(folder, run, tmp_path):
    path, words = shutil.copytree(folder, tmp_path / "net.dsm"), " ".join(TOPICS.values()).split()
    norms = [{"Word": word.title(), "Conc.M": f"{place // 12},5"} for place, word in enumerate(words)]
    run("add", path, "--properties", write_table(tmp_path / "norms.csv", norms, ";"))
    net = graphdsm.open(path)
    assert net.graph(n=1).nodes["boat"]["conc_m"] == 1.5 and "conc_m" not in net.graph(n=1).nodes["bank"]
    net.export(tmp_path / "net.graphml", n=1)
    assert nx.read_graphml(tmp_path / "net.graphml").nodes["tax"]["conc_m"] == 2.5
    ratings = [{"word1": a, "word2": b, "score": len(a + b)} for a in words for b in words if a < b]
    groups = run("evaluate", path, write_table(tmp_path / "r.csv", ratings), "--by", "Conc.M", "--json")["groups"]
    assert sum(group["pairs"] for group in groups) == len(ratings) and groups[0]["conc_m"].startswith("low")
    lowest = [tuple(x.values()) for x in ratings if words.index(x["word1"]) // 12 + words.index(x["word2"]) // 12 <= 1]
    assert groups[0]["pairs"] == len(lowest) and groups[0]["spearman"] == pytest.approx(net.evaluate(lowest).spearman)


def test_a_spreadsheet_s_totals_and_errors_are_no_norms_and_a_stray_text_is_named(tmp_path):
    words, path = ["a", "b", "c", "d", "e", "total"], tmp_path / "norms.csv"
    path.write_text("word,size\na,1\nb,2\nc,#DIV/0!\nd,3\ne,4\nTotal,10\n")
    nodes = graphdsm.build(vectors={"v": (words, np.eye(6) + 1)}, properties=path).graph().nodes
    assert [nodes[word].get("size") for word in words] == [1, 2, None, 3, 4, None]
    path.write_text(path.read_text().replace("#DIV/0!", "about 5"))
    with pytest.raises(InputError, match="'size' has numbers, but also 'about 5'"):
        graphdsm.build(vectors={"v": (words, np.eye(6) + 1)}, properties=path)


def test_numbers_are_not_taken_for_a_missing_column_of_words(net):
    with pytest.raises(InputError, match="word1 and word2"):
        net.similarity(pairs=[{"item": 1, "target": "dog", "rt": 500}])


@pytest.mark.parametrize(
    "command",
    [
        "neighbors dog",
        "zones dog --layer latent",
        "why dog cat",
        "compare 1800-1899 1900-1999",
        "compare 1800-1899 1900-1999 bank",
        "centrality",
        "communities",
        "senses bank",
        "activate dog",
        "path dog cat",
        "stats",
    ],
)
def test_every_table_is_also_csv(run, folder, command):
    name, *arguments = command.split()
    rows = read_csv(run(name, folder, *arguments, "--csv"))
    assert rows and len(rows[0]) > 1 and not any(cell.startswith("{") for row in rows for cell in row.values())


def test_csv_is_safe_in_a_spreadsheet():
    text = as_csv([{"=a": "@b", "n": -1.5, "list": ["+c", "d"], "word": "é"}])
    assert text == "\ufeff'=a,n,list,word\n'@b,-1.5,\"'+c, d\",é\n"


@pytest.mark.parametrize(("write", "read"), [(nx.write_graphml, nx.read_graphml), (nx.write_gexf, nx.read_gexf)])
def test_networkx_writes_an_id_for_each_edge(net, tmp_path, write, read):
    graph = pickle.loads(pickle.dumps(net.graph(n=2)))
    assert graph["dog"][net.neighbors("dog")[0].word]["fused"]["rank"] == 1
    write(graph, tmp_path / "net.xml")
    ids = {edge.get("id") for edge in ElementTree.parse(tmp_path / "net.xml").findall(".//{*}edge")}
    assert len(ids) == graph.number_of_edges() == read(tmp_path / "net.xml").number_of_edges()
