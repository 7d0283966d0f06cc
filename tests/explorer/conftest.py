import numpy as np
import pytest
from PIL import Image, ImageDraw

import graphdsm

TOPICS = {
    "farm": "dog cat horse cow sheep barn hay tractor",
    "river": "river water boat fish shore bridge reed flood",
    "money": "money loan credit cash debt coin price wage",
}
PICTURED = {"dog": ("brown", "Hund"), "horse": ("brown", "Pferd"), "boat": ("blue", "Boot"), "coin": ("gold", "Münze")}


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The folder of a network of three topics, with pictures and German. "bank" belongs to rivers and to money."""
    root, random = tmp_path_factory.mktemp("world"), np.random.default_rng(0)
    lines = []
    for number in range(900):
        topic = list(TOPICS)[number % 3]
        words = random.choice(TOPICS[topic].split(), 3, replace=False).tolist()
        lines.append(f"The {' and the '.join(words + ['bank'] * (topic != 'farm' and number % 2))}.")
    (root / "pictures").mkdir()
    tags, documents = {}, []
    for word, (colour, german) in PICTURED.items():
        for number in range(4):
            picture, size = Image.new("RGB", (64, 64), "white"), 24 + 5 * len(word) + number
            ImageDraw.Draw(picture).ellipse((4, 4, size, 50), colour, "black")
            picture.save(root / "pictures" / (name := f"{word} #{number}&.png"))
            tags[name] = word
            documents += [(name, "en", word), (name, "de", german)]
    lexicon = ["bank", *" ".join(TOPICS.values()).split()]
    net = graphdsm.build(lines, root / "pictures", tags, lexicon=lexicon, phrases="none")
    graphdsm.align(documents, root / "pictures", net, method="kcca", min_count=1).save(root / "world.dsm")
    return root / "world.dsm"


@pytest.fixture(scope="module")
def url(world):
    with graphdsm.open(world) as net, net.explore(browser=False, port=0) as explorer:
        yield explorer.url
