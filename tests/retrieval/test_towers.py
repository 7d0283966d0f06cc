"""Search with a picture-and-text model, on tiny random ones."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from click.testing import CliRunner
from PIL import Image
from scipy.optimize import approx_fprime
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import graphdsm
from graphdsm._runtime import devices
from graphdsm.building.sources.automatic_tags import fitting_words
from graphdsm.cli import main
from graphdsm.errors import InputError
from graphdsm.features.text import tower
from graphdsm.features.text.documents import Texts
from graphdsm.models.base import unit
from graphdsm.models.blending import Trial, blend_weights, softmax_loss
from graphdsm.retrieval import towers
from graphdsm.retrieval.hubness import TEMPERATURE, Hubness
from graphdsm.retrieval.recipe import restore_aligner

SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
LETTERS = ["<pad>", "<unk>", "<s>", "</s>", *"abcdefghijklmnopqrstuvwxyz"]


def save_model(kind, folder):
    """Its tokens are letters."""
    text = SMALL | {"vocab_size": len(LETTERS), "max_position_embeddings": 24}
    text |= {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    sizes = {"text_config": text, "vision_config": SMALL | {"image_size": 32, "patch_size": 16}}
    torch.manual_seed(0)
    if kind == "siglip":
        transformers.SiglipModel(transformers.SiglipConfig(**sizes)).save_pretrained(folder)
    else:
        transformers.CLIPModel(transformers.CLIPConfig(**sizes, projection_dim=12)).save_pretrained(folder)
    letters = Tokenizer(models.BPE({letter: id for id, letter in enumerate(LETTERS)}, [], unk_token="<unk>"))
    letters.pre_tokenizer = pre_tokenizers.Whitespace()
    letters.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 3)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="<pad>").save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", autouse=True)
def exact(tmp_path_factory):
    """A cache of its own, and float32 on any processor."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHDSM_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr(devices, "has_native_bfloat16", lambda: False)
        yield


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    return save_model("siglip", tmp_path_factory.mktemp("siglip"))


@pytest.fixture(scope="module")
def taught(shapes, siglip, tmp_path_factory):
    """Random towers know nothing, so the documents have all to add."""
    folder = tmp_path_factory.mktemp("taught") / "net"
    graphdsm.align(shapes.documents, shapes.train, image_encoder=siglip).save(folder)
    return graphdsm.open(folder)


def own_cosines(model, text, folder):
    """What transformers itself gives for a text and each picture."""
    network, tokenizer = (kind.from_pretrained(model) for kind in (transformers.AutoModel, transformers.AutoTokenizer))
    paths = sorted(folder.iterdir())
    pixels = np.array([Image.open(path).resize((32, 32), Image.Resampling.BICUBIC) for path in paths]) / 127.5 - 1
    ids = tokenizer([text], padding="max_length", max_length=24, return_tensors="pt")["input_ids"]
    output = network(input_ids=ids, pixel_values=torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2))
    return dict(zip([path.name for path in paths], (output.image_embeds @ output.text_embeds[0]).tolist()))


def scores(hits):
    return {hit.name: hit.score for hit in hits}


@pytest.mark.parametrize("kind", ["siglip", "clip"])
def test_pictures_alone_are_searched_by_the_models_own_cosines(kind, shapes, tmp_path):
    model, folder = save_model(kind, tmp_path / "model"), str(tmp_path / "net")
    made = CliRunner().invoke(main, ["align", folder, "--images", str(shapes.new), "--image-encoder", model])
    assert made.exit_code == 0, made.output
    net = graphdsm.open(folder)
    expected = pytest.approx(own_cosines(model, "a red ball", shapes.new), abs=1e-5)
    assert scores(net.search("A Red Ball")) == expected
    assert scores(net.search_many(["a red ball", "longer than the limit " * 9], lang="fr")[0]) == expected
    assert net.search(image=shapes.new / "red-gift.png")[0][:2] == ("red-gift.png", pytest.approx(1))
    assert net.search(image=shapes.new / "red-gift.png", documents=[("x", "de", "Kugel")], to="de")[0].text == "Kugel"
    with pytest.raises(InputError, match="No document in the language 'en'"):
        net.search("ball", to="en")
    with pytest.raises(InputError, match="no captions"):
        graphdsm.describe(net, shapes.new)
    with pytest.raises(InputError, match="has no word"):
        net.search("?!")


def test_pictures_alone_need_a_text_tower(shapes, siglip, tmp_path):
    mute = shutil.copytree(siglip, tmp_path / "mute", ignore=shutil.ignore_patterns("tokenizer*"))
    for encoder in ("sift", str(mute)):
        with pytest.raises(InputError, match="--image-encoder google/siglip"):
            graphdsm.align(images=shapes.new, image_encoder=encoder)


@pytest.mark.parametrize("count", [1, 2, 40])
def test_documents_that_teach_nothing_leave_the_model_and_every_picture(shapes, siglip, count):
    names = np.random.default_rng(0).permutation([row[0] for row in shapes.rows[::2]])
    wrong = [(name, "en", row[2]) for name, row in zip(names, shapes.rows[::2])][:count]
    net = graphdsm.align(images=shapes.new, image_encoder=siglip)
    graphdsm.align(wrong, shapes.train, net, image_encoder=siglip, force=True)
    assert scores(net.search("red ball", n=99)) == pytest.approx(
        own_cosines(siglip, "red ball", shapes.train), abs=1e-5
    )
    assert "lookalikes" not in net.layers and len(net.nodes.ids("image")) == 45


def test_documents_add_what_the_towers_lack(taught, shapes):
    assert taught.manifest.report["alignment"]["gains on the untrained model in"] == "de/en"
    assert taught.search("blue gift")[0].name.startswith("blue")
    assert taught.search("Kugel in grün", lang="de")[0].name.startswith("green")
    assert "red" in taught.search(image=shapes.new / "red-ball.png")[0].text
    assert "blau" in taught.search("blue gift", to="de")[0].text


def test_words_and_languages_that_the_documents_lack_are_left_to_the_model(taught, shapes, siglip, recwarn):
    for query, lang in (("a happy puppy", "en"), ("une balle", "fr")):
        cosines = own_cosines(siglip, query, shapes.new)
        found = taught.search(query, lang=lang, among=shapes.new)
        assert [hit.name for hit in found] == sorted(cosines, key=cosines.get, reverse=True)
    assert not [warning for warning in recwarn if warning.category is UserWarning]


def test_many_documents_are_not_all_read_by_the_tower(shapes, siglip, monkeypatch):
    monkeypatch.setattr(towers, "MANY_DOCUMENTS", 50)
    read, transform = set(), tower.TextTower.transform
    monkeypatch.setattr(tower.TextTower, "transform", lambda self, texts: read.update(texts) or transform(self, texts))
    english = [row for row in shapes.rows if row[1] == "en"]
    later = [(image, lang, f"{text} Again.") for image, lang, text in english]
    net = graphdsm.align(english + later, shapes.train, image_encoder=siglip)
    assert read == {text for _, _, text in english}
    assert "blue" in net.search(image=shapes.new / "blue-ball.png")[0].text
    assert "red" in net.search("red ball", to="en")[0].text


def test_the_evaluation_has_the_untrained_model_beside_ours(shapes, siglip):
    test = [(name, "en", text) for name, lang, text in shapes.rows if lang == "en" and name.endswith("0.png")]
    train = [row for row in shapes.rows if row[1] == "en" and not row[0].endswith("0.png")]
    rows = graphdsm.evaluate_search(train, shapes.train, test, image_encoder=siglip)
    mrr = {row["ranking"]: row["mrr"] for row in rows if row["direction"] == "text to picture"}
    assert list(mrr) == ["model", "untrained", "random"]
    assert mrr["model"] > mrr["untrained"] + 0.2


def test_many_texts_are_cached_and_queries_are_not(siglip, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHDSM_HOME", str(tmp_path))
    texts, model = [a + b for a in "abcdefgh" for b in "abcdefgh"], tower.TextTower.of(siglip)
    few = model.transform(texts[:3])
    assert not list(tmp_path.iterdir())
    assert model.transform(texts)[:3] == pytest.approx(few, abs=1e-5)
    monkeypatch.delattr(tower, "_load_tower")
    assert model.transform(texts[::-1] * 2)[-1] == pytest.approx(few[0], abs=1e-5)


def test_a_changed_model_is_refused(shapes, tmp_path):
    net = graphdsm.align(images=shapes.new, image_encoder=save_model("siglip", tmp_path))
    save_model("clip", tmp_path)
    with pytest.raises(InputError, match="has changed"):
        net.search("ball")


def test_neo4j_searches_pictures_alone(shapes, siglip, neo4j_uri):
    graphdsm.to_neo4j(net := graphdsm.align(images=shapes.new, image_encoder=siglip))
    with graphdsm.open(neo4j_uri) as remote:
        assert remote.search("ball") == remote.search("ball") == net.search("ball")


def test_hubness_by_its_formula():
    rng = np.random.default_rng(0)
    texts, pictures = unit(rng.normal(size=(4, 64))), unit(rng.normal(size=(3, 64)))
    bank = Hubness(texts, ["en", "en", "de", "de"], np.array([0, 1, 0, 1]), pictures[:2])
    cosines = pictures @ texts.T
    cosines[0, [0, 2]], cosines[1, [1, 3]] = cosines[0].mean(), cosines[1].mean()
    english, every = (TEMPERATURE * np.log(np.exp(x / TEMPERATURE).mean(axis=1)) for x in (cosines[:, :2], cosines))
    expected = np.column_stack([(english + every) / 2, every])
    assert bank.transform(pictures, ["en", "fr"]) == pytest.approx(expected, abs=1e-5)


def test_a_score_gets_weight_only_if_it_helps():
    rng, own = np.random.default_rng(0), np.arange(100)
    first, second, noise = (0.02 * (signal * np.eye(100) + rng.normal(size=(100, 100))) for signal in (2, 2, 0))
    trials, start = [Trial(np.stack([first, second, noise]), own)], np.array([1, 0.5, 0.2])
    assert blend_weights(trials) == pytest.approx([1, 1, 0], abs=0.25)
    assert blend_weights([Trial(np.stack([first, noise]), own)]) is None
    slope = approx_fprime(start, lambda weights: softmax_loss(weights, trials)[0], 1e-6)
    assert softmax_loss(start, trials)[1] == pytest.approx(slope, abs=1e-2)


def test_a_saved_model_answers_as_when_it_was_saved(monkeypatch):
    """The fixture is never made again. It holds its tower's vectors of the two queries."""
    with np.load(Path(__file__).parents[1] / "formats" / "towers-1.npz") as file:
        saved = dict(file)
    aligner = restore_aligner(saved | {"model": json.loads(saved["model"].item())})
    monkeypatch.setattr(tower.TextTower, "transform", lambda self, texts: saved["read"])
    texts = aligner.transform_texts(Texts.of(["red ball", "blue toy"], ["en", "en"]))
    assert texts @ aligner.transform_pictures(np.eye(16)).T == pytest.approx(saved["answers"], abs=1e-4)


TEXT = ["A red ball rolls.", "The blue gift shines.", "A green poison kills."]


def links(net):
    bundle = net.store.attachment("links")
    return {(bundle["words"][word], bundle["pictures"][picture]) for word, picture in zip(*bundle["matrix"].nonzero())}


def test_a_picture_gets_the_words_that_stand_out_and_not_those_that_fit_all():
    words = np.eye(100)
    pictures = words[[0]] + words[1:41] / 2
    pictures[0] += words[50] / 2
    found = [set(rows.tolist()) for rows in fitting_words(np.repeat(pictures, 9, axis=0), words)][::9]
    assert found[:3] == [{1, 50}, {2}, {3}]


def test_untagged_pictures_give_a_visual_layer(shapes, siglip, tmp_path):
    pictures = shutil.copytree(shapes.new, tmp_path / "pictures")
    (pictures / "torn.png").write_bytes(b"\x89PNG")
    (text := tmp_path / "text.txt").write_text("\n".join(TEXT))
    net = graphdsm.build(text, images=pictures, image_encoder=siglip)
    assert "visual" in net.layers and list(net.manifest.report["pictures"]["reasons"]) == ["torn.png"]
    assert {picture for _, picture in links(net)} == {path.name for path in shapes.new.iterdir()}
    assert {word for word, _ in links(net)} <= set(net.nodes.names) - {"a", "the"}
    assert "9 had no tags" in net.info()["methods"]
    later = graphdsm.build(text)
    later.add(images=pictures, image_encoder=siglip)
    assert links(later) == links(net)
    later.add(images=shapes.train, tags={"red-ball-0.png": "marble"})
    assert links(later) == links(net) | {("marble", "red-ball-0.png")}


def test_untagged_pictures_need_a_text_tower_and_words(shapes, siglip):
    with pytest.raises(InputError, match="--image-encoder google/siglip"):
        graphdsm.build(TEXT, images=shapes.new)
    with pytest.raises(InputError, match="graphdsm align"):
        graphdsm.build(images=shapes.new, image_encoder=siglip)
