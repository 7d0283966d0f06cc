"""The HTML page, in Chromium with no connection."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from scipy.sparse import csr_array

from graphdsm import InputError
from graphdsm.core.nodes import Node
from graphdsm.exports import page as pages
from graphdsm.palette import layer_colours
from graphdsm.store.picture_links import LINKS, links_bundle
from graphdsm.store.thumbnails import add_thumbnails

AWKWARD = json.loads((Path(__file__).parents[1] / "inputs" / "awkward-words.json").read_text())
AWKWARD += ["</script><b id=marked>", "<!--<script>", "/*SCRIPT*/", "a\u2028b", "&amp;", "page\fbreak", "हिन्दी"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield (chromium := playwright.chromium.launch(executable_path=shutil.which("chromium")))
        chromium.close()


@pytest.fixture
def tab(browser):
    """A tab that fails the test on any error, or any request for more than a page and its embedded pictures."""
    context, problems = browser.new_context(offline=True), []
    tab = context.new_page()
    tab.on("pageerror", problems.append)
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
    yield tab
    context.close()
    assert problems == []


@pytest.fixture
def pets(drawn):
    """The picture of "dog" is pure green, and the picture node is pure blue."""
    net = drawn(
        {Node("document", "d1", "en"): {"text": "a dog on grass"}},
        cooc=[("dog", "leash", 0.9), ("dog", "cat", 0.5), ("cat", "leash", 0.2), ("cat", "milk", 0.9)],
        visual=[("dog", "cat", 0.8), ("dog", Node("word", "wolf", "de"), 0.7)],
        shows=[("dog", Node("image", "sky.jpg"), 1), ("dog", Node("document", "d1", "en"), 0.5)],
    )
    jpegs = {name: io.BytesIO() for name in ("lime.jpg", "sky.jpg")}
    for file, colour in zip(jpegs.values(), ("lime", "blue")):
        Image.new("RGB", (64, 64), colour).save(file, "JPEG")
    add_thumbnails(net, {name: file.getvalue() for name, file in jpegs.items()})
    net.attach(LINKS, links_bundle(["dog"], "en", ["lime.jpg"], csr_array([[1.0]])))
    return net


def show(tab, net, path, **options):
    net.export(path, **options)
    tab.goto(path.as_uri())
    tab.wait_for_selector("body[data-drawn]")


def labels(tab):
    return set(tab.evaluate("nodes.map((node) => node.label)")) - {None}


def point_at(tab, label):
    place = "(label) => network.canvasToDOM(network.getPosition(nodes.get().find((node) => node.label === label).id))"
    tab.locator("canvas").hover(position=tab.evaluate(place, label))


def test_the_page_draws_pictures_and_layer_colours(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog", layers=pets.layers)
    assert labels(tab) == {"dog", "leash", "cat", "wolf (de)", "a dog on grass"}
    pixels = np.array(Image.open(io.BytesIO(tab.locator("canvas").screenshot())).convert("RGB"), int)
    for colour in ["#00FF00", "#0000FF", *layer_colours(pets.layers).values()]:
        assert (np.abs(pixels - list(bytes.fromhex(colour[1:]))).max(axis=2) < 30).sum() > 100, colour


def test_layers_beyond_one_language_s_words_start_switched_off(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog")
    assert labels(tab) == {"dog", "leash", "cat"}
    tab.get_by_label("visual").check()
    assert "wolf (de)" in labels(tab)


def test_the_controls_choose_what_is_drawn(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog", layers=["cooc", "visual"])
    point_at(tab, "cat")
    assert tab.locator("aside p").all_text_contents() == [
        "cooc: rank 2 of dog, weight 0.5",
        "visual: rank 1 of dog, weight 0.8",
    ]
    assert tab.evaluate("edges.length") == 5
    tab.get_by_label("links among neighbours").uncheck()
    assert tab.evaluate("edges.length") == 4
    tab.get_by_label("visual").uncheck()
    assert labels(tab) == {"dog", "leash", "cat"}
    tab.locator("#rank").fill("1")
    assert labels(tab) == {"dog", "leash"}


def test_awkward_words_stay_text(tab, drawn, tmp_path):
    centre = "</title></script><i id=marked>"
    show(tab, drawn(one=[(centre, word, 0.5) for word in AWKWARD]), tmp_path / "odd.html", words=centre, n=50)
    assert labels(tab) == {centre, *AWKWARD}
    assert tab.text_content("h1") == centre
    point_at(tab, "</script><b id=marked>")
    assert tab.text_content("aside h2") == "</script><b id=marked>"
    assert tab.locator("#marked").count() == 0


def test_two_views_show_inline_side_by_side(tab, pets):
    tab.set_content(pets.view("dog")._repr_html_() + pets.view("cat", height=300)._repr_html_())
    for frame, word, count in zip(tab.frames[1:], ("dog", "cat"), ("3", "3"), strict=True):
        frame.frame_element().scroll_into_view_if_needed()
        assert frame.wait_for_selector("body[data-drawn]").get_attribute("data-drawn") == count
        assert frame.text_content("h1") == word


def test_a_word_with_no_neighbours_is_drawn_alone(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "milk.html", words="milk")
    assert labels(tab) == {"milk"}


def test_with_no_word_a_connected_one_is_chosen(themes, drawn):
    assert themes.view().nodes == 9
    assert drawn({"a": {}}, empty=[], one=[("m", "z", 1)]).view().title == "m"
    with pytest.raises(InputError, match="no edges"):
        drawn({"a": {}}, empty=[]).view()


def test_a_page_too_large_to_read_is_refused(themes, monkeypatch):
    monkeypatch.setattr(pages, "MOST_NODES", 20)
    with pytest.raises(InputError, match="Lower n or the radius"):
        themes.view("bank", n=30)
