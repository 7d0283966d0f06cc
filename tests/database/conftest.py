import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm.cli import main
from graphdsm.core.nodes import Node
from graphdsm.database.connection import Database
from graphdsm.database.login import Login
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine
from tests.server import empty, running_server

pytest.register_assert_rewrite("tests.database.curator")

CURRENT = {
    "jars": Path(__file__).with_name("current-jars.txt"),
    "java": (21,),
    "main": "org.neo4j.server.Neo4jCommunity",
    "settings": {
        "db.query.default_language": "CYPHER_25",
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",
    },
}


@pytest.fixture(scope="session")
def awkward():
    words = json.loads((Path(__file__).parents[1] / "inputs" / "awkward-words.json").read_text())
    return [*words, "r&d #1", "\\u0027", "<b>", "🐕", "\uff5e", "nul\0", "1984", "null", "cr\rlf"]


@pytest.fixture(scope="session")
def net(awkward, tmp_path_factory):
    """Text layers, sparse and dense, that know some words; a visual one that knows others; and fusions."""
    rng = np.random.default_rng(0)
    plain = ["dog", "cat", "car", *(a + b + c for a in "bdg" for b in "aeiou" for c in "klmnpst")]
    text = tmp_path_factory.mktemp("text") / "corpus.txt"
    text.write_text("\n".join(" ".join(rng.choice(plain, 8)) for _ in range(1500)))
    seen = plain[:60] + awkward
    vectors = {
        "visual": (seen, rng.normal(size=(len(seen), 300))),
        "glove": (plain + awkward, rng.normal(size=(len(plain + awkward), 6))),
    }
    net = graphdsm.build(text=text, vectors=vectors, n=16, dimensions=20)
    net.fuse(["latent", "visual"], how="union", name="any", n=8)
    return net


@pytest.fixture(scope="session")
def aligned():
    """Words of two languages, pictures and documents."""
    net = graphdsm.Network()
    words = [Node("word", name, lang) for lang in ("en", "de") for name in ("gift", "dog", "hund")]
    images = [Node("image", f"{i}.jpg") for i in range(4)]
    documents = [Node("document", f"d{i}", "en" if i % 2 else "de") for i in range(4)]
    net.add_nodes({node: {} for node in words + images} | {d: {"text": f'say "{d.name}"\n'} for d in documents})
    ids = net.nodes.ids
    space = Cosine(ids(), np.random.default_rng(0).random((len(net.nodes), 4)))
    for name, sources, targets in [
        ("translation", ids("word", "en"), ids("word", "de")),
        ("pictures", ids("word"), ids("image")),
        ("documents", ids("image"), ids("document")),
    ]:
        net.add_layer(name, "crossmodal", 4, top_n(space, 4, sources, targets), space)
    net.attach("album", {"bytes": bytes(range(256)) * 200, "names": ["0.jpg"], "empty": np.zeros((0, 3))})
    return net


@pytest.fixture(scope="session")
def sliced(tmp_path_factory):
    """Three years in which "bank" moves from rivers to money and "reed" dies out, with norms of every type."""
    rng, rows = np.random.default_rng(0), ["year,text"]
    river, money = (
        ["river", "water", "boat", "fish", "shore", "bridge", "stream", "flood", "lake", "wave", "mud", "sand"],
        ["money", "loan", "credit", "cash", "debt", "coin", "price", "wage", "tax", "fund", "profit", "rent"],
    )
    for year, share in {1900: 0, 1950: 0.5, 2000: 1}.items():
        for _ in range(400):
            topic = money if rng.random() < 0.5 else river
            words = rng.choice(topic, 4, replace=False).tolist()
            words += ["bank"] * ((topic is money) == (rng.random() < share)) + ["reed"] * (
                year == 1900 and topic is river
            )
            rows.append(f"{year},{' '.join(rng.permutation(words))}.")
    (corpus := tmp_path_factory.mktemp("sliced") / "years.csv").write_text("\n".join(rows))
    norms = [
        {"word": "bank", "Conc.M": 4.78, "syllables": 1, "Größe": 'a "big",\none'},
        {"word": "river", "Conc.M": 5, "syllables": 2},
    ]
    return graphdsm.build(text=corpus, by="year", properties=norms, phrases="none", n=12)


@pytest.fixture(scope="session")
def random_network():
    def make(seed, words=40, n=5, names=()):
        names = [*names, *(f"w{i}" for i in range(words))]
        return graphdsm.build(vectors={"glove": (names, np.random.default_rng(seed).random((len(names), 8)))}, n=n)

    return make


@pytest.fixture(scope="session")
def large(tmp_path_factory, random_network, awkward):
    """The folder of a network large enough for the offline importer, and for its load to be interrupted."""
    path = tmp_path_factory.mktemp("large") / "large.dsm"
    random_network(9, words=2000, n=100, names=awkward).save(path)
    return path


@pytest.fixture(scope="session")
def current_login(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("current"), **CURRENT) as login:
        yield login


@pytest.fixture
def login(request):
    """The 5.26 server's, unless the test is marked to run on both."""
    return request.getfixturevalue(getattr(request, "param", "neo4j_login"))


@pytest.fixture
def db(login, monkeypatch):
    """An empty database, which the NEO4J_ variables name."""
    empty(login, monkeypatch)
    with Database(login) as db:
        yield db


@pytest.fixture(scope="session")
def loads():
    return {}


@pytest.fixture
def holding(login, loads, monkeypatch):
    """Load a network, unless the last test left it there untouched."""
    with Database(login) as db:

        def load(net):
            for name, value in login.variables().items():
                monkeypatch.setenv(name, value)
            if loads.get(login.uri) != (net.manifest.build, db.last_write()):
                graphdsm.to_neo4j(net, empty(login, monkeypatch))
                db.write("CALL db.prepareForReplanning()")  # Or plans would follow the last network's statistics.
                loads[login.uri] = (net.manifest.build, db.last_write())
            return db

        yield load


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process; with ``fails``, return its one message."""

    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert (result.exit_code in (1, 2)) if fails else result.exit_code == 0, result.output
        return result.stderr if fails else json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run


@pytest.fixture
def spawn():
    """Run a command as a process of its own."""
    processes = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "graphdsm", *map(str, arguments)]
        processes.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def local_db():
    """Connect to the local server as it runs now."""
    return lambda: Database(Login.find())
