"""Data that is already in Python: sentences, tokens and frames."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphdsm

SENTENCES = ["Otters eat fish.", "Herons eat fish and frogs.", "Otters swim"]
frames = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


@pytest.mark.parametrize(
    "text",
    [
        lambda: SENTENCES,
        lambda: (sentence for sentence in SENTENCES),
        lambda: [sentence.replace(".", " .").split() for sentence in SENTENCES],
        lambda: pd.Series([*SENTENCES, None]),
        lambda: pd.DataFrame({"year": [1, 2, 3], "text": SENTENCES}),
        lambda: pl.DataFrame({"text": SENTENCES}),
    ],
)
def test_text_in_memory_equals_a_file(tmp_path, text):
    (tmp_path / "t.txt").write_text("\n".join(SENTENCES))
    found, expected = graphdsm.build(text()), graphdsm.build(tmp_path / "t.txt")
    assert found.nodes == expected.nodes and found.neighbors("fish") == expected.neighbors("fish")


def test_given_tokens_are_not_split():
    assert graphdsm.build([["New York", "is", "well-known"]], forms=True).nodes.names == [
        "is",
        "new york",
        "well-known",
    ]


@pytest.mark.parametrize("files", [["corpus.txt"], ["my corpus.txt", "data/more"]])
def test_a_missing_file_is_not_a_sentence(files):
    with pytest.raises(graphdsm.InputError, match=r"corpus\.txt"):
        graphdsm.build(files)


@frames
def test_pairs_and_ratings_in_a_frame(net, words, frame):
    columns = {"word1": words[:30], "word2": words[30:], "score": list(range(30))}
    rows = list(zip(*columns.values()))
    assert np.array_equal(net.similarities(frame(columns)), net.similarities(rows))
    assert net.evaluate(frame(columns)) == net.evaluate(rows)


@frames
def test_vectors_and_tags_in_a_frame(world, frame):
    tags = frame({"image": ["0.png", "1.png", "0.png"], "tags": ["sun", "moon", "day"]})
    vectors = frame({"word": ["sun", "star"], "x": [1.0, 0.8], "y": [0.0, 0.6]})
    net = graphdsm.build(images=world / "photos", tags=tags, vectors={"v": vectors})
    assert net.nodes.names == ["day", "moon", "star", "sun"]
    assert net.similarity("sun", "star", score="v") == pytest.approx(0.8)


def test_a_network_says_which_words_it_has(net):
    assert "w00" in net and "W00" in net and "yeti" not in net and 3 not in net
