"""Networks from files as people collect them."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm.cli import main


@pytest.fixture(autouse=True)
def among_the_files(inputs, monkeypatch):
    monkeypatch.chdir(inputs / "collected")


def counts(net):
    return dict(zip(net.nodes.names, net.nodes.frequencies(net.nodes.ids()).tolist()))


@pytest.mark.parametrize(
    ("text", "options", "sentences", "words"),
    [
        ("treebank.conllu", {}, 2, "otters eat fish herons wait"),
        ("tagged.txt", {}, 2, "the otter swims heron waits"),
        ("wikijson", {"lang": "de"}, 3, "der bär läuft die möwe fliegt schläft"),
        ("film.srt", {}, 2, "the otter swims across river heron waits"),
        ("leipzig-sentences.txt", {}, 3, "the otter eats fish heron frogs fox hens"),
        ("excel-1252.csv", {"encoding": "cp1252"}, 1, "the café sells crêpes"),
        ("french.txt", {"lang": "fr", "stopwords": "french-stop.txt"}, 2, "histoire eau il boit est abord"),
        ("tweets.csv", {}, 4, "rt river_fan otters herons wildlife don't swim good film bad ending"),
    ],
)
def test_words_and_sentences(text, options, sentences, words):
    net = graphdsm.build(text, forms=True, **options)
    assert {name.replace(" ", "_") for name in net.nodes.names} == set(words.split())
    assert net.manifest.report["text"]["sentences"] == sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ligatures.txt", {"fish": 2, "flower": 2}),
        ("arabic.txt", {"كتاب": 3}),
        ("hyphenated.txt", {"information": 2, "government": 2}),
    ],
)
def test_one_word_in_several_spellings(text, expected):
    assert expected.items() <= counts(graphdsm.build(text, forms=True)).items()


def test_queries_and_lists_are_spelled_as_the_text_is():
    text = ["Dr. Fox likes C++, C# and .NET, not C or asp.net.", "McDonald's sends e-mail about ice_cream and ﬁsh."]
    lexicon = ["Dr.", "c++", "C#", ".net", "c", "McDonald’s", "E-mail", "ice cream", "ｆｉｓｈ"]
    net = graphdsm.build(text, lexicon=lexicon, forms=True)
    assert counts(net) == dict.fromkeys(["dr", "c++", "c#", ".net", "c", "mcdonald", "e-mail", "ice cream", "fish"], 1)
    assert all(word in net for word in [*lexicon, "ice_cream", "ice-cream"])


def test_entries_that_end_in_a_number():
    net = graphdsm.build("models.txt", lexicon="models-lexicon.txt")
    assert net.nodes.names == ["phone 12", "phone 13", "tablet 7"]


def test_underscores_in_keys_are_spaces():
    net = graphdsm.build("shop.txt", vectors={"v": "phrases.vec"}, lexicon="phrase-lexicon.txt")
    assert net.similarity("ice cream", "cake", score="v") == pytest.approx(0.8)
    assert net.evaluate("phrase-ratings.tsv", score="v").covered == 5


def test_keys_with_a_prefix_meet_the_text():
    net = graphdsm.build("shop.txt", vectors={"v": "numberbatch.txt"})
    assert [name for name in net.nodes.names if "cake" in name or "kuchen" in name] == ["cake"]
    assert counts(net)["cake"] == 1
    assert net.similarity("cake", "park", score="v") == pytest.approx(0.8)


def test_vectors_alone_lose_no_key(write):
    path = write("v.vec", "bank_NOUN 1 0\nriver_NOUN 1 1\nbank_VERB 0 1\n")
    assert graphdsm.build(vectors={"v": path}).nodes.names == ["bank", "bank VERB", "river"]
    assert graphdsm.build(vectors={"v": (["a_1", "a_2"], np.eye(2))}).nodes.names == ["a_1", "a_2"]


@pytest.mark.parametrize("ending", [".vec", ".bin"])
def test_an_export_reads_back_as_it_was(tmp_path, ending):
    text = ["We ate ice cream with snake_case.", "We ate 1,000 cakes with c++ in the park."]
    net = graphdsm.build(text, phrases=["ice cream", "c++"])
    net.export(tmp_path / f"v{ending}", "latent")
    words, matrix = graphdsm.build(vectors={"v": tmp_path / f"v{ending}"}).vectors("v")
    assert words == net.vectors("latent")[0]
    np.testing.assert_allclose(matrix, net.vectors("latent")[1], atol=1e-5)


def test_sources_that_share_no_word_draw_a_warning():
    with pytest.warns(UserWarning, match="share almost no words"):
        graphdsm.build("french.txt", vectors={"v": "phrases.vec"})


@pytest.mark.parametrize(("folder", "words"), [("classes", "heron otter"), ("sidecar", "fox heron otter river")])
def test_a_folder_of_pictures_is_its_own_tags(folder, words):
    assert graphdsm.build(images=folder, tags=folder).nodes.names == words.split()


def test_the_report_says_how_files_were_read_and_add_reads_them_so_again(write, tmp_path):
    table = write("c/qa.csv", "question,answer\nDo otters swim?,They swim in cafés.\n".encode("cp1252"))
    net = str(tmp_path / "c/net.dsm")
    options = ["--column", "answer", "--encoding", "cp1252", "--lines", "keep", "--forms"]
    built = CliRunner().invoke(main, ["build", net, "--text", str(table.parent), *options])
    assert "Read 'qa.csv' as a table, text from 'answer' and not from 'question'" in built.output
    for name in ("edges.tsv", "edges.parquet", "vectors.txt", "page.html"):
        graphdsm.open(net).export(tmp_path / "c" / name, "latent")
    added = CliRunner().invoke(main, ["add", net, "--text", "tagged.txt", "--json"])
    formats = json.loads(added.stdout)["report"]["text"]["formats"]
    assert [group["files"] for group in formats] == [["qa.csv"], ["tagged.txt"]]
    assert set(graphdsm.open(net).nodes.names) == {
        "they",
        "swim",
        "in",
        "cafés",
        "the",
        "otter",
        "swims",
        "heron",
        "waits",
    }


def test_a_link_is_no_word_of_an_annotated_corpus(write):
    path = write("c.vrt", "<s>\nSee\tVB\nhttps://x.org/a\tNN\notters\tNNS\n</s>\n")
    assert graphdsm.build(path, forms=True).nodes.names == ["otters", "see"]


def test_the_words_of_an_alignment_meet_those_of_the_text():
    documents, images = graphdsm.demo.toy_documents()
    documents = [(image, lang, text.replace("horse", "ｈｏｒｓｅ")) for image, lang, text, *_ in documents]
    net = graphdsm.align(documents, images, graphdsm.build(["A horse eats hay.", "A dog barks."]))
    assert "ｈｏｒｓｅ" not in net.nodes.names
    assert net.translate("horse", to="de")[0].word == "pferd"
