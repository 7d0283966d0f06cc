"""A small world of coloured shapes, described in English and German."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw

import graphdsm

COLOURS = {"red": ("rot", (220, 30, 30)), "green": ("grün", (30, 160, 30)), "blue": ("blau", (30, 30, 220))}
# The English "gift" is the German "geschenk"; the German "gift" is the English "poison".
THINGS = {"ball": "kugel", "gift": "geschenk", "poison": "gift"}


def draw(colour, thing, rng):
    picture = Image.new("RGB", (64, 64), "white")
    pen, fill = ImageDraw.Draw(picture), COLOURS[colour][1]
    left, top, right, bottom = (np.array([10, 10, 54, 54]) + rng.integers(-4, 5, 4)).tolist()
    if thing == "poison":
        pen.polygon([(left, bottom), (right, bottom), ((left + right) // 2, top)], fill)
    else:
        (pen.ellipse if thing == "ball" else pen.rectangle)([left, top, right, bottom], fill)
    return picture


def describe(name, colour, thing):
    return [(name, "en", f"A {colour} {thing}."), (name, "de", f"{THINGS[thing].title()} in {COLOURS[colour][0]}")]


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    """Training pictures and their documents, and a folder with one new picture of each kind."""
    root, rng, rows = tmp_path_factory.mktemp("shapes"), np.random.default_rng(0), []
    for folder in ("train", "new"):
        (root / folder).mkdir()
    for colour in COLOURS:
        for thing in THINGS:
            draw(colour, thing, rng).save(root / "new" / f"{colour}-{thing}.png")
            for number in range(5):
                draw(colour, thing, rng).save(root / "train" / (name := f"{colour}-{thing}-{number}.png"))
                rows += describe(name, colour, thing)
    lines = [json.dumps(dict(zip(("image", "lang", "text"), row))) for row in rows]
    (root / "documents.jsonl").write_text("\n".join(lines))
    return SimpleNamespace(rows=rows, documents=root / "documents.jsonl", train=root / "train", new=root / "new")


@pytest.fixture(scope="session")
def aligned(shapes, tmp_path_factory):
    """The folder of the aligned network. Tests must not change it."""
    folder = tmp_path_factory.mktemp("aligned") / "net"
    graphdsm.align(shapes.documents, shapes.train, n=5).save(folder)
    return folder


@pytest.fixture
def net(aligned):
    return graphdsm.open(aligned)


@pytest.fixture(scope="session")
def arrays():
    """The same world with the user's own features; a document's label is its thing."""
    rng, rows, names, features = np.random.default_rng(0), [], [], []
    for i, colour in enumerate(COLOURS):
        for j, thing in enumerate(THINGS):
            for number in range(6):
                names.append(f"{colour}-{thing}-{number}")
                features.append(np.append(np.eye(3)[i], np.eye(3)[j]) + rng.normal(0, 0.1, 6))
                rows += [(*row, None, thing) for row in describe(names[-1], colour, thing)]
    return SimpleNamespace(rows=rows, images=(names, np.array(features)))
