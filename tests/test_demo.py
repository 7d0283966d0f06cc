import json
from urllib.parse import unquote, urljoin

import pytest
import requests
from click.testing import CliRunner

import graphdsm
from graphdsm import database, demo
from graphdsm.cli import main
from graphdsm.demo.emoji import head_word
from graphdsm.wordnet import WordNet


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


def test_the_command_serves_the_network_that_was_built_once(net, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    output = run("demo", "--no-browser")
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
