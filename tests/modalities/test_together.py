"""Four modalities in one network: fused, studied, on Dask, in Neo4j and in a browser."""
# ruff: noqa: F811

from pathlib import Path

import networkx as nx
import pytest
from distributed import Client, LocalCluster
from playwright.sync_api import expect

import graphdsm
from graphdsm.database import run_query
from graphdsm.loaders import decode_sound, read_ratings
from graphdsm.neighbors.fusion import SCHEMES
from graphdsm.store.sounds import read_excerpts
from tests.explorer.chromium import browser, node, settled, tab  # noqa: F401
from tests.modalities.synthesis import encoded, samples

MODAL = ["cooc", "visual", "audio", "people"]


def test_zones_show_every_modality(run, everything):
    assert list(dict.fromkeys(row["layer"] for row in run("zones", everything, "xa", "--json"))) == MODAL
    assert run("info", everything, "--json")["layers"]["fused"]["parts"][-3:] == MODAL[1:]


def test_the_study_fuses_every_modality_as_fuse_does(run, everything, world, tmp_path):
    net = graphdsm.open(everything)
    ratings = [row for row in read_ratings(world / "ratings.tsv") if "h" not in row.word1 + row.word2]
    study = net.study(ratings, sizes=[4])
    assert study.fuses == MODAL and set(MODAL[1:]) < set(study.curves)
    for how in SCHEMES:
        net.fuse(MODAL, how)
        (row,) = (x for x in study.rows if (x["select"], x["metric"]) == (f"({how})", "correlation"))
        alone = net.evaluate(ratings, metric="correlation", select=how, score="cooc", n=4)
        assert row["pearson"] == pytest.approx(alone.pearson, abs=1e-5)
    shown = run("evaluate", everything, world / "ratings.tsv", "--grid", "--control", "--plot", tmp_path / "a.svg")
    assert (
        "fuse cooc and visual and audio and people" in shown and "no fusion: audio" in (tmp_path / "a.svg").read_text()
    )


def test_real_sounds_beat_random_ones(everything, world):
    rows = graphdsm.open(everything).study(world / "ratings.tsv", sizes=[4], control=True).control
    rows = {(row["layer"], row["pictures"], row["sounds"]): row for row in rows}
    assert rows["audio", None, "random"]["gain_interval"][0] > 0.3
    assert {key[1:] for key in rows if key[0] == "fused"} == {
        *((state, "real") for state in ("real", "random", "none")),
        *(("real", state) for state in ("random", "none")),
    }


def test_an_export_has_the_sounds_and_the_given_edges(everything, tmp_path):
    graphdsm.open(everything).export(tmp_path / "all.graphml")
    graph = nx.read_graphml(tmp_path / "all.graphml")
    layers = [layer for *_, layer in graph.edges(data="layer")]
    assert (layers.count("people"), layers.count("sounds"), graph.nodes["sound:0.wav"]["kind"]) == (42, 84, "sound")


def test_dask_gives_the_local_network(sound_inputs, norms):
    inputs = {**sound_inputs, "edges": {"people": norms}}
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        assert graphdsm.build(**inputs, scheduler=client).manifest == graphdsm.build(**inputs).manifest


def test_neo4j_answers_as_the_folder_does(run, everything, world, neo4j_uri):
    run("db", "load", everything)
    folder = graphdsm.open(everything)
    with graphdsm.open(neo4j_uri) as net:
        for layer in ("people", "audio", "sounds"):
            assert net.neighbors("xa", layer, 2) == folder.neighbors("xa", layer, 2)
            assert net.similarity("xa", "xd", "walk", score=layer) == folder.similarity("xa", "xd", "walk", score=layer)
        assert net.why("xa", "xb", "audio") == folder.why("xa", "xb", "audio")
        assert net.sounds_like(world / "clips/0.wav") == folder.sounds_like(world / "clips/0.wav")
        assert read_excerpts(net) == read_excerpts(folder)
    responses = [row["word"] for row in run_query("neighbors", word="xa", layer="people")]
    assert responses == [x.word for x in folder.neighbors("xa", "people")]


def plays_to_the_end(tab, button):
    tab.evaluate("""() => {
        const play = Audio.prototype.play;
        Audio.prototype.play = function () { window.played = this; return play.call(this); };
    }""")
    button.click()
    tab.wait_for_function("() => window.played?.ended")
    assert tab.evaluate("() => played.duration") == pytest.approx(1, abs=0.2)
    expect(button).to_have_attribute("aria-pressed", "false")


def test_the_explorer_plays_sounds_and_shows_associations(tab, everything):
    with graphdsm.open(everything).explore(browser=False, port=0) as explorer:
        tab.goto(f"{explorer.url}#word?w=xa&layers=sounds")
        settled(tab)
        plays_to_the_end(tab, tab.locator("aside .player", has_text="21.wav"))
        node(tab, "♪ 0.wav").click()
        expect(tab.locator("h1")).to_have_text("♪ 0.wav")
        with tab.expect_response("**/sound?name=0.wav"):
            tab.get_by_role("button", name="Play").click()
        tab.goto(f"{explorer.url}#word?w=xa&layers=people&from=xa&to=xb")
        expect(tab.locator("aside")).to_contain_text("Associations in people")
        expect(tab.locator("aside")).to_contain_text("xb → xanot given")
        expect(tab.locator("aside .player")).to_have_count(4)


def test_an_exported_page_plays_sounds(run, tab, everything, tmp_path):
    run("export", everything, tmp_path / "xa.html", "--word", "xa")
    tab.goto((tmp_path / "xa.html").as_uri())
    settled(tab)
    plays_to_the_end(tab, tab.locator("aside .player").first)


def test_a_folder_with_the_first_stored_sounds_and_associations():
    """The fixture is never made again: every release must give these answers."""
    net = graphdsm.open(Path(__file__).parents[1] / "formats/modalities-1")
    assert [(x.word, x.weight) for x in net.neighbors("hum", "people")] == [("hiss", 3), ("tick", 1)]
    assert net.manifest.layer("people").has_given_edges and net.why("hum")["sounds"][0]["name"] == "hum.wav"
    assert len(decode_sound(read_excerpts(net)["tick.wav"], "tick", 8000)) > 4000
    (nearest,) = net.sounds_like(encoded(samples("tick", seed=1)), 1)
    assert (nearest.word, nearest.weight) == ("tick", pytest.approx(1.0, abs=0.005))
