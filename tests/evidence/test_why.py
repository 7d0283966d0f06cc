import json
import unicodedata

import numpy as np
import pytest
from PIL import Image, ImageDraw

import graphdsm


def marked(sentence):
    return [sentence["text"][start:stop] for start, stop, _ in sentence["marks"]]


def test_a_pair_has_its_count_sentences_and_contexts(run, folder):
    found = run("why", folder, "Dogs", "cat", "--json").data
    assert found == graphdsm.open(folder).why("dog", "cat")
    (sentence,) = found["sentences"]
    assert (found["count"], found["pictures"], found["sounds"]) == (1, [], [])
    assert (sentence["text"], sentence["source"]) == ("The Dogs chased a cat across the yard.", "farm.txt")
    assert marked(sentence) == ["Dogs", "cat"]
    (milk,) = (x for x in found["contexts"] if x["word"] == "milk")
    assert [x["text"] for x in milk["examples"]] == ["A dog drinks milk at dawn.", "Every cat drinks milk at night."]
    assert not {"a", "the", "at"} & {x["word"] for x in found["contexts"]}
    printed = run("why", folder, "dog", "cat").stdout
    assert "meet in 1 sentence." in printed and "across the yard.  [farm.txt]" in printed and "latent" in printed


def test_one_word_gives_a_concordance_in_the_corpus_order(run, folder):
    found = run("why", folder, "dog", "--json").data
    assert (found["count"], [marked(x) for x in found["sentences"]]) == (3, [["Dogs"], ["dog"], ["dog"]])
    lines = [line for line in run("why", folder, "dog", "-n", 2).stdout.splitlines() if "farm.txt" in line]
    assert len(lines) == 2 and len({line.lower().index("dog") for line in lines}) == 1


def test_the_plainest_sentence_comes_first():
    plain = "The old dog watched the cat from the warm corner of the kitchen, and did not move all evening."
    net = graphdsm.build(["dog, 12 (a), 13 (b); fox; hen; cat; 14", "Dog " + "and so on " * 40 + "cat.", plain])
    assert net.why("dog", "cat", n=1)["sentences"][0]["text"] == plain


def test_a_sentence_names_its_document_and_columns(tmp_path):
    rows = [{"id": f"speech-{year}", "year": year, "text": f"The dog of {year} met a cat."} for year in (1790, 1990)]
    (tmp_path / "s.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    found = graphdsm.build(tmp_path / "s.jsonl").why("dog")["sentences"]
    assert all("s.jsonl" in x["source"] for x in found) and found[0]["source"] != found[1]["source"]
    assert [x["columns"]["year"] for x in found] == ["1790", "1990"]


@pytest.mark.parametrize(
    ("lang", "text", "words", "expected", "marks"),
    [
        ("zh", "我喜欢学习。他们喜欢音乐。今天天气很好。", ("喜欢", "音乐"), "他们喜欢音乐。", ["喜欢", "音乐"]),
        ("hi", "कमी है कम पानी", ("कम", "पानी"), "कमी है कम पानी", ["कम", "पानी"]),
        ("en", "At six o’clock the dog’s dogma ends.", ("o'clock", "dog"), None, ["o’clock", "dog"]),
        ("fr", unicodedata.normalize("NFD", "Un café noir."), ("café", "noir"), None, ["cafe\u0301", "noir"]),
    ],
)
def test_words_are_marked_in_any_script(lang, text, words, expected, marks):
    (sentence,) = graphdsm.build([text], lang=lang, forms=True).why(*words)["sentences"]
    assert (sentence["text"], marked(sentence)) == (expected or text, marks)


def test_text_without_spaces_is_stored_once(tmp_path):
    random, words = np.random.default_rng(0), ["我们", "喜欢", "学习", "音乐", "今天", "天气", "朋友", "中国"]
    text = "".join("".join(random.choice(words, 4)) + "。" for _ in range(2000))
    graphdsm.build([text], lang="zh").save(tmp_path / "zh.dsm")
    assert (tmp_path / "zh.dsm.sentences").stat().st_size < len(text.encode())
    found = graphdsm.open(tmp_path / "zh.dsm").why("音乐", n=3)["sentences"]
    assert [(len(x["text"]), "音乐" in x["text"]) for x in found] == [(9, True)] * 3


@pytest.mark.parametrize("how", ["stouffer", "add", "weighted", "multiply"])
def test_the_layers_parts_make_up_the_fused_score(how):
    net, layer = graphdsm.demo.toy(), "fused" if how == "stouffer" else how
    if how != "stouffer":
        net.fuse(["text", "visual"], how)
    rows = {row["layer"]: row for row in net.why("dog", "wolf", layer)["layers"]}
    parts = [rows[name]["part"] for name in ("text", "visual")]
    z = sum(parts)
    expected = {"stouffer": 1 - 8 / (z + np.hypot(z, 1) + 8), "multiply": np.prod(parts)}.get(how, z)
    assert rows[layer]["score"] == pytest.approx(expected, rel=1e-4) == net.similarity("dog", "wolf", score=layer)
    assert rows["visual"]["rank"] == 1 and rows["text"]["score"] == net.similarity("dog", "wolf", score="text")


def test_the_pictures_are_those_that_make_the_visual_score(tmp_path):
    random, tags = np.random.default_rng(0), {}
    kinds = {"ball": ["red"] * 2 + ["blue"] * 4, "berry": ["red"] * 4, "leaf": ["green"] * 5, "sun": ["yellow"] * 5}
    for word, colours in kinds.items():
        for number, colour in enumerate(colours):
            picture, (x, y) = Image.new("RGB", (96, 96), "white"), random.integers(4, 24, 2).tolist()
            pen = ImageDraw.Draw(picture)
            (pen.ellipse if colour in ("red", "yellow") else pen.rectangle)((x, y, x + 64, y + 64), colour, "black")
            picture.save(tmp_path / (name := f"{word}-{colour}-{number}.png"))
            tags[name] = word
    tags["berry-red-0.png"] = "berry ball"
    net = graphdsm.build(images=tmp_path, tags=tags)
    found = net.why("ball", "berry", n=100)["pictures"]
    assert sum(x["weight"] for x in found) == pytest.approx(net.similarity("ball", "berry"), abs=0.005)
    assert (found[0]["name"], found[0]["words"]) == ("berry-red-0.png", ["ball", "berry"])
    assert {x["name"] for x in found} == {name for name in tags if name.startswith("b")}
    assert all("red" in x["name"] for x in net.why("ball", "berry", n=5)["pictures"])
    assert {x["name"][:4] for x in net.why("leaf")["pictures"]} == {"leaf"}


def test_each_sense_has_a_sentence_of_its_own(run, tmp_path):
    random = np.random.default_rng(0)
    topics = [[f"{topic}{letter}" for letter in "abcdefgh"] for topic in ("river", "money")]
    lines = [" ".join(["bank"] * (i % 3 == 0) + list(random.choice(topics[i % 2], 4))) for i in range(600)]
    graphdsm.build(lines, phrases="none", forms=True).save(tmp_path / "bank.dsm")
    found = run("senses", tmp_path / "bank.dsm", "bank", "--json").data
    assert sorted(sense["words"][0][:5] for sense in found) == ["money", "river"]
    for sense in found:
        assert sense["words"][0][:5] in sense["sentence"]["text"] and marked(sense["sentence"]) == ["bank"]
        assert sense["sentence"]["text"] in run("senses", tmp_path / "bank.dsm", "bank").stdout


def test_bad_questions_get_a_reason(run, folder):
    assert "Did you mean" in run("why", folder, "dog", "kat", status=1).stderr
    assert "concordance" in run("why", folder, "dog", "dogs", status=1).stderr
    assert "no layer" in run("why", folder, "dog", "cat", "--layer", "none", status=1).stderr
