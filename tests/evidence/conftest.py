import json

import numpy as np
import pytest
from click.testing import CliRunner

from graphdsm.cli import main

FARM = [
    "The Dogs chased a cat across the yard.",
    "A dog drinks milk at dawn.",
    "Every cat drinks milk at night.",
    "My dog sleeps beside the horse.",
    "A dogma is no cat.",
]


@pytest.fixture(scope="session")
def run():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.data = json.loads(result.stdout) if "--json" in arguments and not status else None
        return result

    return run


@pytest.fixture
def farm(tmp_path):
    (tmp_path / "farm.txt").write_text(" ".join(FARM[:3]) + "\n\n" + "\n".join(FARM[3:]) + "\n")
    return tmp_path / "farm.txt"


@pytest.fixture
def folder(run, farm, tmp_path):
    run("build", tmp_path / "farm.dsm", "--text", farm)
    return tmp_path / "farm.dsm"


@pytest.fixture(scope="session")
def random_documents():
    """Documents of sentences of made-up words, some of them empty."""
    random, words = np.random.default_rng(0), [f"w{i}x" for i in range(80)]
    chances = 1 / np.arange(1, 81)

    def sentence():
        return " ".join(random.choice(words, random.integers(3, 9), p=chances / chances.sum())).capitalize() + "."

    return [[sentence() for _ in range(random.integers(0, 400))] for _ in range(40)] + [[], [sentence()]]
