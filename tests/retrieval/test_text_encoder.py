"""A pretrained text encoder against sentence-transformers' own output."""

import json

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
from transformers import BertConfig, BertModel, BertTokenizer

import graphdsm
from graphdsm._runtime.checkpoints import find_checkpoint
from graphdsm.errors import InputError, StorageError
from graphdsm.features.text.documents import EncoderFeatures, Texts
from graphdsm.features.text.pretrained import TextEncoder

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "query", "passage", "topic", ":", "a", "dog", "cat", "runs"]
TEXTS = ["a dog runs", "cat", "", "a cat", "dog " * 40]


@pytest.fixture
def save(tmp_path):
    """Saves a small model that pools its class token and has a dense head."""

    def save(name="model", **prompting):
        torch.manual_seed(0)
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        config = BertConfig(vocab_size=len(WORDS), max_position_embeddings=16, initializer_range=0.5, **sizes)
        BertModel(config).save_pretrained(tmp_path / "bert")
        BertTokenizer({word: id for id, word in enumerate(WORDS)}).save_pretrained(tmp_path / "bert")
        modules = [Transformer(str(tmp_path / "bert")), Pooling(16, "cls"), Dense(16, 5)]
        model = SentenceTransformer(modules=modules, device="cpu", **prompting)
        model.save(str(tmp_path / name), create_model_card=False)
        return model, tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "prompting", "prefix"),
    [
        ("model", {}, ""),
        ("model", {"prompts": {"query": "query: ", "topic": "topic: "}, "default_prompt_name": "topic"}, "topic: "),
        ("model", {"prompts": {"query": "query: ", "passage": "passage: "}}, "query: "),
        ("model", {"prompts": {"query": "query: "}}, ""),
        ("multilingual-e5-base", {}, "query: "),
        ("multilingual-e5-large-instruct", {}, ""),
    ],
)
def test_the_models_pooling_head_and_prefix_are_used(save, name, prompting, prefix):
    model, folder = save(name, **prompting)
    encoder = TextEncoder.from_bundle(TextEncoder.of(str(folder)).to_bundle())
    expected = model.encode(TEXTS, prompt=prefix, normalize_embeddings=True)
    assert encoder.transform(TEXTS) == pytest.approx(expected, abs=1e-4)
    assert encoder.transform([]).shape == (0, 5)


def test_e5_from_the_hub_gets_its_prefix():
    name, words = "intfloat/e5-small-v2", ["dog", "puppy", "tax", "ice cream"]
    expected = SentenceTransformer(str(find_checkpoint(name).folder)).encode([f"query: {word}" for word in words])
    assert TextEncoder.of(name).transform(words) == pytest.approx(expected, abs=1e-4)


def test_what_was_stored_with_no_recipe_stays_a_mean_of_tokens(save):
    model, folder = save("e5-small")
    means = np.array([tokens.mean(0).numpy() for tokens in model.encode(TEXTS, output_value="token_embeddings")])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    fields = [["model", "e5"], ["source_", str(folder)], ["fingerprint_", find_checkpoint(str(folder)).fingerprint()]]
    features = EncoderFeatures.from_bundle({"model": {"EncoderFeatures": {"dict": fields}}})
    for stored in (features, EncoderFeatures.from_bundle(features.to_bundle())):
        assert stored.transform(Texts.of(TEXTS, ["en"] * len(TEXTS))) == pytest.approx(means, abs=0.03)
    assert TextEncoder.from_bundle({"model": str(folder)}).transform(TEXTS) == pytest.approx(means, abs=0.03)
    with pytest.raises(StorageError, match="Upgrade graphdsm"):
        TextEncoder.from_bundle({"model": str(folder), "recipe": 99})


def test_build_and_align_use_the_head_and_a_query_may_have_new_words(save, arrays, tmp_path, recwarn):
    model, folder = save()
    net = graphdsm.build(vectors={"own": (["dog", "cat"], np.eye(2))}, text_encoder=str(folder))
    dog, cat = model.encode(["dog", "cat"], normalize_embeddings=True)
    assert net.neighbors("dog", "pretrained")[0].weight == pytest.approx(dog @ cat, abs=1e-4)
    graphdsm.align(arrays.rows, arrays.images, text_encoder=str(folder)).save(tmp_path / "net")
    recwarn.clear()
    assert len(graphdsm.open(tmp_path / "net").search("a dog", n=3)) == 3
    assert not [warning for warning in recwarn if "lack" in str(warning.message)]


def test_a_changed_head_is_noticed(save):
    _, folder = save()
    encoder = TextEncoder.of(str(folder))
    Dense(16, 5).save(str(folder / "2_Dense"))
    with pytest.raises(InputError, match="has changed"):
        encoder.transform(["dog"])


def test_a_pickled_head_is_not_read(save):
    model, folder = save()
    (folder / "2_Dense" / "model.safetensors").unlink()
    torch.save(model[2].state_dict(), folder / "2_Dense" / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"2_Dense/model\.safetensors"):
        TextEncoder.of(str(folder))


def test_a_module_with_code_of_its_own_is_refused(save):
    _, folder = save()
    modules = json.loads((folder / "modules.json").read_text())
    modules[2]["type"] = "custom.Head"
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(InputError, match="custom code"):
        TextEncoder.of(str(folder))


def test_a_cached_copy_gets_the_head_that_it_lacks_from_its_own_revision(save, monkeypatch):
    model, folder = save("models--someone--model/snapshots/abc123")
    head = folder / "2_Dense" / "model.safetensors"
    on_the_hub = head.read_bytes()
    head.unlink()

    def download(name, revision, allow_patterns):
        assert (name, revision, allow_patterns) == ("someone/model", "abc123", ["2_Dense/model.safetensors"])
        head.write_bytes(on_the_hub)

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda name, file: str(folder / file))
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    expected = model.encode(TEXTS, normalize_embeddings=True)
    assert TextEncoder.of("someone/model").transform(TEXTS) == pytest.approx(expected, abs=1e-4)
