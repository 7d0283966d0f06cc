"""Neo4j Browser in Chromium."""

import shutil
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from graphdsm.database import start
from graphdsm.palette import layer_colours

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1300})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def test_the_link_draws_a_styled_graph_and_the_guide_runs(local_home, net, page, tmp_path):
    word = "r&d #1"
    served = start(net, query="side_by_side", parameters={"word": word, "first": "glove", "n": 5})
    assert served.password not in served.link
    leaving = []

    def route(route):
        if urlsplit(route.request.url).hostname == "127.0.0.1":
            route.continue_()
        else:
            leaving.append(route.request.url)
            route.abort()

    page.route("**/*", route)
    page.on("websocket", lambda ws: urlsplit(ws.url).hostname == "127.0.0.1" or leaving.append(ws.url))
    page.goto(served.link)
    page.fill("[data-testid=password]", served.password)
    page.click("[data-testid=connect]")
    expect(page.locator("pre.runnable").first).to_contain_text("'dog'")
    page.click("[data-testid=editor-Run]")

    frame = page.locator("[data-testid=frame]").first
    neighbors = {x.word for layer in ("glove", "visual") for x in net.neighbors(word, layer, 5)}
    expect(frame.locator("g.node")).to_have_count(len(neighbors) + 1)
    expect(frame.locator("g.relationship")).to_have_count(10)
    colours = layer_colours(net.layers)
    fills = frame.locator("g.relationship path.b-outline").evaluate_all("all => all.map(x => x.getAttribute('fill'))")
    assert sorted(fills) == sorted([colours["glove"], colours["visual"]] * 5)
    captions = {"".join(text.split()) for text in frame.locator("g.node").all_text_contents()}
    assert {"r&d#1", *(x for x in neighbors if x.isalpha())} <= captions

    page.locator("pre.runnable").nth(1).locator("i").click()
    expect(frame).to_contain_text("FUSED")
    expect(frame.locator("g.node")).to_have_count(11)
    expect(frame.locator("g.relationship")).to_have_count(10)  # More, if Browser connected the result's nodes.
    page.screenshot(path=tmp_path / "browser.png")
    assert leaving == []


def test_files_for_other_servers(holding, net, cli, tmp_path):
    db = holding(net)
    style, favorites = cli("db", "style", db.uri, tmp_path).splitlines()
    assert f"relationship.VISUAL {{ color: {layer_colours(net.layers)['visual']}" in Path(style).read_text()
    with zipfile.ZipFile(favorites) as archive:
        assert "graphdsm/pictures.cypher" not in archive.namelist()
        assert len(db.read(archive.read("graphdsm/neighbors.cypher").decode())) == 10
    Path(style).write_text("mine")
    assert "--force" in cli("db", "style", db.uri, tmp_path, fails=True)
    assert Path(style).read_text() == "mine"
