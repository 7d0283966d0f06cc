"""Tiny models of each kind, with random weights, go through the real transformers code."""

import io
import json
import sys

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from graphdsm._runtime.workers import Workers
from graphdsm.errors import GraphDSMError, InputError, StorageError
from graphdsm.features.pictures import backbones, picture_encoder, restore_encoder
from graphdsm.features.text.pretrained import TextEncoder

SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
SIGHT = {**SMALL, "image_size": 112, "patch_size": 14}
MODELS = {
    "dinov2": lambda: transformers.Dinov2Model(transformers.Dinov2Config(**SIGHT)),
    "vit": lambda: transformers.ViTForImageClassification(transformers.ViTConfig(**SIGHT)),
    "siglip": lambda: transformers.SiglipModel(transformers.SiglipConfig(text_config=SMALL, vision_config=SIGHT)),
    "siglip tower": lambda: transformers.SiglipVisionModel(transformers.SiglipVisionConfig(**SIGHT)),
    "clip": lambda: transformers.CLIPModel(
        transformers.CLIPConfig(text_config=SMALL, vision_config=SIGHT, projection_dim=6)
    ),
    "clip tower": lambda: transformers.CLIPVisionModelWithProjection(
        transformers.CLIPVisionConfig(**SIGHT, projection_dim=6)
    ),
    "mae": lambda: transformers.ViTMAEModel(transformers.ViTMAEConfig(**SIGHT)),
    "resnet": lambda: transformers.ResNetModel(
        transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16] * 4, depths=[1] * 4)
    ),
    "bert": lambda: transformers.BertModel(transformers.BertConfig(**SMALL, vocab_size=9, max_position_embeddings=12)),
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHDSM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def save(tmp_path):
    def save(kind, seed=0):
        torch.manual_seed(seed)
        network, folder = MODELS[kind]().eval(), tmp_path / kind
        network.save_pretrained(folder)
        (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.4] * 3, "image_std": [0.2] * 3}))
        (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\ndog\ncat\nruns\n")
        return network, str(folder)

    return save


@pytest.fixture
def encoded(monkeypatch):
    """The sizes of the frames that reach a model."""
    sizes, encode = [], backbones.Backbone.encode

    def spy(self, frames):
        sizes.extend(frame.shape[:2] for frame in frames)
        return encode(self, frames)

    monkeypatch.setattr(backbones.Backbone, "encode", spy)
    return sizes


def encode_texts(texts, model):
    return TextEncoder.of(model).transform(texts)


def close(found, expected):
    """Within the rounding of bfloat16."""
    expected = np.asarray(expected)
    return found.shape == expected.shape and np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)


@pytest.mark.parametrize("kind", ["dinov2", "vit", "siglip", "resnet"])
def test_vectors_and_regions_are_the_models_own(kind, save, album, draw):
    network, folder = save(kind)
    side = 128 if kind == "resnet" else 112
    album.add("picture", draw("discs", 0, (side, side)))
    pixels = (np.asarray(Image.open(io.BytesIO(album["picture"])), np.float32) / 255 - 0.4) / 0.2
    with torch.no_grad():
        body = network.vision_model if kind == "siglip" else network.base_model
        output = body(torch.from_numpy(pixels).permute(2, 0, 1)[None])
    hidden = output.last_hidden_state[0].numpy()
    if kind == "resnet":
        regions = hidden.reshape(16, 16).T
    else:
        regions = hidden[-64:].reshape(4, 2, 4, 2, 16).mean(axis=(1, 3)).reshape(16, 16)
    vector = np.r_[hidden[0], hidden[1:].mean(axis=0)] if kind in ("dinov2", "vit") else output.pooler_output.ravel()
    features = picture_encoder(folder, regions=True).fit_transform(album, ["discs-1", "picture"])
    assert close(features.vectors[1], vector)
    assert features.regions.dtype == np.float16
    assert close(features.regions[1].astype(np.float32), regions)


def pixels_of(picture):
    return torch.from_numpy((np.asarray(picture, np.float32) / 255 - 0.4) / 0.2).permute(2, 0, 1)[None]


@pytest.mark.parametrize(
    ("kind", "own_vector"),
    [
        ("clip", lambda network, pixels: network.get_image_features(pixels).pooler_output),
        ("clip tower", lambda network, pixels: network(pixels).image_embeds),
        ("siglip tower", lambda network, pixels: network(pixels).pooler_output),
    ],
)
def test_a_picture_tower_gives_the_vector_that_it_was_trained_for(kind, own_vector, save, album, draw):
    network, folder = save(kind)
    album.add("picture", picture := draw("discs", 0, (112, 112)))
    with torch.no_grad():
        assert close(
            picture_encoder(folder).fit_transform(album, ["picture"]).vectors, own_vector(network, pixels_of(picture))
        )


def test_a_masked_autoencoder_sees_every_patch_in_its_place(save, album, draw, monkeypatch, tmp_path):
    network, folder = save("mae")
    album.add("picture", picture := draw("discs", 0, (112, 112)))
    first = picture_encoder(folder, regions=True).fit_transform(album, ["picture"])
    monkeypatch.setenv("GRAPHDSM_HOME", str(tmp_path / "empty cache"))
    assert np.array_equal(picture_encoder(folder).fit_transform(album, ["picture"]).vectors, first.vectors)
    network.config.mask_ratio = 0.0
    with torch.no_grad():
        output = network(pixels_of(picture))
    class_token, patches = output.last_hidden_state[0, 0], output.last_hidden_state[0, 1:][output.ids_restore[0]]
    assert close(first.vectors[0], torch.cat([class_token, patches.mean(0)]))
    assert close(first.regions[0].astype(np.float32), patches.reshape(4, 2, 4, 2, 16).mean((1, 3)).reshape(16, 16))


@pytest.mark.parametrize(
    ("architecture", "sizes"),
    [
        ("resnet10t", {"channels": [8, 8, 16, 16]}),
        ("vit_tiny_patch16_224", {"img_size": 128, "depth": 1, "embed_dim": 12}),
        ("swin_tiny_patch4_window7_224", {"img_size": 128, "window_size": 4, "depths": [1] * 4, "embed_dim": 6}),
    ],
)
def test_a_timm_model_gives_timms_own_vector(architecture, sizes, album, draw, tmp_path):
    import timm

    torch.manual_seed(0)
    trained = {"mean": [0.4] * 3, "std": [0.2] * 3, "input_size": [3, 128, 128]}
    network = timm.create_model(architecture, pretrained_cfg_overlay=trained, **sizes).eval()
    timm.models._hub.save_for_hf(network, folder := tmp_path / "model", model_args=sizes, safe_serialization=True)
    album.add("picture", picture := draw("discs", 0, (128, 128)))
    features = picture_encoder(str(folder), regions=True).fit_transform(album, ["picture"])
    with torch.no_grad():
        assert close(
            features.vectors, network.forward_head(network.forward_features(pixels_of(picture)), pre_logits=True)
        )
    assert features.regions.shape == (1, 16, network.num_features)

    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_args": {"checkpoint_path": "weights.pth"}}))
    with pytest.raises(InputError, match="builds by itself"):
        picture_encoder(str(folder)).fit_transform(album, ["picture"])


def test_a_stored_encoder_keeps_its_recipe_and_its_own_cache(save, album, draw):
    network, folder = save("clip")
    album.add("picture", picture := draw("discs", 0, (112, 112)))
    encoder = picture_encoder(folder)
    projected = encoder.fit_transform(album, ["picture"]).vectors
    with_no_recipe = restore_encoder({"kind": "pretrained", "model": folder, "fingerprint": encoder.fingerprint_})
    with torch.no_grad():
        unprojected = network.vision_model(pixels_of(picture)).pooler_output
    for stored in (with_no_recipe, restore_encoder(with_no_recipe.to_bundle())):
        assert close(stored.transform(album, ["picture"]).vectors, unprojected)
    assert np.array_equal(restore_encoder(encoder.to_bundle()).transform(album, ["picture"]).vectors, projected)
    with pytest.raises(StorageError, match="Upgrade graphdsm"):
        restore_encoder(encoder.to_bundle() | {"recipe": 99})


def test_pictures_keep_their_proportions_and_small_ones_their_size(save, album, draw, encoded):
    for size in [(128, 128), (1200, 900), (32, 32)]:
        album.add(str(size), draw("discs", 0, size))
    picture_encoder(save("dinov2")[1]).fit_transform(album, list(album)[-3:])
    assert encoded == [(126, 126), (196, 252), (112, 112)]


def test_a_video_is_the_mean_of_its_frames(save, album, draw):
    frames = [draw("discs", 0), draw("spikes", 0)]
    album.add("film", frames[0], save_all=True, append_images=frames[1:])
    album.add("first", frames[0])
    album.add("second", frames[1])
    first, film, second = picture_encoder(save("dinov2")[1]).fit_transform(album, ["first", "film", "second"]).vectors
    assert np.linalg.norm(film - (first + second) / 2) < 0.1 * np.linalg.norm(first - second)


def test_the_cache_goes_by_content(save, album, draw, encoded):
    encoder = picture_encoder(save("dinov2")[1])
    album["torn"] = album["discs-0"][:60]
    first = encoder.fit_transform(album, list(album))
    assert (len(encoded), list(first.skipped)) == (36, ["torn"])
    album["renamed"] = album.pop("discs-0")
    album.add("discs-1", draw("spikes", 77))
    second = restore_encoder(encoder.to_bundle()).transform(album, ["renamed", "discs-1", "discs-2"])
    assert len(encoded) == 37
    assert (second.vectors == first.vectors[:3]).all(axis=1).tolist() == [True, False, True]
    assert second.thumbnails[0] == first.thumbnails[0]


def test_an_interrupted_run_keeps_what_it_finished(save, album, encoded, monkeypatch):
    encoder, encode = picture_encoder(save("dinov2")[1]), backbones.encode_pictures

    def stop_at_last_batch(model, fingerprint, recipe, pictures):
        if len(pictures) == 4:
            raise KeyboardInterrupt
        return encode(model, fingerprint, recipe, pictures)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(backbones, "encode_pictures", stop_at_last_batch)
        encoder.fit_transform(album, list(album))
    assert len(encoded) == 32
    assert len(encoder.fit_transform(album, list(album)).names) == len(encoded) == 36


def test_new_weights_are_neither_served_from_the_cache_nor_mixed_with_old_vectors(save, album):
    encoder = picture_encoder(save("dinov2")[1])
    before = encoder.fit_transform(album, ["discs-0"])
    folder = save("dinov2", seed=1)[1]
    assert not close(picture_encoder(folder).fit_transform(album, ["discs-0"]).vectors, before.vectors)
    with pytest.raises(InputError, match="has changed"):
        restore_encoder(encoder.to_bundle()).transform(album, ["discs-0"])


def test_dask_gives_identical_features(save, album, tmp_path, monkeypatch):
    from distributed import Client

    save("dinov2")
    with Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        monkeypatch.chdir(tmp_path)
        remote = picture_encoder("dinov2").fit_transform(album, list(album), Workers(client))
    monkeypatch.setenv("GRAPHDSM_HOME", str(tmp_path / "another"))
    assert np.array_equal(remote.vectors, picture_encoder("dinov2").fit_transform(album, list(album)).vectors)


def test_a_damaged_cache_is_named(save, album, home):
    encoder = picture_encoder(save("dinov2")[1])
    encoder.fit_transform(album, ["discs-0"])
    (path,) = home.rglob("*.sqlite")
    path.write_bytes(b"rubbish" * 100)
    with pytest.raises(StorageError, match=path.name):
        encoder.fit_transform(album, ["discs-0"])


def test_texts_are_the_unit_means_of_their_tokens(save):
    network, folder = save("bert")
    texts = {
        "a dog runs": [2, 5, 6, 8, 3],
        "cat": [2, 7, 3],
        "": [2, 3],
        "dog": [2, 6, 3],
        "a " * 50: [2, *[5] * 10, 3],
    }
    with torch.no_grad():
        means = np.array([network(torch.tensor([ids])).last_hidden_state[0].mean(0).numpy() for ids in texts.values()])
    assert close(encode_texts(list(texts), folder), means / np.linalg.norm(means, axis=1, keepdims=True))
    assert encode_texts([], folder).shape == (0, 16)


def test_a_model_of_the_wrong_kind_is_refused(save, album):
    with pytest.raises(InputError, match="not a picture encoder"):
        picture_encoder(save("bert")[1]).fit_transform(album, ["discs-0"])
    with pytest.raises(InputError, match="not a text encoder"):
        encode_texts(["dog"], save("dinov2")[1])


def test_a_model_without_its_vocabulary_is_refused(save, tmp_path):
    folder = save("bert")[1]
    (tmp_path / "bert" / "vocab.txt").unlink()
    with pytest.raises(InputError, match=r"tokeni[sz]er"):
        encode_texts(["dog"], folder)


def test_pickled_weights_are_not_read(save, tmp_path):
    network, folder = save("bert")
    (tmp_path / "bert" / "model.safetensors").unlink()
    torch.save(network.state_dict(), tmp_path / "bert" / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        encode_texts(["dog"], folder)


def test_a_models_own_code_is_not_run(save, tmp_path):
    folder = save("bert")[1]
    (tmp_path / "bert" / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (tmp_path / "bert" / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    with pytest.raises(InputError, match="custom code"):
        encode_texts(["dog"], folder)
    assert not (tmp_path / "ran").exists()


def test_missing_weights_are_not_made_up(save, tmp_path):
    network, folder = save("bert")
    network.config.num_hidden_layers = 2
    network.config.save_pretrained(folder)
    with pytest.raises(InputError, match="lacks weights"):
        encode_texts(["dog"], folder)


def test_a_bad_name_is_explained(album):
    with pytest.raises(InputError, match="no/such/folder is not a folder, and no Hugging Face model"):
        picture_encoder("no/such/folder").fit_transform(album, ["discs-0"])


def test_a_missing_extra_gives_the_install_command(save, album, monkeypatch):
    folder = save("dinov2")[1]
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(GraphDSMError, match="pip install torch"):
        picture_encoder(folder).fit_transform(album, ["discs-0"])
