from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

import graphdsm
from graphdsm import InputError, StorageError
from graphdsm.exports import arrangement
from graphdsm.exports.figures.neighbourhood import neighbourhood_figure
from graphdsm.exports.layout import free_places
from tests.study.conftest import TOPICS

PERIODS = ["--compare", "1800-1899", "1900-1999"]


def texts(path):
    return ["".join(text.itertext()) for text in ElementTree.parse(path).findall(".//{*}text")]


@pytest.mark.parametrize("options", [[], ["--word", "bank"], PERIODS, [*PERIODS, "--word", "bank"]], ids=str)
def test_each_figure_in_each_format(run, folder, tmp_path, options):
    for ending, start in (("svg", b"<?xml"), ("pdf", b"%PDF"), ("PNG", b"\x89PNG")):
        run("export", folder, tmp_path / f"figure.{ending}", *options)
        assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)
    shown = set(texts(tmp_path / "figure.svg"))
    assert "bank" in shown if options else all(shown & set(words.split()) for words in TOPICS.values())


def test_a_neighbourhood_shows_the_nearest_words_and_keeps_an_earlier_file(net, tmp_path):
    net.export(tmp_path / "dog.svg", n=4, words="dog")
    assert sorted(texts(tmp_path / "dog.svg")) == sorted(["dog", *(x.word for x in net.neighbors("dog", n=4))])
    with pytest.raises(StorageError):
        net.export(tmp_path / "dog.svg", words="cat")


def test_labels_do_not_overlap_and_layers_differ_in_grey(net):
    layers = net.layer_infos(["cooc", "context", "latent"])
    axes = neighbourhood_figure(net, layers, net.nodes.find_words(["bank"], "en"), 30, 1).figure.axes[0]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) > 20 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert len({str(line._unscaled_dash_pattern) for line in axes.get_legend().get_lines()}) == 3


@pytest.mark.parametrize("seed", range(3))
def test_boxes_never_overlap_and_move_only_if_they_must(seed):
    random = np.random.default_rng(seed)
    wanted, sizes = np.vstack([random.normal(0, 20, (40, 2)), [900, 900]]), random.uniform(5, 60, (41, 2))
    places = free_places(wanted, sizes)
    assert all((abs(places[a] - places[b]) >= (sizes[a] + sizes[b]) / 2).any() for a, b in combinations(range(41), 2))
    assert (places[[0, -1]] == wanted[[0, -1]]).all()


def test_words_stay_text_and_too_many_are_refused(tmp_path):
    words = ["$x^$", "<b>&", "a\fb", "собака", *(f"w{i}" for i in range(200))]
    vectors = np.random.default_rng(0).random((204, 3)) + 9 * np.eye(3)[[0] * 4 + [1] * 200]
    net = graphdsm.build(vectors={"v": (words, vectors)}, n=200)
    net.export(tmp_path / "a.svg", n=3, words="<b>&")
    assert set(texts(tmp_path / "a.svg")) == {"$x^$", "<b>&", "a b", "собака"}
    with pytest.raises(InputError, match="limit is 150"):
        net.export(tmp_path / "b.svg", n=200, words="w0")


@pytest.mark.parametrize("largest", [150, 10, 2])
def test_gexf_has_communities_and_places(net, tmp_path, monkeypatch, largest):
    monkeypatch.setattr(arrangement, "LARGEST_LAID_OUT", largest)
    net.export(tmp_path / "net.gexf", n=8)
    assert ElementTree.parse(tmp_path / "net.gexf").getroot().tag == "{http://gexf.net/1.3}gexf"
    nodes = nx.read_gexf(tmp_path / "net.gexf").nodes
    topics = [words.split() for words in TOPICS.values()]
    assert sorted(tuple({nodes[word]["community"] for word in words}) for words in topics) == [(0,), (1,), (2,)]
    places = np.array([[[nodes[word]["viz"]["position"][axis] for axis in "xy"] for word in words] for words in topics])
    apart = np.linalg.norm(places[:, :, None, None] - places, axis=-1).mean(axis=(1, 3))
    assert (apart.argmin(axis=1) == [0, 1, 2]).all() and len(np.unique(places.reshape(-1, 2), axis=0)) == 36
