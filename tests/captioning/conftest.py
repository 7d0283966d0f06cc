import json
from types import SimpleNamespace

import pytest

from tests.captioning.drawings import PLACES, THINGS, captions, draw


@pytest.fixture(scope="session")
def fruit(tmp_path_factory):
    """Files of captioned drawings. ``new`` maps unseen pictures to what they show."""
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
