"""What align adds to a network, and what evaluate_search measures."""

import shutil
from collections import Counter

import numpy as np
import pytest

import graphdsm
from graphdsm.core.nodes import Node
from graphdsm.errors import InputError
from graphdsm.evaluation.search import evaluate_search
from graphdsm.features.text.documents import Texts, TfidfFeatures
from graphdsm.retrieval.pairs import as_documents
from graphdsm.store.thumbnails import read_thumbnails


def test_documents_and_pictures_are_nodes_of_crossmodal_layers(net):
    graph = net.graph()
    kinds = {(data["layer"], graph.nodes[a]["kind"], graph.nodes[b]["kind"]) for a, b, data in graph.edges(data=True)}
    assert kinds == {
        ("pictures", "word", "image"),
        ("documents", "image", "document"),
        ("illustrations", "document", "image"),
        ("translation", "word", "word"),
    }
    assert {info.modality for info in net.layer_infos()} == {"crossmodal"}
    assert graph.nodes["document:red-ball-0.png#de1"]["text"] == "Kugel in rot"
    assert {"word:en:gift", "word:de:gift"} <= set(graph)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "kcca", "kernel": "linear"},
        {"method": "c2sur", "text_encoder": "topics", "topics": 6},
        {"method": "supervised"},
    ],
    ids=lambda options: options.get("method", "default"),
)
def test_every_method_retrieves_and_its_layers_agree_with_search(arrays, options, tmp_path):
    graphdsm.align(arrays.rows, arrays.images, **options).save(tmp_path / "net")
    net = graphdsm.open(tmp_path / "net")
    hits = net.search("kugel", lang="de", n=5)
    assert all("-ball-" in hit.name for hit in hits)
    stored = net.neighbors("kugel", "pictures", n=5, lang="de")
    assert [hit.score for hit in hits] == pytest.approx([neighbor.weight for neighbor in stored], abs=1e-4)
    assert "ball" in net.search(image=np.array([1, 0, 0, 1, 0, 0]))[0].text


def test_the_papers_recipe_runs_on_real_pictures(shapes):
    net = graphdsm.align(shapes.rows, shapes.train, preset="paper", topics=6)
    assert net.manifest.report["alignment"]["method"] == "c2sur"
    assert "-poison-" in net.search("poison")[0].name


def test_align_keeps_earlier_layers_and_replaces_itself_only_by_force(arrays):
    net = graphdsm.build(vectors={"own": (["ball", "globe", "cube"], np.array([[1, 0], [0.8, 0.6], [0, 1]]))})
    before = net.neighbors("ball")
    graphdsm.align(arrays.rows, arrays.images, net)
    assert net.neighbors("ball") == before
    build = net.manifest.build
    with pytest.raises(InputError, match="--force"):
        graphdsm.align(arrays.rows, arrays.images, net)
    with pytest.raises(InputError, match="Too few pairs"):
        graphdsm.align(arrays.rows[:4], arrays.images, net, force=True)
    assert net.manifest.build == build
    fewer = [(image, lang, text + " again") for image, lang, text, *_ in arrays.rows if lang == "en" and "red" in text]
    graphdsm.align(fewer, arrays.images, net, force=True)
    assert net.neighbors("ball") == before
    assert net.nodes.languages == ["en"]
    assert "translation" not in net.layers
    assert Counter(net.nodes.kinds)["document"] == Counter(net.nodes.kinds)["image"] == 18
    assert net.search("gift", to="en")[0].text == "A red gift. again"


def test_a_replaced_alignment_leaves_no_old_thumbnails(net, shapes):
    graphdsm.align([row for row in shapes.rows if "red" in row[0]], shapes.train, net, force=True)
    assert {name.split("-")[0] for name in read_thumbnails(net)} == {"red"}


def test_the_same_input_gives_the_same_network(arrays):
    assert len({graphdsm.align(arrays.rows, arrays.images).manifest.build for _ in range(2)}) == 1


def test_a_network_without_english_speaks_its_commonest_language(arrays):
    net = graphdsm.align([row for row in arrays.rows if row[1] == "de"], arrays.images)
    assert "-ball-" in net.search("Kugel")[0].name


def test_unusable_documents_are_reported(shapes, tmp_path):
    folder = shutil.copytree(shapes.train, tmp_path / "pictures")
    (folder / "torn.png").write_bytes(b"no picture")
    bad = [("torn.png", "en", "torn", "a"), ("absent.png", "en", "absent", "b"), ("red-ball-0.png", "en", "?!", "c")]
    net = graphdsm.align(shapes.rows[:30] + bad, folder)
    reasons = net.manifest.report["alignment"]["reasons"]
    assert "torn.png" in reasons["a"]
    assert "absent.png" in reasons["b"]
    assert reasons["c"] == "it has no words"
    assert net.nodes.find([Node("word", "torn", "en")])[0] == -1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"documents": [("other", "en", "text")]}, "No document's picture"),
        ({"documents": [("lonely",)]}, "image, lang, text"),
        ({"images": (None, np.ones((9, 2)))}, "a name of its own"),
        ({"method": "magic"}, "contrastive, kcca"),
        ({"kernel": "rbf"}, "no kernel"),
        ({"method": "kcca", "kernel": "chi2"}, "negative"),
        ({"min_count": 1000}, "Lower --min-count"),
    ],
)
def test_mistakes_name_their_cause(arrays, change, message):
    with pytest.raises(InputError, match=message):
        graphdsm.align(**{"documents": arrays.rows, "images": arrays.images} | change)


def test_the_supervised_method_needs_labels(arrays):
    with pytest.raises(InputError, match="label for every document"):
        graphdsm.align([row[:3] for row in arrays.rows], arrays.images, method="supervised")


def test_no_document_is_lost_to_a_repeated_name():
    rows = [
        ("p", "en", "1", "x"),
        ("p", "EN", "2", "x"),
        ("p", "de", "3", "x"),
        ("p", "en", "4"),
        ("p", "en", "5", "p#en1"),
    ]
    assert [row.name for row in as_documents(rows)] == ["x", "x#en1", "x", "p#en2", "p#en1"]


def test_words_belong_to_a_language_and_their_pieces_do_not():
    texts = Texts.of(["gift", "gift", "gifts", "gifted", "tree"], ["en", "de", "en", "en", "en"])
    rows = TfidfFeatures().fit(texts, np.arange(5)).transform(texts).toarray()
    assert rows[0] @ rows.T == pytest.approx([2, 1, 1, 1, 0], abs=1e-5)


def test_cross_validation_reports_each_language_and_direction_beside_chance(arrays):
    rows = evaluate_search(arrays.rows, arrays.images, folds=3)
    by_key = {(row["lang"], row["direction"], row["ranking"]): row for row in rows}
    assert len(by_key) == 8
    assert {row["queries"] for row in rows} == {54}
    for lang, direction, _ in by_key:
        assert by_key[lang, direction, "model"]["map"] > by_key[lang, direction, "random"]["map"] + 0.2


def test_unrelated_pictures_score_as_chance(arrays):
    names, features = arrays.images
    rows = [(name, "en", f"word{place}") for place, name in enumerate(names) for _ in range(3)]
    model, chance = evaluate_search(rows, (names, features), folds=2)[:2]
    assert model["mrr"] == pytest.approx(chance["mrr"], abs=0.02)


def test_a_given_split_must_not_share_pictures(arrays):
    train, test = ([row[:3] for row in arrays.rows if row[0].endswith("0") == held] for held in (False, True))
    assert evaluate_search(train, arrays.images, test)[0]["recall@1"] == 1
    with pytest.raises(InputError, match="training pictures too"):
        evaluate_search(arrays.rows, arrays.images, test)
    with pytest.raises(InputError, match="cannot be split"):
        evaluate_search(test, arrays.images)


def test_a_pretrained_text_encoder_is_used_and_must_not_change(arrays, tmp_path):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({word for _, _, text, *_ in arrays.rows for word in text.lower().strip(".").split()})
    vocabulary = {word: place for place, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words])}
    BertTokenizer(vocabulary, strip_accents=False).save_pretrained(tmp_path)
    config = BertConfig(vocab_size=32, hidden_size=32, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(tmp_path)
    net = graphdsm.align(arrays.rows, arrays.images, text_encoder=str(tmp_path))
    assert net.search("Kugel in blau", lang="de")[0].name.startswith("blue-ball")
    BertModel(config).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="has changed"):
        net.search("ball")


def test_a_language_is_one_however_its_code_is_written(arrays):
    rows = [(image, "tr_TR" if lang == "de" else lang, text) for image, lang, text, *_ in arrays.rows]
    net = graphdsm.build(vectors={"v": (["kugel", "rot"], [[1, 0], [1, 1]])}, lang="TR_tr")
    graphdsm.align(rows, arrays.images, net)
    assert net.nodes.languages == ["en", "tr-tr"]
    assert net.search("kugel", lang="tr_TR") == net.search("kugel")
    assert net.translate("ball", to="tr_TR", lang="EN")[0].word == "kugel"
