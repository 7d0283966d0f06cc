import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm.cli import main
from graphdsm.database.connection import Database


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def expected(fruit, lang):
    return [next(text for own, text in fruit.captions(*shown) if own == lang) for shown in fruit.new.values()]


@pytest.fixture(scope="module")
def aligned_once(fruit, tmp_path_factory):
    path = tmp_path_factory.mktemp("aligned") / "net"
    graphdsm.align(fruit.train, fruit.images).save(path)
    return path


@pytest.fixture
def aligned(aligned_once, tmp_path):
    return shutil.copytree(aligned_once, tmp_path / "aligned")


@pytest.mark.parametrize("lang", ["en", "de", "fr"])
def test_captions_follow_the_picture_in_every_language(captioner, fruit, lang):
    rows = json.loads(run("describe", captioner, *fruit.new, "--lang", lang, "--no-verify", "--json").stdout)
    assert [(row["image"], row["text"]) for row in rows] == list(zip(fruit.new, expected(fruit, lang)))


def test_a_video_is_described(captioner, fruit, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 64))
    for number in range(10):
        writer.write(cv2.imread(str(fruit.images / f"4-{number}.png")))
    writer.release()
    assert graphdsm.describe(captioner, tmp_path / "clip.avi")[0].text == "A plum on the grass."


def test_a_damaged_picture_is_skipped_and_mistakes_are_named(captioner, fruit, tmp_path):
    (tmp_path / "torn.png").write_bytes(b"\x89PNG")
    result = run("describe", captioner, tmp_path / "torn.png", fruit.folder, "--json")
    assert [row["image"] for row in json.loads(result.stdout)] == list(fruit.new)
    assert "torn.png" in result.stderr
    assert "en, de, fr" in run("describe", captioner, fruit.folder, "--lang", "cs").stderr
    assert "absent.png" in run("describe", captioner, fruit.folder, tmp_path / "absent.png").stderr
    assert "--network" in run("describe", captioner, fruit.folder, "--write").stderr
    graphdsm.embed(documents=fruit.train, dimensions=8).save(tmp_path / "words")
    assert "graphdsm align" in run("describe", tmp_path / "words", fruit.folder).stderr


def test_altered_weights_are_refused(captioner, fruit, tmp_path):
    [weights] = shutil.copytree(captioner, tmp_path / "model").rglob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4])
    with pytest.raises(graphdsm.StorageError, match=weights.name):
        graphdsm.describe(tmp_path / "model", fruit.folder)


def test_an_aligned_network_describes_without_torch(aligned, fruit, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "graphdsm", "describe", aligned, *fruit.new, "--lang", "de", "--json"]
    rows = json.loads(subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)
    assert [row["text"] for row in rows] == expected(fruit, "de")
    assert [row.text for row in graphdsm.describe(aligned, list(fruit.new))] == expected(fruit, "en")


def test_the_given_network_and_knowledge_decide_what_is_supported(captioner, fruit, tmp_path):
    lemon = next(path for path, shown in fruit.new.items() if shown == ("lemon", "snow"))
    assert graphdsm.describe(captioner, lemon)[0].unsupported == []
    (tmp_path / "limes.jsonl").write_text(fruit.train.read_text().replace("lemon", "lime"))
    limes = graphdsm.align(tmp_path / "limes.jsonl", fruit.images)
    assert graphdsm.describe(captioner, lemon, network=limes)[0].unsupported == ["lemon"]
    (tmp_path / "facts.tsv").write_text("lemon\tSynonym\tlime\nlemon\tNotAtLocation\tsnow\n")
    [checked] = graphdsm.describe(captioner, lemon, network=limes, knowledge=tmp_path / "facts.tsv", beam=1)
    assert checked.unsupported == ["snow"]


def targets(graph, node, layer):
    return [target for _, target, own in graph.out_edges(node, data="layer") if own == layer]


def test_written_captions_are_linked_and_never_become_evidence(captioner, aligned, fruit, tmp_path):
    first, second = list(fruit.new)[:2]
    namesake = shutil.copy(second, tmp_path / "0-1.png")
    before = graphdsm.describe(aligned, fruit.folder), graphdsm.open(aligned).search("tomato")
    for lang in ("en", "de", "de"):
        pictures = [first, fruit.images / "0-0.png", namesake]
        assert run("describe", captioner, *pictures, "--lang", lang, "--network", aligned, "--write").exit_code == 0
    graph = graphdsm.open(aligned).graph()
    german, english = targets(graph, f"image:{Path(first).name}", "captions")
    assert graph.nodes[german]["text"] == "Eine Tomate auf dem Rasen."
    assert targets(graph, english, "mentions") == [f"word:en:{word}" for word in ("a", "tomato", "on", "the", "grass")]
    described = {source for source, _, layer in graph.edges(data="layer") if layer == "captions"}
    assert described == {"image:new-0.png", "image:0-0.png", "image:0-1.png~2"}
    assert (graphdsm.describe(aligned, fruit.folder), graphdsm.open(aligned).search("tomato")) == before


def test_writing_can_start_a_network(captioner, fruit, tmp_path):
    for _ in range(2):
        graphdsm.describe(captioner, fruit.folder, network=tmp_path / "net", write=True)
    assert graphdsm.open(tmp_path / "net").info()["nodes"] == {"document": 6, "image": 6, "word": 8}


def test_neo4j_holds_the_word_space_and_the_captions_and_describes_alike(aligned, fruit, neo4j_uri, neo4j_login):
    with graphdsm.editing(aligned) as net:
        graphdsm.embed(documents=fruit.train, network=net, dimensions=16)
    written = graphdsm.describe(aligned, fruit.folder, "de", write=True)
    graphdsm.to_neo4j(net := graphdsm.open(aligned))
    assert graphdsm.describe(neo4j_uri, fruit.folder, "de") == written
    with graphdsm.open(neo4j_uri) as remote:
        assert remote.neighbors("plum", "multilingual") == net.neighbors("plum", "multilingual")
        assert remote.translate("plum", "de", layer="multilingual")[0].word == "pflaume"
    query = """
        MATCH (i:Image)-[:CAPTIONS]->(d:Document)-[:MENTIONS]->(:Word {name: 'zitrone', lang: 'de'})
        RETURN i.name, d.text ORDER BY i.name
    """
    with Database(neo4j_login) as db:
        assert [tuple(row) for row in db.read(query)] == [
            ("new-2.png", "Eine Zitrone auf dem Rasen."),
            ("new-3.png", "Eine Zitrone auf dem Schnee."),
        ]
    with pytest.raises(graphdsm.InputError, match="not a database"):
        graphdsm.describe(neo4j_uri, fruit.folder, write=True)


def test_the_recipes_commands_write_the_captions_again(captioner, aligned, fruit, tmp_path, monkeypatch):
    graphdsm.describe(captioner, fruit.folder, "fr", network=aligned, verify=False, write=True)
    graphdsm.describe(aligned, list(fruit.new)[:2], "de", write=True)
    info = graphdsm.open(aligned).info()
    assert "captions in fr were written by a trained captioner" in info["methods"]
    monkeypatch.chdir(Path(aligned).parent)
    for command in info["commands"]:
        assert run(*shlex.split(command)[1:]).exit_code == 0
    assert graphdsm.open("NET").nodes.names == graphdsm.open(aligned).nodes.names
