# ruff: noqa: F811
import json
import re
from urllib.parse import unquote, urljoin

import pytest
import requests
from click.testing import CliRunner
from playwright.sync_api import expect

import graphdsm
from graphdsm import database, demo
from graphdsm.cli import main
from graphdsm.database.browser.statements import Statements
from graphdsm.database.server.process import Server
from graphdsm.demo.emoji import head_word
from graphdsm.wordnet import WordNet
from tests.database.neo4j_browser import Browser, captions, offline_page
from tests.explorer.chromium import browser, labels, settled  # noqa: F401


@pytest.fixture(scope="module")
def net(demo_home):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in demo_home.items():
            patch.setenv(name, value)
        for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
            patch.delenv(f"NEO4J_{name}", raising=False)
        yield demo.network()
        database.stop()


@pytest.fixture(scope="module")
def wordnet():
    return WordNet()


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_picture_is_tagged_with_what_it_shows(wordnet):
    heads = {"grinning cat with smiling eyes": "cat", "guide dog": "dog", "hot dog": None, "grapes": "grape"}
    heads |= {"rose": "rose", "office building": "building", "Santa Claus": None}
    assert {name: head_word(name, wordnet) for name in heads} == heads


def test_base_forms(wordnet):
    forms = {"dogs": "dog", "cities": "city", "barked": "bark", "geese": "goose", "glass": "glass", "was": "was"}
    assert {word: wordnet.base_form(word) for word in forms} == forms


@pytest.mark.parametrize(
    ("word", "layer", "expected"),
    [
        ("dog", "latent", {"hound", "terrier", "poodle"}),
        ("dog", "visual", {"horse", "cow", "donkey", "ox", "poodle"}),
        ("apple", "visual", {"tomato", "pear", "tangerine", "peach"}),
        ("car", "visual", {"taxi", "bus", "truck"}),
        ("bank", None, {"loan", "savings", "banker", "deposit", "credit"}),
    ],
)
def test_neighbours_make_sense(net, word, layer, expected):
    assert len(expected & {neighbor.word for neighbor in net.neighbors(word, layer)}) >= 2


def test_other_languages(net):
    assert [net.translate("dog", lang)[0].word for lang in ("de", "es", "fr", "it")] == [
        "hund",
        "perro",
        "chien",
        "cane",
    ]
    assert net.search("una manzana roja", lang="es")[0].name == "red-apple.png"


@pytest.fixture(scope="module")
def output(net):
    return run("demo", "--no-browser")


@pytest.fixture(scope="module")
def link(output):
    return re.search(r"http://\S+/browser/\S+", output)[0]


@pytest.fixture(scope="module")
def logged_in(browser, link):
    with Browser.opened(browser, link, Server().password) as neo4j_browser:
        yield neo4j_browser


def near(net, word, layer=None):
    return {neighbor.word for neighbor in net.neighbors(word, layer)}


def test_the_command_serves_the_network_that_was_built_once(net, output, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert run("demo", "--no-browser") == output
    assert net.neighbors("dog", "visual")[0].word in output
    assert not opened
    assert run("demo") == output
    assert opened[0] in output
    assert "dog" in unquote(opened[0])
    assert opened[1] in output
    evidence = requests.get(urljoin(opened[1], "api/why?w=guitar&with=violin"), timeout=60).json()
    assert any("(as lutes or guitars or violins)" in sentence["text"] for sentence in evidence["sentences"])
    with graphdsm.open(json.loads(run("db", "status", "--json"))["uri"]) as served:
        assert served.manifest.build == net.manifest.build
        assert [n.word for n in served.neighbors("dog", "latent")] == [n.word for n in net.neighbors("dog", "latent")]
        assert served.translate("dog", "de")[0].word == "hund"


def test_the_link_draws_dog_and_a_double_click_adds_the_nearest_words(net, logged_in):
    expect(logged_in.frames).to_have_count(0)  # Setting Browser up has left nothing on the screen.
    frame = logged_in.run_editor()
    drawn = {"dog"} | near(net, "dog", "latent") | near(net, "dog", "visual")
    assert captions(frame) == drawn
    assert set(frame.locator("g.relationship text").all_text_contents()) >= {"latent (text)", "visual"}
    frame.locator("g.node", has_text=re.compile(r"^\s*horse\s*$")).dispatch_event("dblclick")
    expect(frame.locator("g.relationship")).to_have_count(30)
    assert captions(frame) == drawn | near(net, "horse")


@pytest.mark.parametrize(("word", "other"), [("dog", "cat"), ("Guitars", "violin")])
def test_every_statement_of_the_guide_answers(net, logged_in, word, other):
    if word != "dog":
        logged_in.type(word=word, other=other)
    name, drawn = word.lower().removesuffix("s"), {}
    assert len(logged_in.titles()) == 9
    for title in logged_in.titles():
        frame = logged_in.run_guide(title)
        if "tagged" in title:
            expect(frame.locator("table")).to_contain_text(f"{name}.png")
        elif "most others" in title:
            expect(frame.locator("tbody tr")).to_have_count(20)
        else:
            drawn[title] = captions(frame)
            assert name in drawn[title] and 1 <= frame.locator("g.relationship").count() <= 30, title
    assert drawn["Its nearest words"] == {name} | near(net, name)
    assert drawn["The neighbours that they share"] > {name, other}
    assert f"{net.translate(name, 'de')[0].word}(de)" in drawn["The word in other languages"]


def test_an_unknown_word_is_named_and_stays_text(logged_in):
    for word, title in [("o'clockish", "Its nearest words"), ('<b>"hi"', "The neighbours that they share")]:
        logged_in.type(word=word)
        expect(logged_in.run_guide(title).locator("table")).to_contain_text(f"Unknown word: {word}")


def test_the_guide_leads_to_the_explorer_and_the_explorer_back(net, logged_in):
    logged_in.type(word="violin")
    with logged_in.page.expect_popup() as opened:
        logged_in.page.get_by_role("link", name="See the word in the explorer").click()
    settled(explorer := opened.value)
    assert "violin" in labels(explorer)
    explorer.get_by_role("button", name="Cypher").click()
    with explorer.expect_popup() as opened:
        explorer.get_by_role("link", name="Open in Neo4j Browser").click()
    assert captions(Browser(opened.value).run_editor()) == labels(explorer)
    opened.value.close()
    explorer.close()


def test_the_sidebars_labels_give_a_good_first_look(net, logged_in):
    for label in ("*", "Word"):
        frame = logged_in.click_label(label)
        assert len(words := captions(frame)) == 25 and "dog" in words
        assert 24 <= frame.locator("g.relationship").count() <= 75
    assert captions(logged_in.click_label("GraphDSMData")) == {"storeddata"}
    assert not [text for text in captions(logged_in.click_label("Document")) if ".png" in text or "1st-" in text]


def test_the_newer_browser_takes_the_link_and_the_statements(browser, net, link):
    with offline_page(browser) as page:
        page.goto(link.replace("/browser/", "/browser/preview/"))
        page.fill("input[name=password]", Server().password)
        page.get_by_role("button", name="Connect", exact=True).click()
        expect(page.get_by_test_id("connection-menu-connected-status")).to_be_visible()
        editor, frame = page.get_by_test_id("main-editor").locator(".cm-content"), page.get_by_test_id("frame").first
        expect(editor).to_contain_text('"dog"')
        page.get_by_test_id("run-button").click()
        expect(frame).to_contain_text("LATENT (10)VISUAL (10)")
        short = Statements(net.store)
        for name, shown in {"shared": "FUSED (", "path": "FUSED (", "translations": "TRANSLATION (4)"}.items():
            # The editor keeps a selection of its own, which ``fill`` does not always reach.
            editor.press("ControlOrMeta+a")
            editor.press("Backspace")
            expect(editor).not_to_contain_text("RETURN")
            page.keyboard.insert_text(short.text(name))
            expect(editor).to_contain_text(short.text(name).splitlines()[-1])
            page.get_by_test_id("run-button").click()
            expect(frame.get_by_test_id("frame-command")).to_contain_text(short.text(name).splitlines()[-1])
            expect(frame).to_contain_text(shown)
