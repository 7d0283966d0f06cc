"""Neo4j Browser in Chromium, on small networks. tests/test_demo.py follows its guide on the demo."""

import fnmatch
import zipfile
from pathlib import Path

from playwright.sync_api import expect

import graphdsm
from graphdsm.database import browser as files
from graphdsm.database import start
from graphdsm.database.browser.patches import CLASSIC, NEWER
from graphdsm.database.server.process import Server
from graphdsm.explorer.server import USUAL_PORT
from graphdsm.palette import layer_colours
from tests.database.neo4j_browser import Browser, captions
from tests.explorer.chromium import browser  # noqa: F401


def colours(frame):
    edges = frame.locator("g.relationship path.b-outline")
    edges.first.wait_for(state="attached")
    return sorted(edges.evaluate_all("all => all.map(x => x.getAttribute('fill'))"))


def test_the_link_draws_a_styled_graph_and_the_guide_follows_a_load(local_home, net, sliced, browser):  # noqa: F811
    word = "r&d #1"
    served = start(net, query="side_by_side", parameters={"word": word, "first": "glove", "n": 5})
    assert served.password not in served.link
    with Browser.opened(browser, served.link, served.password) as neo4j_browser:
        frame, palette = neo4j_browser.run_editor(), layer_colours(net.layers)
        neighbors = {x.word for layer in ("glove", "visual") for x in net.neighbors(word, layer, 5)}
        expect(frame.locator("g.node")).to_have_count(len(neighbors) + 1)
        assert colours(frame) == sorted([palette["glove"], palette["visual"]] * 5)
        assert {"r&d#1", *(x for x in neighbors if x.isalpha())} <= captions(frame)

        graphdsm.to_neo4j(sliced, replace=True)
        neo4j_browser.page.reload()
        neo4j_browser = Browser(neo4j_browser.page)
        neo4j_browser.type(word="Bank")
        frame = neo4j_browser.run_guide("Its nearest words in the first slice and in the last")
        palette = layer_colours(sliced.layers)
        assert colours(frame) == sorted([palette["year_1900"], palette["year_2000"]] * 10)
        assert palette["year_1900"] != palette["year_2000"]
        assert set(frame.locator("g.relationship text").all_text_contents()) == {"1900", "2000"}


def test_the_pinned_browser_has_all_that_is_replaced_in_it():
    (jar,) = Server().jars.glob("*-neo4j-browser-*.jar")
    for pattern, patches in {"app-*.js": CLASSIC, "preview/assets/index-*.js": NEWER}.items():
        with zipfile.ZipFile(jar) as archive:
            (script,) = fnmatch.filter(archive.namelist(), f"browser/{pattern}")
            content = archive.read(script)
        assert [old for old in patches if old.encode() not in content] == []
    assert f":{USUAL_PORT}/" in files.USUAL_EXPLORER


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
