import csv
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest

import graphdsm
from graphdsm import InputError, StorageError
from graphdsm.core.nodes import Node
from graphdsm.exports import selection

INPUTS = Path(__file__).parents[1] / "inputs"
FORMULAS = ["=1+1", "+x", "-ing", "@a", " =b", "\t=c", "'=1+1", "''-"]
AWKWARD = [*json.loads((INPUTS / "awkward-words.json").read_text()), *FORMULAS, "R&D<x>", "{}", "'tis", "null", "007"]
AWKWARD += ["a\rb", "a b", "a\tb", "]]>", "हिन्दी", "🐕"]
FORMATS = ["graphml", "gexf", "tsv", "parquet"]
COLUMNS = ["source", "target", "layer", "modality", "weight", "rank", "distance"]


def read_graph(path):
    return nx.read_graphml(path) if path.suffix == ".graphml" else nx.read_gexf(path)


def rows_of(graph):
    return sorted((a, b, *(data[key] for key in COLUMNS[2:])) for a, b, data in graph.edges(data=True))


def read_rows(path):
    if path.suffix == ".parquet":
        return sorted(pl.read_parquet(path).select(COLUMNS).rows())
    if path.suffix != ".tsv":
        return rows_of(read_graph(path))
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    assert header == COLUMNS

    def text(cell):
        return re.sub(r"^'(?='*(\s*[=+\-@＝＋－＠]|[\t\r\n]))", "", cell)

    return sorted((*map(text, row[:4]), float(row[4]), int(row[5]), float(row[6])) for row in rows)


def ring(words):
    return [(a, b, 0.3) for a, b in zip(words, words[1:] + words[:1])]


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize("part", [{}, {"n": 2, "layers": "two"}, {"words": "w1", "radius": 2, "n": 2}])
def test_a_file_holds_what_the_graph_holds(tangle, tmp_path, monkeypatch, ending, part):
    monkeypatch.setattr(selection, "BLOCK_EDGES", 50)
    net, path = tangle(0), tmp_path / f"net [1].{ending}"
    graph = net.graph(**part)
    assert net.export(path, **part) == (str(path), len(graph), graph.number_of_edges())
    assert read_rows(path.rename(tmp_path / f"net.{ending}")) == rows_of(graph) != []


@pytest.mark.parametrize("ending", FORMATS)
def test_awkward_words_come_back(drawn, tmp_path, ending):
    net = drawn(one=ring(AWKWARD), two=ring(AWKWARD))
    net.export(path := tmp_path / f"net.{ending}")
    assert read_rows(path) == rows_of(net.graph())


@pytest.mark.parametrize("ending", FORMATS)
def test_a_layer_with_no_edges_gives_a_valid_file(drawn, tmp_path, ending):
    drawn({"a": {}}, one=[]).export(path := tmp_path / f"net.{ending}")
    assert read_rows(path) == []


@pytest.mark.parametrize("ending", FORMATS[:2])
def test_one_language_s_layers_of_a_mixed_network_name_words_plainly(drawn, tmp_path, ending):
    net = drawn(one=[("gift", "present", 1)], across=[("poison", Node("word", "gift", "de"), 1)])
    net.export(path := tmp_path / f"net.{ending}", "one")
    assert set(read_graph(path)) == set(net.graph(layers="one")) == {"gift", "present", "poison"}
    assert (
        set(net.communities("one").membership) == {row["node"] for row in net.centrality("one")} == {"gift", "present"}
    )
    assert set(net.communities("across").membership) == {"word:en:poison", "word:de:gift"}


def test_no_cell_starts_a_formula(drawn, tmp_path):
    drawn(one=ring(AWKWARD)).export(path := tmp_path / "net.tsv")
    with path.open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file, delimiter="\t") for cell in row}
    assert not [cell for cell in cells if cell.lstrip()[0] in "=+-@"]
    assert {"'=1+1", "''=1+1", "'tis", "007"} <= cells


@pytest.mark.parametrize(("ending", "kind"), [("graphml", "label"), ("gexf", "kind")])
def test_parallel_edges_keep_their_own_ids_and_kinds(drawn, tmp_path, monkeypatch, ending, kind):
    monkeypatch.setattr(selection, "BLOCK_EDGES", 2)
    drawn(one=ring(list("abcde")), two=ring(list("abcde"))).export(path := tmp_path / f"net.{ending}")
    edges = ElementTree.parse(path).findall(".//{*}edge")
    assert len({edge.get("id") for edge in edges}) == 10
    assert len({(edge.get("source"), edge.get("target"), edge.get(kind)) for edge in edges}) == 10


@pytest.mark.parametrize("ending", FORMATS[:2])
def test_characters_that_xml_forbids(drawn, tmp_path, ending):
    graphdsm.build(vectors={"v": INPUTS / "control-chars.vec"}, keep_case=True).export(path := tmp_path / f"a.{ending}")
    assert set(read_graph(path)) == {"page␌break", "pagebreak", "esc␛ape", "R&D<x>"}
    drawn(one=ring(["a\f", "a␌", "a␌′", "\ufffe", "\uffff", "\0"])).export(path, force=True)
    assert set(read_graph(path)) == {"a␌′′", "a␌", "a␌′", "\ufffd", "\ufffd′", "␀"}


@pytest.mark.parametrize("ending", FORMATS[:2])
def test_nodes_keep_their_kinds_and_properties(drawn, tmp_path, ending):
    document, gift = Node("document", "d1", "de"), Node("word", "gift", "de")
    properties = {document: {"text": "<b>\x01", "label": "art", "x&y": 1}, "gift": {"frequency": 7, "x&y": 0.5}}
    properties[gift] = {"seen": True, "tags": ["a", 1]}
    drawn(properties, one=[("gift", document, 1), (gift, document, 1)]).export(path := tmp_path / f"net.{ending}")
    nodes = read_graph(path).nodes
    assert nodes["document:d1"].items() >= {"label": "d1", "node label": "art", "text": "<b>␁", "x&y": 1.0}.items()
    assert nodes["word:en:gift"].items() >= {"kind": "word", "lang": "en", "frequency": 7, "x&y": 0.5}.items()
    assert nodes["word:de:gift"].items() >= {"label": "gift", "seen": True, "tags": '["a", 1]'}.items()


@pytest.mark.parametrize("ending", ["vec", "bin"])
def test_vectors_build_the_same_network_again(themes, tmp_path, ending):
    path = tmp_path / f"net.{ending}"
    assert themes.export(path)[1:] == (121, 0)
    words, vectors = graphdsm.build(vectors={"again": path}).vectors()
    assert words == themes.vectors()[0]
    assert vectors == pytest.approx(themes.vectors()[1], abs=1e-6)
    with pytest.raises(InputError, match="one whole layer"):
        themes.export(path, words="bank", force=True)


def test_a_file_is_replaced_only_with_force(command, themes_folder, tmp_path):
    (path := tmp_path / "mine.tsv").write_text("mine")
    path.chmod(0o600)
    assert "--force" in command("export", themes_folder, path, status=1).stderr
    assert path.read_text() == "mine"
    written = command("export", themes_folder, path, "-n", 2, "--force", "--json").json
    assert written == {"path": str(path), "nodes": 121, "edges": 242}
    assert len(read_rows(path)) == 242
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("ending", FORMATS)
def test_an_interrupted_export_leaves_the_old_file_and_nothing_else(themes, tmp_path, monkeypatch, ending):
    def interrupted(self, blocks=selection.Selection.blocks):
        yield next(blocks(self))
        raise KeyboardInterrupt

    monkeypatch.setattr(selection.Selection, "blocks", interrupted)
    (path := tmp_path / f"net.{ending}").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        themes.export(path, force=True)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_a_second_export_is_told_and_a_killed_one_is_cleared_up(command, themes_folder, tmp_path):
    script = "import os, graphdsm.cli as c; os.fsync = lambda _: input('written\\n'); c.main()"
    (path := tmp_path / "net.parquet").write_text("old")
    arguments = ["export", themes_folder, path, "--force"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, *arguments], **pipes) as first:
        assert first.stdout.readline() == b"written\n"
        assert "Another process is writing" in command(*arguments, status=1).stderr
        first.kill()
    assert path.read_text() == "old"
    command(*arguments)
    assert list(tmp_path.iterdir()) == [path]
    assert len(pl.read_parquet(path))


@pytest.mark.parametrize("ending", ["tsv", "parquet"])
def test_a_write_that_fails_gives_one_message(themes_folder, tmp_path, ending):
    script = "import resource, graphdsm.cli as c; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); c.main()"
    arguments = [sys.executable, "-B", "-c", script, "export", themes_folder, tmp_path / f"net.{ending}"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert result.returncode == 1
    assert re.fullmatch(r"Error: Cannot write .*File too large.*\n", result.stderr)
    assert list(tmp_path.iterdir()) == []


def test_bad_places_are_named(themes, tmp_path):
    with pytest.raises(InputError, match=r"End it with one of \.graphml"):
        themes.export(tmp_path / "net.xlsx")
    with pytest.raises(StorageError, match=r"Cannot write .*missing"):
        themes.export(tmp_path / "missing" / "net.tsv")
    (tmp_path / "folder.tsv").mkdir()
    with pytest.raises(StorageError, match="is not a file"):
        themes.export(tmp_path / "folder.tsv", force=True)
