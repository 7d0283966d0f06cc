"""What the examples in docstrings run with: ``graphdsm`` and ``np`` imported, and an empty working folder.

An example gets a network from ``graphdsm.demo.toy()``. One that talks to Neo4j gets a real, empty server.
"""

import re

import numpy as np
import pytest

import graphdsm
from tests.server import prepare_home

FIXTURES = {
    r"demo\.(network|folder|files|is_built)\(": "in_demo_home",
    r"\b(start|stop|status|environment)\(": "local_home",
    r"to_neo4j\(|run_query\(|write_properties\(|database\.": "neo4j_uri",
}
"""An example gets the fixture of the first pattern that it matches."""


def fixture_of(item):
    """The one of ``FIXTURES`` that an example needs, if any."""
    examples = item.dtest.examples if isinstance(item, pytest.DoctestItem) else []
    source = "".join(example.source for example in examples)
    return next((fixture for pattern, fixture in FIXTURES.items() if re.search(pattern, source)), None)


@pytest.fixture(autouse=True)
def example_surroundings(request):
    if not isinstance(request.node, pytest.DoctestItem):
        return
    request.getfixturevalue("doctest_namespace").update(graphdsm=graphdsm, np=np)
    request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
    if fixture := fixture_of(request.node):
        request.getfixturevalue(fixture)


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    """The environment of a GRAPHDSM_HOME in which all tests share one demo network."""
    return prepare_home(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def in_demo_home(demo_home, monkeypatch):
    monkeypatch.setenv("GRAPHDSM_HOME", demo_home["GRAPHDSM_HOME"])
