"""Tiny CLAP and AST models, with random weights, go through the real transformers code."""

import numpy as np
import pytest
import torch
import transformers

import graphdsm
from graphdsm.features.sounds import SoundEncoder, backbones
from graphdsm.loaders import Sounds, decode_sound

SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
TAGS = {"0.wav": "hum", "1.wav": "hiss", "2.wav": "tick"}


def clap():
    sizes = {"patch_embeds_hidden_size": 4, "hidden_size": 32, "depths": [1] * 4, "num_attention_heads": [1] * 4}
    config = transformers.ClapConfig(text_config=SMALL | {"vocab_size": 9}, audio_config=sizes, projection_dim=6)
    return transformers.ClapModel(config), transformers.ClapFeatureExtractor(truncation="rand_trunc")


def ast():
    network = transformers.ASTForAudioClassification(transformers.ASTConfig(**SMALL, max_length=128))
    return network, transformers.ASTFeatureExtractor(max_length=128)


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHDSM_HOME", str(tmp_path / "home"))

    def save(make, seed=0):
        torch.manual_seed(seed)
        network, extractor = make()
        for part in (network.eval(), extractor):
            part.save_pretrained(tmp_path / "model")
        return network, extractor, str(tmp_path / "model")

    return save


@pytest.mark.parametrize("make", [clap, ast])
def test_a_vector_is_the_model_s_own(save, sound_inputs, make):
    network, extractor, folder = save(make)
    with Sounds(sound_inputs["sounds"]) as sounds:
        (vector,) = SoundEncoder(folder).transform(sounds, ["2.wav"]).vectors
        wave = decode_sound(sounds.read("2.wav"), "2.wav", extractor.sampling_rate)
    inputs = extractor(wave, sampling_rate=extractor.sampling_rate, return_tensors="pt")
    encode = network.get_audio_features if make is clap else network.audio_spectrogram_transformer
    expected = encode(**inputs).pooler_output[0].detach().numpy()
    np.testing.assert_allclose(vector / np.linalg.norm(vector), expected / np.linalg.norm(expected), atol=1e-4)


def test_vectors_are_cached_and_the_model_must_stay_the_same(save, sound_inputs, tmp_path, monkeypatch):
    clips = sound_inputs["sounds"]
    options = {"sounds": clips, "sound_tags": TAGS, "sound_encoder": save(ast)[2]}
    graphdsm.build(**options).save(tmp_path / "net")
    net = graphdsm.open(tmp_path / "net")
    assert net.sounds_like(clips / "4.wav")[0].word == "hiss"
    with monkeypatch.context() as patched:
        patched.delattr(backbones.Backbone, "encode")
        assert graphdsm.build(**options).manifest.layers == net.manifest.layers
    save(ast, seed=1)
    with pytest.raises(graphdsm.InputError, match="has changed"):
        net.sounds_like(clips / "4.wav")


def test_a_model_of_pictures_is_refused(save, sound_inputs):
    folder = save(lambda: (transformers.ViTModel(transformers.ViTConfig(**SMALL)), transformers.ViTImageProcessor()))[2]
    with pytest.raises(graphdsm.InputError, match="not a model of sound"):
        graphdsm.build(**sound_inputs, sound_encoder=folder)
