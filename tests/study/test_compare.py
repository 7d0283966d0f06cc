import shutil

import numpy as np
import pytest

import graphdsm
from graphdsm import InputError
from graphdsm.analysis.comparing.shuffling import _measure
from graphdsm.analysis.units import FEWEST_UNITS, MOST_UNITS, units
from graphdsm.features.text.phrases import STOP
from graphdsm.features.text.usage import GroupedText
from tests.study.conftest import TOPICS, speeches, write_table

PERIODS = ("1800-1899", "1900-1999")


def test_a_changed_word_comes_first_and_a_change_of_frequency_is_none(run, folder):
    rows = run("compare", folder, *PERIODS, "--json")
    assert len(rows) == 38 and [row["change"] for row in rows] == sorted((x["change"] for x in rows), reverse=True)
    assert (rows[0]["word"], rows[0]["significant"]) == ("bank", True)
    goose = next(row for row in rows if row["word"] == "goose")
    assert goose["frequency_b"] > 3 * goose["frequency_a"] and not goose["significant"]
    assert goose["frequency_a"] == sum(row["text"].lower().count("goose") for row in speeches()[:20])
    assert run("compare", folder, *PERIODS, "-n", 3, "--json") == rows[:3]


def test_slices_that_differ_by_chance_alone_have_no_significant_word(corpus):
    rows = graphdsm.build(corpus, by="party", phrases="none", n=5).compare("whig", "Tory")
    assert len(rows) == 38 and not any(row.significant for row in rows)


def test_one_document_a_slice_is_cut_into_blocks(tmp_path):
    rows = speeches()
    whole = [
        {"age": age, "text": " ".join(x["text"] for x in own)} for age, own in (("old", rows[:20]), ("new", rows[20:]))
    ]
    first = graphdsm.build(write_table(tmp_path / "two.csv", whole), by="age", phrases="none", n=5).compare(
        "old", "new"
    )[0]
    assert (first.word, first.significant) == ("bank", True)


def test_a_word_s_neighbours_sentences_and_course(net, run, folder):
    change = net.compare(*PERIODS, "bank", n=3)
    assert len(change["lost"]) == len(change["gained"]) == 3
    assert set(change["lost"]) <= set(TOPICS["river"].split()) and set(change["gained"]) <= set(TOPICS["money"].split())
    for side, late in zip(change["sides"], (False, True)):
        assert [int(x["columns"]["year"]) >= 1900 for x in side["sentences"]] == [late] * 3
        assert all("bank" in x["text"].lower() for x in side["sentences"])
    assert [stage["slice"] for stage in change["course"]] == list(PERIODS)
    assert (
        change["course"][1]["similarity_to_first"]
        < 0.5
        < net.compare(*PERIODS, "dog")["course"][1]["similarity_to_first"]
    )
    assert "only in 1900-1999" in run("compare", folder, *PERIODS, "bank")


def test_without_the_sentences_words_are_ranked_with_no_test(folder, tmp_path):
    net = graphdsm.open(shutil.copytree(folder, tmp_path / "shared.dsm"))
    with pytest.warns(UserWarning, match="no test"):
        first = net.compare(*PERIODS)[0]
    assert (first.word, first.significant) == ("bank", None)
    change = net.compare(*PERIODS, "bank")
    assert change["gained"] and change["note"] and not change["sides"][0]["sentences"]


def test_two_modalities_are_ranked_with_no_test():
    vectors, words = (
        np.repeat(np.eye(3), 6, axis=0) + np.random.default_rng(0).random((18, 3)) / 9,
        list("abcdefghijklmnopqr"),
    )
    moved = vectors.copy()
    moved[0] = vectors[-1]
    rows = graphdsm.build(vectors={"text": (words, vectors), "visual": (words, moved)}, n=5).compare("text", "visual")
    assert rows[0].word == "a" and rows[0].change == pytest.approx(1) and {row.significant for row in rows} == {None}


@pytest.mark.parametrize(
    ("sides", "message"), [(("1800-1899", "2000"), "Its slices are: 1800"), (("cooc", "cooc"), "different")]
)
def test_wrong_sides(net, sides, message):
    with pytest.raises(InputError, match=message):
        net.compare(*sides)


def test_units_are_whole_documents_or_long_blocks():
    assert units(np.repeat(np.arange(20) * 3, 2)).tolist() == np.repeat(np.arange(20), 2).tolist()
    assert np.bincount(units(np.repeat(np.arange(2 * MOST_UNITS), 3))).tolist() == [6] * MOST_UNITS
    assert np.bincount(units(np.zeros(1600, int))).tolist() == [100] * FEWEST_UNITS


@pytest.mark.parametrize("seed", range(3))
def test_the_statistic_is_that_of_the_formula(seed):
    random = np.random.default_rng(seed)
    tokens = np.column_stack([random.integers(0, 9, (60, 3)), np.full(60, STOP)]).astype(np.int32).ravel()
    text = GroupedText(tokens, random.integers(0, 10, 60), 10, random.normal(size=(9, 4)))
    splits, backgrounds = (
        np.array([random.permutation(10) < 5 for _ in range(4)], np.float32),
        text.backgrounds(np.arange(9)),
    )
    found, (sums, counts) = _measure(text, backgrounds, splits, np.arange(9))[0], text.usage(np.arange(9))
    for word in range(9):
        having = np.flatnonzero(counts[word])
        contexts, weights = sums[word, having] / counts[word, having, None], counts[word, having] ** 0.5
        contexts, shared = (x - np.average(x, axis=0, weights=weights) for x in (contexts, backgrounds[having]))
        following = np.linalg.lstsq((shared * weights[:, None]).reshape(-1, 1), (contexts * weights[:, None]).ravel())[
            0
        ]
        contexts -= following.clip(0, 1) * shared
        for number, first in enumerate(splits[:, having] > 0):
            shares = np.where(first, weights / weights[first].sum(), -weights / weights[~first].sum())
            pairs = [(i, j) for i in range(len(having)) for j in range(len(having)) if i != j]
            terms = np.array([shares[i] * shares[j] * contexts[i] @ contexts[j] for i, j in pairs])
            assert found[word, number] == pytest.approx(terms.sum() / np.sqrt(2 * np.square(terms).sum()), abs=1e-3)
