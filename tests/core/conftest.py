import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import graphdsm
from graphdsm.cli import main
from tests.core import naive


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parents[1] / "inputs"


@pytest.fixture(scope="session")
def run():
    """Run a command; give its JSON if it succeeds as expected, and its message if it fails as expected."""

    def run(*args, fails=False):
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code in ((1, 2) if fails else (0,)), result.output
        return result.stderr if fails else json.loads(result.stdout) if "--json" in args else result.stdout

    return run


@pytest.fixture(scope="session")
def words():
    return [f"w{i:02}" for i in range(60)]


@pytest.fixture(scope="session")
def views():
    random = np.random.default_rng(0)
    text = random.normal(size=(60, 6)) + 0.4
    return text, (text @ random.normal(size=(6, 5)) + random.normal(size=(60, 5)))[:45]


@pytest.fixture(scope="session")
def scores(views):
    """Both layers' scores; the last 15 words have no visual ones."""
    return {"text": naive.cosine(views[0]), "visual": np.pad(naive.cosine(views[1]), (0, 15), constant_values=np.nan)}


@pytest.fixture
def net(words, views):
    return graphdsm.build(vectors={"text": (words, views[0]), "visual": (words[:45], views[1])}, n=20)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A corpus and tagged pictures about three topics of eight words, and ratings that follow the topics."""
    folder, random = tmp_path_factory.mktemp("world"), np.random.default_rng(0)
    topics = [[f"{letter}{ending}" for ending in "abcdefgh"] for letter in "xyz"]
    lines = [" ".join(random.choice([*topics[i % 3], "the", "and"], 6)) for i in range(900)]
    (folder / "corpus.txt").write_text("\n".join(lines))
    (folder / "photos").mkdir()
    tags, (y, x) = ["image\ttags"], np.mgrid[:64, :64]
    for i in range(60):
        pattern = [np.sin(x / 3), np.sin(x / 4) * np.sin(y / 4), np.sin((x + y) / 2)][i % 3]
        pixels = 120 + 90 * pattern[..., None] * np.roll([1, 0.5, 0.2], i % 3) + random.normal(0, 12, (64, 64, 3))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / "photos" / f"{i}.png")
        tags.append(f"{i}.png\t{topics[i % 3][i // 3 % 7]}" + " unsaid" * (i == 0))
    (folder / "tags.tsv").write_text("\n".join(tags))
    every = [word for topic in topics for word in topic]
    rows = [f"{a}\t{b}\t{5 * (a[0] == b[0]) + random.random():.2f}" for a in every for b in every if a < b]
    (folder / "ratings.tsv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="session")
def world_inputs(world):
    return {"text": world / "corpus.txt", "images": world / "photos", "tags": world / "tags.tsv"}


@pytest.fixture(scope="session")
def world_net(world, world_inputs):
    graphdsm.build(**world_inputs, n=12).save(world / "net.dsm")
    return world / "net.dsm"
