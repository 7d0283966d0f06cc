import json

import numpy as np
import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm.cli import main
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node


def _network(properties=None, **layers):
    def node(name):
        return name if isinstance(name, Node) else Node("word", name, "en")

    net = graphdsm.Network()
    named = {node(end): {} for rows in layers.values() for row in rows for end in row[:2]}
    net.add_nodes(named | {node(name): values for name, values in (properties or {}).items()})
    for layer, rows in layers.items():
        rows = sorted(rows, key=lambda row: -row[2])
        source, target = (net.nodes.find(node(row[end]) for row in rows) for end in (0, 1))
        ranks = [int(np.sum(source[: i + 1] == source[i])) for i in range(len(rows))]
        net.add_layer(layer, "text", max(ranks, default=1), Edges.of(source, target, [row[2] for row in rows], ranks))
    return net


@pytest.fixture(scope="session")
def drawn():
    """Make a network from each layer's rows of (source, target, weight), and from nodes' properties."""
    return _network


@pytest.fixture(scope="session")
def tangle(drawn):
    """Make a seeded network of two sparse layers, with dead ends, tied weights, an isolate and a far pair."""

    def make(seed, size=40):
        rng = np.random.default_rng(seed)

        def rows():
            pairs = {(a, b) for a, b in rng.integers(size, size=(3 * size, 2)).tolist() if a != b}
            found = [(f"w{a}", f"w{b}", float(rng.choice([0.125, 0.25, 0.5, 1]))) for a, b in sorted(pairs)]
            return [*found, ("far", "away", 0.5)]

        return drawn({"alone": {"frequency": 3}}, one=rows(), two=rows())

    return make


@pytest.fixture(scope="session")
def themes():
    """Four themes of 30 words each, a0 to d29, and "bank", which lies between the themes a and b."""
    rng = np.random.default_rng(0)
    vectors = np.repeat(np.eye(4, 24), 30, axis=0) + rng.normal(0, 0.08, (120, 24))
    words = [f"{theme}{i}" for theme in "abcd" for i in range(30)]
    return graphdsm.build(vectors={"meaning": ([*words, "bank"], np.vstack([vectors, [1, 1] + [0] * 22]))}, n=40)


@pytest.fixture(scope="session")
def themes_folder(themes, tmp_path_factory):
    themes.save(folder := tmp_path_factory.mktemp("themes") / "net")
    return folder


@pytest.fixture(scope="session")
def command():
    """Run a command. The result has ``json``, the parsed output, if --json was given."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.json = json.loads(result.stdout) if "--json" in arguments else None
        return result

    return run
