import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw

THINGS = {
    "tomato": ((220, 30, 30), "Tomate", "tomate"),
    "lemon": ((240, 220, 20), "Zitrone", "citron"),
    "plum": ((90, 20, 160), "Pflaume", "prune"),
}
PLACES = {
    "grass": ((30, 150, 40), "Rasen", "l'herbe"),
    "snow": ((240, 240, 250), "Schnee", "la neige"),
}


def draw(thing, place, seed):
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (64, 64), PLACES[place][0])
    x, y, radius = random.integers((28, 28, 18), (36, 36, 22)).tolist()
    ImageDraw.Draw(image).ellipse((x - radius, y - radius, x + radius, y + radius), THINGS[thing][0])
    return Image.fromarray(np.clip(np.array(image) + random.normal(0, 6, (64, 64, 3)), 0, 255).astype(np.uint8))


def captions(thing, place):
    (_, ding, chose), (_, ort, lieu) = THINGS[thing], PLACES[place]
    return [
        ("en", f"A {thing} on the {place}."),
        ("en", f"A {thing} on the {place}."),
        ("en", f"A {thing} lies on the {place}."),
        ("de", f"Eine {ding} auf dem {ort}."),
        ("fr", f"Voici {chose} sur {lieu}."),
    ]


@pytest.fixture(scope="session")
def fruit(tmp_path_factory):
    """Three fruits on two grounds, with captions in three languages. ``new`` maps unseen pictures to what they show."""
    folder = tmp_path_factory.mktemp("fruit")
    (folder / "images").mkdir()
    (folder / "new").mkdir()
    rows, new = {"train": [], "validation": []}, {}
    for kind, (thing, place) in enumerate((thing, place) for thing in THINGS for place in PLACES):
        for number in range(10):
            draw(thing, place, (kind, number)).save(folder / "images" / (name := f"{kind}-{number}.png"))
            split = rows["train" if number < 8 else "validation"]
            split += [{"image": name, "lang": lang, "text": text} for lang, text in captions(thing, place)]
        draw(thing, place, (kind, 99)).save(path := folder / "new" / f"new-{kind}.png")
        new[str(path)] = (thing, place)
    for split, documents in rows.items():
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, documents)))
    files = {split: folder / f"{split}.jsonl" for split in rows}
    return SimpleNamespace(images=folder / "images", folder=folder / "new", new=new, captions=captions, **files)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def _own_cache(home, monkeypatch):
    monkeypatch.setenv("GRAPHDSM_HOME", str(home))


@pytest.fixture(scope="session")
def captioner(fruit, home, tmp_path_factory):
    """A small captioner, trained for real on the regions of a small vision transformer with random weights."""
    import torch
    from transformers import Dinov2Config, Dinov2Model

    import graphdsm

    folder = tmp_path_factory.mktemp("captioner")
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, image_size=112, patch_size=14)
    Dinov2Model(config).save_pretrained(folder / "encoder")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHDSM_HOME", str(home))
        graphdsm.train_captioner(
            folder / "model",
            fruit.train,
            fruit.validation,
            fruit.images,
            image_encoder=str(folder / "encoder"),
            width=32,
            hidden=64,
            epochs=6,
            batch_size=24,
            dropout=0.1,
            learning_rate=0.01,
        )
    return folder / "model"
