"""The explorer's main paths, in Chromium."""
# ruff: noqa: F811

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import graphdsm
from tests.explorer.chromium import browser, labels, node, settled, tab  # noqa: F401
from tests.explorer.conftest import TOPICS

VIEWS = ["themes", "theme?id=0", "word?w=dog", "senses?w=bank", "pair?w=dog&with=horse", "search?q=dog"]


def visit(tab, address):
    tab.goto("about:blank")
    tab.goto(address)
    settled(tab)


def shows(tab, heading):
    expect(tab.locator("h1")).to_have_text(heading)
    settled(tab)


def test_from_the_map_to_a_theme_to_a_word_and_back(tab, url, world):
    visit(tab, url)
    assert tab.locator(".bubble").count() == len(TOPICS)
    farm = set(TOPICS["farm"].split())
    tab.locator(".bubble").filter(has_text=re.compile("|".join(farm))).click()
    expect(tab.locator("aside")).to_contain_text("A theme of 8 words")
    assert labels(tab) == farm
    node(tab, "dog").click()
    shows(tab, "dog")
    tab.locator("#rank").fill("3")
    nearest = [neighbor.word for neighbor in graphdsm.open(world).neighbors("dog", n=3)]
    expect(tab.locator(".node")).to_have_text(["dog", *nearest])
    node(tab, nearest[0]).click()
    shows(tab, nearest[0])
    tab.go_back()
    shows(tab, "dog")
    tab.reload()
    expect(tab.locator(".node")).to_have_text(["dog", *nearest])


def test_a_click_on_an_edge_shows_marked_sentences_and_pictures(tab, url, world):
    visit(tab, url + "#word?w=dog&layers=visual&n=1")
    (x, y), (other_x, other_y) = (centre(node(tab, word).bounding_box()) for word in ("dog", "horse"))
    tab.mouse.click((x + other_x) / 2, (y + other_y) / 2)
    shows(tab, "dog & horse")
    found = graphdsm.open(world).why("dog", "horse", n=6)
    expect(tab.locator("aside")).to_contain_text(f"They meet in {found['count']} sentences.")
    assert tab.locator("section > blockquote p").all_text_contents() == [x["text"] for x in found["sentences"]]
    assert {x.lower().rstrip("s") for x in tab.locator("section > blockquote mark").all_text_contents()} == {
        "dog",
        "horse",
    }
    tab.wait_for_function("() => [...document.images].every((image) => image.complete)")
    widths = tab.locator("aside img").evaluate_all("(images) => images.map((image) => image.naturalWidth)")
    assert len(widths) == 6 and all(widths)
    tab.keyboard.press("Escape")
    shows(tab, "dog")


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_keyboard_alone_finds_a_word_walks_on_and_asks_why(tab, url):
    visit(tab, url)
    tab.keyboard.press("/")
    tab.keyboard.type("HOR")
    expect(tab.get_by_role("option").first).to_contain_text("horse")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    shows(tab, "horse")
    word = press_tab_until(tab, ".node.plain").text_content()
    tab.keyboard.press("Enter")
    shows(tab, word)
    other = press_tab_until(tab, "a.why").get_attribute("aria-label").removeprefix("Why ")
    tab.keyboard.press("Enter")
    shows(tab, f"{word} & {other}")


def press_tab_until(tab, selector):
    for _ in range(60):
        tab.keyboard.press("Tab")
        if tab.locator(f"{selector}:focus").count():
            return tab.locator(":focus")
    pytest.fail(f"The keyboard does not reach {selector}.")


def test_forms_other_languages_and_mistakes(tab, url):
    visit(tab, url)
    for typed, heading in {"Dogs": "dog", "Hund": "hundde"}.items():
        tab.get_by_label("Find a word").fill(typed)
        tab.keyboard.press("Enter")
        shows(tab, heading)
    assert "dog" in labels(tab)
    expect(tab.locator(".translations .chip").first).to_have_text("dog")
    visit(tab, url + "#word?w=horze")
    expect(tab.get_by_role("alert")).to_contain_text("not in the network")
    tab.get_by_role("link", name="horse").click()
    shows(tab, "horse")
    visit(tab, url + "#word?w=cow&layers=visual")
    assert len(labels(tab)) > 3 and "no neighbours in visual" in tab.text_content("#banner")


def test_senses_and_two_words(tab, url):
    visit(tab, url + "#word?w=bank")
    tab.get_by_role("link", name="Senses").click()
    expect(tab.locator(".sense mark")).to_have_text(["bank", "bank"])
    groups = {frozenset(sense.locator(".chip").all_text_contents()) for sense in tab.locator(".sense").all()}
    assert groups == {frozenset(TOPICS[topic].split()) for topic in ("river", "money")}
    visit(tab, url + "#word?w=reed&layers=cooc")
    tab.get_by_role("link", name="Two words").click()
    tab.get_by_label("A second word").fill("loan")
    tab.keyboard.press("Enter")
    shows(tab, "reed & loan")
    tab.get_by_role("radio", name="cooc").check()
    expect(tab.locator(".node.tinted")).to_have_text(["bank"])
    expect(tab.locator(".chain .chip")).to_have_text(["reed", "bank", "loan"])
    tab.get_by_label("Why bank leads to loan").click()
    shows(tab, "bank & loan")


def test_search_finds_pictures_that_lead_on(tab, url):
    visit(tab, url + "#search")
    tab.get_by_label("Language of the text").select_option("de")
    tab.get_by_label("Describe a picture").fill("Boot")
    tab.keyboard.press("Enter")
    expect(tab.locator("figcaption").first).to_contain_text("Boot")
    tab.locator("figure").first.click()
    shows(tab, re.compile(r"boat #\d&\.png"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_is_legible_on_a_phone(tab, url, scheme):
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.emulate_media(color_scheme=scheme)
    for view in VIEWS:
        visit(tab, f"{url}#{view}")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, view
        sizes = tab.locator("main *").evaluate_all("(all) => all.map((x) => parseFloat(getComputedStyle(x).fontSize))")
        assert min(sizes) >= 12, view
        boxes = tab.locator(".node:not(.bubble)").evaluate_all("(all) => all.map((x) => x.getBoundingClientRect())")
        assert all(0 <= box["left"] < box["right"] <= 360 for box in boxes), view
        assert not any(overlap(a, b) for a, b in combinations(boxes, 2)), view
    red = int(re.search(r"\d+", tab.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 50) == (scheme == "dark")


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def test_markup_in_a_sentence_stays_text(tab):
    tokens = ["🐕", "<b id=marked>", "Dog", "</b>", "&amp;", "horse"]
    with graphdsm.build([tokens, ["dog", "barks"]]).explore(browser=False, port=0) as explorer:
        visit(tab, explorer.url + "#pair?w=dog&with=horse")
    sentence = tab.locator("section > blockquote p")
    assert sentence.text_content() == " ".join(tokens)
    assert sentence.locator("mark").all_text_contents() == ["Dog", "horse"]
    assert tab.locator("#marked").count() == 0


def test_any_word_can_be_walked_to(tab):
    words = json.loads((Path(__file__).parents[1] / "inputs" / "awkward-words.json").read_text())
    words += ["<img id=marked src=x>", "a&b=c#d?e,f+%41", "__proto__"]
    net = graphdsm.build(vectors={"odd": (words, np.random.default_rng(0).random((len(words), 4)))})
    with net.explore(words[-1], browser=False, port=0) as explorer:
        visit(tab, explorer.url)
        for word in net.nodes.names:
            tab.locator(".node").nth(tab.locator(".node .label").all_text_contents().index(word)).click()
            tab.wait_for_function("(word) => document.querySelector('h1').textContent === word", arg=word)
            assert tab.locator("#marked").count() == 0


def test_every_views_cypher_answers_and_links_to_browser_from_a_folder_and_a_uri(tab, url, world, local_home):
    from neo4j import GraphDatabase

    visit(tab, url)
    tab.get_by_role("button", name="Cypher").click()
    expect(tab.locator("dialog")).to_contain_text("graphdsm db start")
    served = graphdsm.database.start(world)
    with (
        GraphDatabase.driver(served.uri, auth=("neo4j", served.password)) as driver,
        graphdsm.open(served.uri) as net,
        net.explore(browser=False, port=0) as from_database,
    ):
        for view in [*VIEWS, "word?w=dog&from=dog&to=horse", "word?w=hund", "word?w=image:dog %230%26.png"]:
            shown = []
            for address in (url, from_database.url):
                visit(tab, f"{address}#{view}")
                shown.append((labels(tab), tab.locator("blockquote").all_text_contents()))
                tab.get_by_role("button", name="Cypher").click()
                expect(tab.get_by_role("link", name="Open in Neo4j Browser").first).to_have_attribute(
                    "href", re.compile(re.escape(served.link.partition("?")[0]) + ".*MATCH")
                )
            assert shown[0] == shown[1], view
            for statement in tab.locator("pre").all_text_contents():
                assert driver.execute_query(statement).records, statement
        visit(tab, url + "#word?w=dog&n=4&layers=latent,visual")
        tab.get_by_role("button", name="Cypher").click()
        records = driver.execute_query(tab.text_content("pre")).records
        assert {record["neighbour"] for record in records} == labels(tab) - {"dog"}
