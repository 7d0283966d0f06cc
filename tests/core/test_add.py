import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import graphdsm
from graphdsm.building.sources import SOURCES, Layer, Source
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.spaces import Cosine

pytestmark = pytest.mark.filterwarnings("ignore:.*has no neighbours")

VECTORS = "xa 1 0 0\nXB 0.9 0.1 0\nya 0 1 0\nyb 0.1 0.9 0.1\nrare 0 0 1\nonly 0.1 0 1\ndogs 1 1 0\ndog 1 0 1\n"


@pytest.fixture
def project(world, tmp_path, monkeypatch):
    """A folder with the world's text in two files, its pictures and some vectors; it is the working directory."""
    folder = tmp_path / "project"
    shutil.copytree(world / "photos", folder / "photos")
    shutil.copy(world / "tags.tsv", folder)
    lines = (world / "corpus.txt").read_text().splitlines()
    (folder / "a.txt").write_text("\n".join([*lines[:500], "xa dogs", "dogs xb", "rare xa"]))
    (folder / "b.txt").write_text("\n".join([*lines[500:], "ya dog", "dog yb"]))
    (folder / "v.vec").write_text(VECTORS)
    monkeypatch.chdir(folder)
    return folder


def assert_same(found, expected):
    assert found.layers == expected.layers
    assert found.manifest.default_layer == expected.manifest.default_layer
    assert found.nodes == expected.nodes
    for layer in expected.layers:
        a, b = found.store.edges(layer), expected.store.edges(layer)
        assert np.array_equal(a.source, b.source) and np.array_equal(a.target, b.target), layer
        assert np.allclose(a.weight, b.weight, atol=1e-5), layer


TEXT, MORE, PICTURES = ["--text", "a.txt"], ["--text", "b.txt"], ["--images", "photos", "--tags", "tags.tsv"]
VECS, TWO = ["--vectors", "v=v.vec"], ["--min-count", 2]


@pytest.mark.parametrize(
    "steps",
    [[TEXT + TWO, MORE], [TEXT + TWO, VECS], [TEXT, PICTURES], [VECS, TEXT + TWO], [VECS, PICTURES, TEXT, MORE]],
    ids=["more text", "vectors", "pictures", "text after vectors", "all"],
)
def test_adding_gives_what_one_build_would(run, project, steps):
    run("build", "whole", *(argument for step in steps for argument in step), "-n", 6)
    run("build", "grown", *steps[0], "-n", 6)
    for step in steps[1:]:
        run("add", "grown", *step)
    assert_same(graphdsm.open("grown"), graphdsm.open("whole"))


def test_fusions_follow_their_parts(project):
    def fused(net):
        net.fuse(["cooc", "latent"], "add", "sum")
        net.fuse(["sum", "fused"], "union", "either", n=4)
        return net

    grown = fused(graphdsm.build("a.txt"))
    identity = grown.manifest.identity
    grown.add("b.txt")
    assert_same(grown, fused(graphdsm.build(["a.txt", "b.txt"])))
    assert grown.manifest.identity == identity != ""


def test_more_text_drops_no_word(project):
    net = graphdsm.build("a.txt")
    assert "dogs" in net.nodes.names
    net.add("b.txt", min_count=3)
    assert net.neighbors("rare", "cooc")[0].word == "xa"
    assert net.nodes.properties(net.nodes.names.index("dog")) == {"forms": ["dogs"], "frequency": 4}


def test_earlier_sources_are_found_after_a_move_and_named_when_they_are_not(run, project, monkeypatch):
    run("build", "net", *TEXT)
    moved = project.rename(project.with_name("moved"))
    monkeypatch.chdir(moved.parent)
    text = (moved / "a.txt").read_text()
    (moved / "a.txt").write_text(text + "\nxa xb")
    assert "a.txt has changed" in run("add", "moved/net", "--text", "moved/b.txt", fails=True)
    (moved / "a.txt").unlink()
    assert "a.txt is missing" in run("add", "moved/net", "--text", "moved/b.txt", fails=True)
    assert "v" in run("add", "moved/net", "--vectors", "v=moved/v.vec", "--json")["layers"]
    (moved / "a.txt").write_text(text)
    assert run("add", "moved/net", "--text", "moved/b.txt", "--json")["report"]["text"]["sentences"] == 905


def test_a_folder_that_is_given_again_counts_once_as_it_now_is(run, project):
    Path("corpus").mkdir()
    shutil.copy("a.txt", "corpus")
    run("build", "net", "--text", "corpus")
    shutil.copy("b.txt", "corpus")
    assert run("add", "net", "--text", "corpus", "--json")["report"]["text"]["sentences"] == 905


def test_more_pictures_go_through_the_stored_encoder(project):
    header, *rows = Path("tags.tsv").read_text().splitlines()
    Path("first.tsv").write_text("\n".join([header, *rows[:30]]))
    Path("second.tsv").write_text("\n".join([header, *rows[30:], "0.png\tnovel"]))
    shutil.copytree("photos", "others")
    net = graphdsm.build(images="photos", tags="first.tsv")
    encoder = dict(net.store.attachment("visual_encoder"))
    net.add(images="others", tags="second.tsv")
    assert np.array_equal(net.store.attachment("visual_encoder")["picture_axes"], encoder["picture_axes"])
    assert net.manifest.report["pictures"]["read"] == 61
    assert net.neighbors("novel")[0].word[0] in "xu"


def test_what_cannot_be_added_changes_nothing(project):
    net = graphdsm.build(["xa xb xc", "xa xc"], vectors={"v": "v.vec"})
    before = net.store
    for options, message in [
        ({"text": "b.txt"}, "did not come from a file"),
        ({"vectors": {"v": "v.vec"}}, "another name"),
        ({"vectors": {"w": "v.vec"}, "lang": "de"}, "--lang holds for the whole network"),
        ({"vectors": {"w": "none.vec"}}, "none.vec"),
        ({}, "nothing to build from"),
    ]:
        with pytest.raises(graphdsm.InputError, match=message):
            net.add(**options)
        assert net.store is before


def test_a_version_1_network_takes_vectors_and_refuses_text(project):
    net = graphdsm.open(Path(__file__).parents[1] / "formats" / "version-1")
    unchanged = net.similarity("xc", "yc")
    with pytest.raises(graphdsm.InputError, match="no record of text"):
        net.add("a.txt")
    net.add(vectors={"v": "v.vec"})
    assert net.manifest.layer().parts[-1] == "v" and net.similarity("xc", "yc") == pytest.approx(unchanged)


def test_the_recorded_commands_make_the_network_again(run, project):
    run("build", "my net", "--text", project / "a.txt", "--stopwords", "en", "--forms", "-n", 5)
    run("add", "my net", *VECS, "--modality", "v=taste")
    run("fuse", "my net", "cooc", "v", "--how", "multiply")
    info, printed = run("info", "my net", "--json"), run("info", "my net")
    assert str(project) not in printed + (project / "my net" / "manifest.json").read_text()
    assert "503 sentences" in info["methods"] and graphdsm.__version__ in info["methods"]
    step = info["recipe"]["steps"][0]
    assert len(step["inputs"][0]["sha256"]) == 64 and step["used"].items() >= {("min_count", 1), ("latent_window", 5)}
    Path("my net").rename("first")
    for line in printed.partition("To make it again")[2].splitlines()[2:]:
        run(*shlex.split(line)[1:])
    assert graphdsm.open("my net").manifest == graphdsm.open("first").manifest


def test_building_again_names_the_added_layers_that_go(run, project):
    from click.testing import CliRunner

    from graphdsm.cli import main

    run("build", "net", *TEXT)
    run("add", "net", *VECS)
    run("fuse", "net", "cooc", "v", "--how", "union")
    assert "added to net: v, union." in CliRunner().invoke(main, ["build", "net", *TEXT, "--force"]).stderr


def test_a_source_may_give_edges_alone(project, monkeypatch):
    class Rhymes(Source):
        options, own_layers = ("vectors",), ("rhyme",)
        check = classmethod(lambda cls, request: None)

        def read(self, requests):
            self.vocabularies = [{"cat", "hat"}]

        def layers(self, net):
            cat, hat = net.nodes.find_words(["cat", "hat"], "en")
            yield Layer("rhyme", "sound", edges=Edges.of([cat], [hat], [0.5], [1]))

    monkeypatch.setattr("graphdsm.building.add.SOURCES", [*SOURCES, Rhymes])
    net = graphdsm.build(vectors={"v": "v.vec"})
    assert net.neighbors("cat", "rhyme", 1) == [("hat", 0.5, 1)] and net.manifest.default_layer == "v"


def test_an_unknown_words_id_is_no_node(net):
    ids = net.nodes.find([Node("word", "w00", "en"), Node("word", "yeti", "en")])
    with pytest.raises(graphdsm.InputError, match="no node's"):
        net.add_layer("mine", "text", 1, Edges.of(ids[:1], ids[1:], [1], [1]))
    net.add_layer("mine", "text", 1, Edges.concatenate([]), Cosine(ids, np.eye(2)))
    assert net.vectors("mine")[0] == ["w00"]
