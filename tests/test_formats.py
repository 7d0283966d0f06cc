"""What users stored opens whole. The fixtures are never made again: every release must give these answers."""

import json
from pathlib import Path

import pytest

import graphdsm
from graphdsm.database import drop, run_query
from graphdsm.database.connection import Database
from tests.captioning.drawings import draw
from tests.database.common import restore

FORMATS = Path(__file__).with_name("formats")

pytestmark = pytest.mark.filterwarnings("ignore:.*has no neighbours")


def files(folder):
    return sorted(path.name for path in folder.rglob("*") if path.name != "lock")


def check_version_1(net, copy):
    answers = json.loads((FORMATS / "version-1.json").read_text())
    assert {layer: [x.word for x in net.neighbors("xa", layer, 3)] for layer in net.layers} == answers["neighbors"]
    for layer, value in answers["similarity"].items():
        assert net.similarity("xa", "yb", "sum", score=layer) == pytest.approx(value, abs=1e-6)
    assert [hit.name for hit in net.search("xaen", lang="de", n=2)] == answers["search"]
    assert net.search(image=FORMATS.with_name("inputs") / "reference.png")
    net.save(copy)
    assert files(copy) == files(FORMATS / "version-1")


def test_a_network_folder_of_version_1(tmp_path):
    check_version_1(graphdsm.open(FORMATS / "version-1"), tmp_path / "copy")


def test_a_neo4j_graph_of_version_1(neo4j_uri, neo4j_login, tmp_path):
    """The fixture is all that a load of the folder left in a database."""
    with Database(neo4j_login) as db:
        restore(db, 1)
        with graphdsm.open(neo4j_uri) as net:
            check_version_1(net, tmp_path / "copy")
        assert [row["word"] for row in run_query("neighbors", word="xa", layer="latent", n=3)] == ["xd", "xb", "xc"]
        assert drop() and not db.read("MATCH (n) RETURN n")


def test_a_network_folder_of_version_2(tmp_path):
    """It has lemmas, slices, properties, a recipe, packed arrays, and its sentences beside it."""
    answers = json.loads((FORMATS / "version-2.json").read_text())
    graphdsm.open(FORMATS / "version-2").save(tmp_path / "copy")
    for net in map(graphdsm.open, (FORMATS / "version-2", tmp_path / "copy")):
        assert {layer: [x.word for x in net.neighbors("dogs", layer, 3)] for layer in net.layers} == answers[
            "neighbors"
        ]
        for layer, value in answers["similarity"].items():
            assert net.similarity("dog", "cat", score=layer) == pytest.approx(value, abs=1e-6)
        evidence = net.why("dog", "cat", n=100)
        assert evidence["count"] == answers["count"] and answers["why"] in [x["text"] for x in evidence["sentences"]]
        first = net.compare("1800-1899", "1900-1999")[0]
        assert (first.word, first.significant, net.graph().nodes["boat"]["size"]) == ("bank", True, 5)
    assert graphdsm.open(FORMATS / "version-2").info()["commands"] == answers["commands"]


@pytest.mark.parametrize(
    ("lang", "captions"),
    [
        ("en", ["A tomato on the grass.", "A plum on the snow."]),
        ("de", ["Eine Tomate auf dem Rasen.", "Eine Pflaume auf dem Schnee."]),
        ("fr", ["Voici tomate sur l'herbe.", "Voici prune sur la neige."]),
    ],
)
def test_a_captioner_of_version_1(tmp_path, lang, captions):
    draw("tomato", "grass", (0, 2)).save(tmp_path / "a.png")
    draw("plum", "snow", (5, 2)).save(tmp_path / "b.png")
    found = graphdsm.describe(FORMATS / "captioner-1", tmp_path, lang)
    assert [(one.text, one.unsupported) for one in found] == [(caption, []) for caption in captions]
