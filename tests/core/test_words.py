"""What becomes a word: lemmas, phrases and parts of speech, and what counts as evidence."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

import graphdsm
from graphdsm.building.sources.text import TextSource
from graphdsm.core.lemmas import choose_lemmas
from graphdsm.loaders import Chunk, Passages


def forms(net):
    return {name: net.nodes.properties(id).get("forms", []) for id, name in enumerate(net.nodes.names)}


def frequency(net, word):
    return net.nodes.properties(net.nodes.names.index(word))["frequency"]


@pytest.fixture(scope="module")
def filler():
    random = np.random.default_rng(0)
    return lambda: " ".join(f"w{i}" for i in random.integers(300, size=5))


def test_forms_join_a_lemma_that_the_text_has():
    text = ["dog dogs mice mouse grow growing grew", "otters midwives sighthound sighthounds"]
    assert forms(graphdsm.build(text)) == {
        "dog": ["dogs"],
        "grow": ["grew", "growing"],
        "midwives": [],
        "mouse": ["mice"],
        "otters": [],
        "sighthound": ["sighthounds"],
    }
    assert len(graphdsm.build(text, forms=True).nodes) == len(graphdsm.build(text, preset="paper").nodes) == 11


def test_a_form_that_is_a_word_itself_stays():
    text = "build building glass glasses new news leave left paint painting paintings find found founded"
    merged = {form for listed in forms(graphdsm.build([text])).values() for form in listed}
    assert merged == {"paintings", "founded"}


def test_a_french_ligature_hides_no_lemma():
    assert choose_lemmas(dict.fromkeys(["coeur", "coeurs", "je", "moi"], 5), "fr") == {"coeurs": "coeur"}


def test_capitals_tell_german_nouns_from_verbs():
    net = graphdsm.build(["Wir buchen ein Buch und Bücher für eine Stunde oder zwei Stunden"], lang="de")
    assert forms(net).items() >= {"buch": ["bücher"], "buchen": [], "stunde": ["stunden"]}.items()


def test_a_guessed_lemma_must_be_used_near_its_form(filler):
    text = ["zorblat", *(filler() for _ in range(1000)), "zorblats"]
    assert {"zorblat", "zorblats"} <= set(graphdsm.build(text).nodes.names)


def test_any_form_is_accepted_everywhere(world, tmp_path):
    net = graphdsm.build(
        ["dogs chase cats", "a dog and a cat play guitar", "mice flee cats"],
        world / "photos",
        {"0.png": "Dogs", "1.png": "cat guitars"},
        {"v": (["dogs", "dog", "cats"], np.array([[0, 1], [1, 0], [0.8, 0.6]]))},
        lexicon=["dogs", "cat", "guitar"],
    )
    assert forms(net) == {"cat": ["cats"], "dog": ["dogs"], "guitar": ["guitars"]}
    assert net.similarity("Dogs", "cats", score="v") == pytest.approx(0.8), "a lemma keeps its own vector"
    assert net.neighbors("dogged") == net.neighbors("dog"), "a form that no source has is looked up"
    assert net.evaluate([("dogs", "cats", 1), ("guitars", "cat", 0)]).covered == 2
    nx.write_graphml(net.graph(), tmp_path / "g.graphml")


def test_captions_meet_the_texts_lemmas(world):
    documents = [(f"{i}.png", "en", ["dogs run", "cats sit"][i % 2]) for i in range(12)]
    net = graphdsm.align(documents, world / "photos", graphdsm.build(["dog dogs", "cat dog"]))
    assert {"dogs", "cats"}.isdisjoint(net.nodes.names)
    assert all(net.neighbors("dogs", layer, 1) for layer in ("cooc", "pictures"))


def test_respelling_a_word_changes_no_score():
    """There are enough words for the seeded factorisation, and many of them are as frequent as "peach"."""
    random = np.random.default_rng(1)
    lines = [[f"w{i}" for i in random.integers(600, size=8)] for _ in range(1500)]
    text = [" ".join(line).replace("w599", "pear").replace("w598", "peach") for line in lines]
    net, respelled = (graphdsm.build([x.replace("peach", name) for x in text], n=5) for name in ("peach", "zucchini"))
    for layer in net.layers:
        assert net.similarity("pear", "peach", score=layer) == pytest.approx(
            respelled.similarity("pear", "zucchini", score=layer), abs=1e-4
        )


def test_phrases_are_found_or_listed(filler):
    phrases = ["ice cream", "ice cream", "Ice cream", "New York", "rio de janeiro", "ice", "new"]
    text = [f"{filler()} {phrase} {filler()}" for phrase in phrases * 30]
    text += ["two ice creams", "a hot dog"] + ["terms apply"] * 30
    net = graphdsm.build([*text, "cream"])
    assert [word for word in net.nodes.names if " " in word] == ["ice cream", "new york", "rio de janeiro"]
    assert (frequency(net, "ice cream"), frequency(net, "ice"), forms(net)["ice cream"]) == (91, 30, ["ice creams"])
    assert {"hot dog", "ice cream", "w1"} <= set(graphdsm.build(text, phrases=["hot dog"]).nodes.names)
    assert not any(" " in word for word in graphdsm.build(text, phrases="none").nodes.names)


def test_a_long_sentence_counts_once_and_the_report_says_so(run, tmp_path):
    footer = "Get our music newsletter and accept all of our cookies."
    (tmp_path / "t.txt").write_text(f"Music is loud.\n{footer}\n" * 20)
    assert "19 long sentences" in run("build", tmp_path / "net", "--text", tmp_path / "t.txt")
    net = graphdsm.open(tmp_path / "net")
    assert (frequency(net, "cookies"), frequency(net, "loud")) == (1, 20)
    assert frequency(graphdsm.build(tmp_path / "t.txt", preset="paper"), "cookies") == 20


def test_stop_words_of_a_language():
    assert graphdsm.build(["Der Hund ist nicht im Haus"], lang="de", stopwords="de").nodes.names == ["haus", "hund"]
    with pytest.raises(graphdsm.InputError, match="no list of stop words"):
        graphdsm.build(["a b"], stopwords="xx")


def test_an_annotated_corpus_brings_its_lemmas_and_parts_of_speech(monkeypatch):
    rows = [(0, "Leaves", "leaf", "NOUN"), (0, "fall", "fall", "VERB"), (0, ".", ".", "PUNCT")]
    rows += [(1, "Fall", "fall", "NOUN"), (1, "leaves", "leave", "VERB"), (1, "leaves", "leaf", "NOUN")]
    tokens = pl.DataFrame(rows, ["line", "form", "lemma", "pos"], orient="row")
    chunk = Chunk(b"Leaves fall.\nFall leaves leaves\n", Passages([0], [0], ["t"], [""]), tokens)
    monkeypatch.setattr(TextSource, "_chunks", lambda self, request: iter([chunk]))
    assert forms(graphdsm.build(["any"])) == {"fall": [], "leaf": ["leaves"], "leave": []}
    nouns = graphdsm.build(["any"], pos="noun")
    assert dict(zip(nouns.nodes.names, nouns.nodes.columns["frequency"])) == {"fall": 1, "leaf": 2}
    with pytest.raises(graphdsm.InputError, match="The corpus has: NOUN, VERB"):
        graphdsm.build(["any"], pos="NN")


def test_parts_of_speech_need_an_annotated_corpus():
    with pytest.raises(graphdsm.InputError, match="--pos needs"):
        graphdsm.build(["a b"], pos="NOUN")


@pytest.mark.filterwarnings("ignore:--weighting")
def test_a_lexicon_changes_no_context_score():
    text = ["the cat sat", "the dog sat", "a bird flew high", "a fish swam"]
    whole, listed = (graphdsm.build(text, weighting="ppmi", lexicon=words) for words in (None, ["cat", "dog"]))
    assert whole.similarity("cat", "dog", score="context") == listed.similarity("cat", "dog", score="context") == 1


def test_windows():
    text = ["a b c d e f", "a c e b", "f b d"]
    with pytest.warns(UserWarning, match="--window can change only the layer `context`"):
        graphdsm.build(text, window=3)
    narrow, wide = (graphdsm.build(text, latent_window=reach) for reach in (1, 4))
    assert narrow.similarity("a", "c", score="latent") != wide.similarity("a", "c", score="latent")
