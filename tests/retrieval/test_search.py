"""search and translate, from Python, the command line, Neo4j and a browser."""

import json
import pickle
import shutil

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

import graphdsm
from graphdsm.cli import main
from graphdsm.core.nodes import Node
from graphdsm.errors import InputError, UnknownWordError
from graphdsm.neighbors.search import top_n
from graphdsm.retrieval import Index, contact_sheet
from graphdsm.retrieval.model import Aligner
from graphdsm.spaces import Cosine


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def test_text_in_either_language_finds_new_pictures(net, shapes):
    assert net.search("BLUE gift", among=shapes.new)[0].name == "blue-gift.png"
    assert net.search("Gift in gru\u0308n", lang="DE", among=shapes.new)[0].name == "green-poison.png"


def test_a_new_picture_finds_documents_old_and_new_and_pictures(net, shapes):
    picture = shapes.new / "red-ball.png"
    assert net.search(image=picture)[0].text == "A red ball."
    assert net.search(image=picture, to="de")[0].text == "Kugel in rot"
    new = [("x", "en", "my blue gift", "present"), ("y", "en", "the ball is red", "toy")]
    assert [hit.name for hit in net.search(image=picture, documents=new)] == ["toy", "present"]
    assert net.search(image=picture, among=shapes.new)[0].name == "red-ball.png"


def test_text_finds_documents_in_another_language(net):
    assert net.search("green gift", to="de")[0].text == "Geschenk in grün"


def test_a_video_is_a_query(net, shapes, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 5, (64, 64))
    for number in range(5):
        video.write(cv2.imread(str(shapes.train / f"blue-poison-{number}.png")))
    video.release()
    assert net.search(image=tmp_path / "clip.avi")[0].text == "A blue poison."


def test_a_large_n_ranks_everything_in_order(net):
    scores = [hit.score for hit in net.search("ball", n=1000)]
    assert len(scores) == 45
    assert scores == sorted(scores, reverse=True)


def test_an_index_gives_a_pictures_own_captions(net):
    assert Index(net).captions("red-gift-3.png", "de") == ["Geschenk in rot"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"text": "zorp blorp"}, "No word of 'zorp blorp'"),
        ({"text": ""}, "No word of"),
        ({"text": "a happy puppy"}, "lack 'happy', 'puppy', which leaves only 'a'"),
        ({"text": "Welpe in Eile", "lang": "de"}, "lack 'welpe', 'eile', which leaves only 'in'"),
        ({"text": "kugel"}, "Try --lang de"),
        ({"text": "ball", "lang": "fr"}, "de, en"),
        ({"text": "ball", "to": "fr"}, "de, en"),
        ({"text": "ball", "to": "de", "among": "."}, "Choose one side"),
        ({"text": "ball", "n": 0}, "at least 1"),
        ({"text": ["ball"]}, "search_many"),
        ({"image": "absent.png"}, "no picture file"),
        ({"image": __file__}, "test_search.py"),
        ({}, "either a text or a picture"),
    ],
)
def test_a_query_that_cannot_be_answered_says_why(net, query, message):
    with pytest.raises(InputError, match=message):
        net.search(**query)


def test_one_unknown_query_among_many_gets_no_ranking(net):
    with pytest.warns(UserWarning, match="number 2, 'zorp'"):
        assert list(map(len, net.search_many(["ball", "zorp", "gift"], n=2))) == [2, 0, 2]


def test_unknown_words_are_named(net):
    with pytest.warns(UserWarning, match="lack 'shiny', 'toy', so the results rest on the other words"):
        assert net.search("a shiny red ball toy")[0].name.startswith("red-ball")
    with pytest.warns(UserWarning, match="number 1, 'a happy puppy'"):
        assert list(map(len, net.search_many(["a happy puppy", "a red ball", "a"], n=2))) == [0, 2, 2]


def test_false_friends_translate_apart(net):
    assert net.translate("gift", "de")[0].word == "geschenk"
    assert net.translate("Gift", "en", lang="de")[0].word == "poison"
    stored, computed = net.translate("red", "de", n=3), net.translate("red", "de", n=50)
    assert [neighbor.rank for neighbor in stored] == [1, 2, 3]
    assert stored == computed[:3]
    with pytest.raises(UnknownWordError, match="--lang de"):
        net.translate("kugel", "de")
    with pytest.raises(InputError, match="--lang"):
        net.translate("gift", "en")


def test_languages_that_share_no_picture_meet_through_their_looks(arrays):
    rows = [row for row in arrays.rows if (row[1] == "en") == (row[0][-1] in "012")]
    net = graphdsm.align(rows, arrays.images)
    assert [net.translate(word, "de")[0].word for word in ("gift", "ball", "blue")] == ["geschenk", "kugel", "blau"]


def test_a_network_with_only_a_word_space_translates_but_does_not_search():
    net, words = graphdsm.Network(), [Node("word", "dog", "en"), Node("word", "cat", "en"), Node("word", "hund", "de")]
    net.add_nodes({word: {} for word in words})
    with pytest.raises(InputError, match="links no languages"):
        net.translate("dog", "de")
    space = Cosine(net.nodes.find(words), np.array([[1, 0], [0.9, 0.1], [0.8, 0.6]]))
    net.add_layer("multilingual", "text", 1, top_n(space, 1), space)
    assert net.translate("dog", "de") == [("hund", pytest.approx(0.8), 1)]
    with pytest.raises(InputError, match="graphdsm align"):
        net.search("dog")


def test_neo4j_alone_gives_the_same_answers(net, shapes, neo4j_uri):
    def answers(net):
        picture = shapes.new / "red-ball.png"
        found = net.search("red gift"), net.search(image=picture, to="de"), net.search("ball", among=shapes.new)
        return (
            found,
            net.translate("gift", "de", n=3),
            net.translate("gift", "de", n=30),
            contact_sheet(net, {"q": found[0]}),
        )

    graphdsm.to_neo4j(net)
    with graphdsm.open(neo4j_uri) as remote:
        assert answers(remote) == answers(net)


def test_the_commands(shapes, tmp_path):
    folder, inputs = tmp_path / "net", ["--documents", shapes.documents, "--images", shapes.train]
    assert "90 documents" in run("align", folder, *inputs)
    assert "--force" in run("align", folder, *inputs, status=1)
    [hit] = run("search", folder, "red ball", "--among", shapes.new, "-n", 1, "--json")
    assert (hit["name"], list(hit)) == ("red-ball.png", ["name", "score"])
    (tmp_path / "queries.txt").write_text("Kugel blau\nGift rot\n")
    found = run(
        "search", folder, "--queries", tmp_path / "queries.txt", "--lang", "de", "--among", shapes.new, "--json"
    )
    assert [hits[0]["name"] for hits in found] == ["blue-ball.png", "red-poison.png"]
    assert "Kugel in rot" in run("search", folder, "--image", shapes.new / "red-ball.png", "--to", "de")
    assert run("translate", folder, "ball", "--to", "de", "--json")[0]["word"] == "kugel"
    assert "exactly one" in run("search", folder, status=2)
    assert "recall@3" in run("evaluate-search", *inputs, "--folds", 2, "--at", 3)


def test_the_commands_take_the_users_own_features(arrays, tmp_path):
    (tmp_path / "documents.tsv").write_text("\n".join("\t".join(row[:3]) for row in arrays.rows))
    np.savez(features := tmp_path / "features.npz", *arrays.images)
    (tmp_path / "new.tsv").write_text("first\t1\t0\t0\t1\t0\t0\nsecond\t0\t0\t1\t0\t1\t0\n")
    run("align", tmp_path / "net", "--documents", tmp_path / "documents.tsv", "--image-features", features)
    found = run(
        "search", tmp_path / "net", "gift", "--among", tmp_path / "new.tsv", "--sheet", tmp_path / "a.html", "--json"
    )
    assert [hit["name"] for hit in found] == ["second", "first"]
    (tmp_path / "a.html").write_text("mine")
    assert "--force" in run("search", tmp_path / "net", "gift", "--sheet", tmp_path / "a.html", status=1)
    assert (tmp_path / "a.html").read_text() == "mine"
    assert "own picture features" in run("search", tmp_path / "net", "gift", "--among", tmp_path, status=1)


def test_the_contact_sheet_shows_pictures_and_keeps_text_as_text(aligned, shapes, tmp_path):
    query = "red ball <img src=x onerror=alert(1)>"
    searches = [([query], 3), ([query, "--among", shapes.new], 3), (["--image", shapes.new / "red-ball.png"], 4)]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        for arguments, pictures in searches:
            run("search", aligned, *arguments, "-n", 3, "--sheet", tmp_path / "sheet.html", "--force")
            page.goto((tmp_path / "sheet.html").as_uri())
            assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * pictures
            assert (
                page.evaluate("[...document.images].map(image => image.width <= image.naturalWidth)")
                == [True] * pictures
            )
            assert page.inner_text("h2").strip() in map(str, arguments)


def test_a_query_in_another_language_than_was_named_draws_a_warning(net):
    with pytest.warns(UserWarning, match="unknown in 'en'. Try --lang de"):
        net.search("gift in grün", lang="en")


def test_a_word_with_no_neighbours_is_led_to_the_layers_that_have_some(shapes):
    with pytest.warns(UserWarning, match="rows that are not in 'en'"):
        net = graphdsm.build(images=shapes.train, tags=shapes.documents)
    assert "kugel" not in net.nodes.names
    graphdsm.align(shapes.documents, shapes.train, net)
    with pytest.warns(UserWarning, match="It has some in: pictures, translation"):
        assert net.neighbors("kugel", lang="de") == []


def test_a_word_finds_its_translation_among_very_few_documents():
    net = graphdsm.align(*graphdsm.demo.toy_documents())
    found = [net.search(word, to="de")[0].text for word in ("dog", "horse", "car", "apple")]
    assert found == ["Hund", "Pferd", "Auto", "Apfel"]


def test_the_model_is_restored_once_until_the_network_changes(net, shapes, monkeypatch):
    restored, restore = [], Aligner.from_bundle
    monkeypatch.setattr(Aligner, "from_bundle", lambda bundle: restored.append(1) or restore(bundle))
    size = len(pickle.dumps(net))
    assert [net.search(query)[0].name[:3] for query in ("red", "blue", "red")] == ["red", "blu", "red"]
    assert (len(restored), len(pickle.dumps(net))) == (1, size)
    swapped = [(image, lang, text.replace("red", "pink")) for image, lang, text in shapes.rows]
    graphdsm.align(swapped, shapes.train, net, force=True)
    assert net.search("pink")[0].name.startswith("red")


@pytest.mark.parametrize("keep_case", [False, True])
def test_documents_and_queries_are_spelled_by_the_networks_rule(arrays, keep_case):
    net = graphdsm.build(["We saw 1,000 Fish.", "A Fish swims."], keep_case=keep_case, forms=True)
    rows = [(image, lang, text.replace("gift", "1,000 Fiﬂ Fish")) for image, lang, text, *_ in arrays.rows]
    graphdsm.align(rows, arrays.images, net)
    graphdsm.embed(documents=rows, network=net, dimensions=8)
    assert {"1,000", "Fifl" if keep_case else "fifl"} <= set(net.nodes.names)
    assert not {"000", "fish" if keep_case else "Fish"} & set(net.nodes.names)
    assert all("gift" in net.search(query)[0].name for query in ("1,000", "FIFL", "fiﬂ"))
