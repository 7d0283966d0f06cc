import gzip
import unicodedata

import numpy as np
import pytest

import graphdsm
from graphdsm.store.picture_links import word_pictures
from graphdsm.store.thumbnails import read_thumbnails


def near(net, word, layer=None):
    return [(x.word, round(x.weight, 6)) for x in net.neighbors(word, layer)]


def test_every_layer_finds_the_topics(world_net):
    net = graphdsm.open(world_net)
    assert net.layers == ["cooc", "context", "latent", "visual", "fused"]
    for layer in net.layers:
        assert {x.word[0] for x in net.neighbors("yc", layer, 4)} == {"y"}
    assert {x.word[0] for x in net.neighbors("yh", n=4)} == {"y"}, "a word with no picture keeps its text neighbours"
    assert net.neighbors("unsaid")[0].word[0] == "x", "a word that only tags pictures is kept"
    (picture,) = word_pictures(net, ["yc"])["yc"]
    assert read_thumbnails(net, [picture])[picture].startswith(b"\xff\xd8")


def test_the_paper_preset_keeps_only_words_that_every_source_knows(world_inputs):
    names = graphdsm.build(**world_inputs, preset="paper").nodes.names
    assert names == [letter + ending for letter in "xyz" for ending in "abcdefg"]


def test_awkward_pictures_are_reported_and_the_build_goes_on(inputs):
    net = graphdsm.build(images=inputs, tags=inputs / "tags.tsv", preset="paper")
    report = net.manifest.report["pictures"]
    assert (report["featureless"], list(report["reasons"])) == (2, ["truncated.jpg"])
    assert net.graph().degree(["fog", "torn"]) and not any(degree for _, degree in net.graph().degree(["fog", "torn"]))


def test_lexicon_stop_words_and_accents(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Café")
    (tmp_path / "t.txt.gz").write_bytes(gzip.compress(f"The café sells ice cream. The {decomposed} shut.".encode()))
    options = {"text": tmp_path / "t.txt.gz", "min_count": 2}
    assert graphdsm.build(**options, stopwords=["THE"]).nodes.names == ["café"]
    lexicon = ["Ice  Cream", decomposed, "yeti"]
    assert graphdsm.build(**options, lexicon=lexicon).nodes.names == ["café"]
    net = graphdsm.build(options["text"], lexicon=lexicon)
    assert net.nodes.names == ["café", "ice cream"]
    assert net.nodes.columns["frequency"] == [2, 1]
    assert net.neighbors(decomposed, "cooc")[0].word == "ice cream"
    assert net.manifest.report["words"]["absent_examples"] == ["yeti"]


def test_awkward_vectors(inputs):
    def build(name):
        return graphdsm.build(vectors={"v": inputs / name})

    assert near(build("tiny.vec"), "oak") == [("elm", 0.8)]
    assert near(build("zero-nan.vec"), "kiln") == [("oven", 0.8), ("stove", 0.6)]
    assert set(build("zero-nan.vec").manifest.report["vectors v"]["reasons"]) == {"void", "smudge", "huge"}
    assert build("spaces.vec").similarity("otter", "Sea Otter") == pytest.approx(0.8)
    assert "R&D<x>" in build("control-chars.vec").nodes.names
    assert build("tiny.vec").manifest.default_layer == "v"


def test_vectors_keep_their_case_unless_they_must_meet_text(tmp_path):
    vectors = {"v": (["Apple", "apple", "Paris", "pear"], np.array([[1, 0], [0, 1], [1, 1], [0.1, 1]]))}
    alone = graphdsm.build(vectors=vectors)
    assert [alone.neighbors(word)[0].word for word in ("Apple", "apple", "APPLE", "paris")] == ["Paris", *["pear"] * 3]
    assert graphdsm.build(vectors=vectors, lexicon=["paris", "apple"]).nodes.names == ["Paris", "apple"]
    (tmp_path / "t.txt").write_text("An apple in Paris")
    mixed = graphdsm.build(text=tmp_path / "t.txt", vectors=vectors)
    assert near(mixed, "Apple", "v")[0][0] == "pear"
    assert list(mixed.manifest.report["vectors v"]["reasons"]) == ["Apple"]


@pytest.mark.parametrize("text", ["word", "a a a", "one\ntwo\nthree", "a b\na b"])
def test_the_smallest_texts_build(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    net = graphdsm.build(text=tmp_path / "t.txt")
    net.save(tmp_path / "net")
    assert set(graphdsm.open(tmp_path / "net").graph()) == set(text.split())
    assert net.similarity(text.split()[0], text.split()[0]) == 1


def test_the_same_input_gives_the_same_build(world_inputs, world_net):
    assert graphdsm.build(**world_inputs, n=12).manifest == graphdsm.open(world_net).manifest
