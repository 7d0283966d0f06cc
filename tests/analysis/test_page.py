"""The HTML page, in Chromium with no connection."""
# ruff: noqa: F811

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.sparse import csr_array

import graphdsm
from graphdsm import InputError
from graphdsm.core.nodes import Node
from graphdsm.exports import page as pages
from graphdsm.palette import layer_colours
from graphdsm.store.picture_links import LINKS, links_bundle
from graphdsm.store.thumbnails import add_thumbnails
from tests.explorer.chromium import browser, labels, node, settled, tab  # noqa: F401

AWKWARD = json.loads((Path(__file__).parents[1] / "inputs" / "awkward-words.json").read_text())
AWKWARD += [
    "</script><b id=marked>",
    "<!--<script>",
    "/*NONCE*/",
    "__proto__",
    "a\u2028b",
    "&amp;",
    "page\fbreak",
    "हिन्दी",
]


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
    tab.context.set_offline(True)
    tab.goto(path.as_uri())
    settled(tab)


def test_the_page_draws_pictures_and_layer_colours(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog", layers=pets.layers)
    assert labels(tab) == {"dog", "leash", "cat", "wolf", "a dog on grass"}
    assert node(tab, "wolf").locator(".lang").text_content() == "de"
    pixels = np.array(Image.open(io.BytesIO(tab.locator("#figure").screenshot())).convert("RGB"), int)
    for colour in ["#00FF00", "#0000FF", *layer_colours(pets.layers).values()]:
        assert (np.abs(pixels - list(bytes.fromhex(colour[1:]))).max(axis=2) < 30).sum() > 40, colour


def test_layers_beyond_one_language_s_words_start_switched_off(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog")
    assert labels(tab) == {"dog", "leash", "cat"}
    tab.get_by_role("checkbox", name="visual").check()
    assert "wolf" in labels(tab)


def test_a_word_opens_in_the_layers_that_have_it(tab, drawn, tmp_path):
    hund = Node("word", "hund", "de")
    net = drawn(cooc=[("dog", "cat", 0.5)], translation=[(hund, "dog", 0.9)])
    show(tab, net, tmp_path / "hund.html", words="hund", lang="de")
    assert labels(tab) == {"hund", "dog"}
    with pytest.raises(InputError, match=r"no neighbours in cooc\. It has some in: translation"):
        net.view("hund", "cooc", lang="de")


def test_the_controls_choose_what_is_drawn(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog", layers=["cooc", "visual"])
    node(tab, "cat").hover()
    assert tab.locator("#card p").all_text_contents() == [
        "visual: rank 1 of dog, weight 0.8",
        "cooc: rank 2 of dog, weight 0.5",
    ]
    assert tab.locator(".edge").count() == 5
    tab.get_by_label("cross-links").uncheck()
    assert tab.locator(".edge").count() == 4
    tab.get_by_role("checkbox", name="visual").uncheck()
    assert labels(tab) == {"dog", "leash", "cat"}


def test_the_slider_acts_while_it_is_held_and_a_card_goes_with_its_node(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog", layers="cooc")
    slider = tab.locator("#rank").bounding_box()
    tab.mouse.move(slider["x"] + slider["width"] - 5, slider["y"] + 8)
    tab.mouse.down()
    node(tab, "cat").dispatch_event("pointerenter")
    assert tab.is_visible("#card")
    tab.mouse.move(slider["x"], slider["y"] + 8)
    expect(tab.locator(".node")).to_have_text(["dog", "leash"])
    assert not tab.is_visible("#card")


def test_a_click_moves_to_a_word_of_the_page(tab, pets, tmp_path):
    show(tab, pets, tmp_path / "dog.html", words="dog", layers="cooc", radius=2)
    assert labels(tab) == {"dog", "leash", "cat", "milk"}
    node(tab, "cat").click()
    expect(tab.locator("h1")).to_have_text("cat")
    assert labels(tab) == {"cat", "leash", "milk"}
    tab.get_by_label("Why milk").click()
    expect(tab.locator(".scores")).to_contain_text("0.90")
    tab.get_by_role("button", name="Cypher").click()
    expect(tab.locator("pre")).to_contain_text("'cat'")


def test_sentences_are_in_the_page_only_if_asked_for(tab, command, tmp_path):
    lines = ["The dog chased a cat uphill.", "A dog drinks milk.", "Every cat drinks milk."]
    net = graphdsm.build(lines, lexicon=["dog", "cat", "milk"])
    net.save(tmp_path / "net")
    for options, quoted in {(): 0, ("--sentences",): 1}.items():
        command("export", tmp_path / "net", page := tmp_path / f"{quoted}.html", "--word", "dog", *options)
        assert ("uphill" in page.read_text()) == ("uphill" in net.view("dog", sentences=quoted).html) == quoted
        tab.goto(page.as_uri())
        tab.get_by_label("Why cat").click()
        expect(tab.locator("aside")).to_contain_text("They meet in 1 sentence.")
        expect(tab.locator("aside")).to_contain_text(lines[0] if quoted else "--sentences")


def test_awkward_words_stay_text(tab, drawn, tmp_path):
    centre = "</title></script><i id=marked>"
    show(tab, drawn(one=[(centre, word, 0.5) for word in AWKWARD]), tmp_path / "odd.html", words=centre, n=50)
    assert labels(tab) == {centre, *AWKWARD}
    assert tab.text_content("h1") == centre
    node(tab, "</script><b id=marked>").hover()
    assert tab.text_content("#card b") == "</script><b id=marked>"
    assert tab.locator("#marked").count() == 0


def test_two_views_show_inline_side_by_side(tab, pets):
    tab.set_content(pets.view("dog")._repr_html_() + pets.view("cat", height=300)._repr_html_())
    for frame, word, count in zip(tab.frames[1:], ("dog", "cat"), ("3", "3"), strict=True):
        frame.frame_element().scroll_into_view_if_needed()
        assert frame.wait_for_selector("body[data-drawn]").get_attribute("data-drawn") == count
        expect(frame.locator("h1")).to_have_text(word)
        node(frame, "leash").click()
        expect(frame.locator("h1")).to_have_text("leash")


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
