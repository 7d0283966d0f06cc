import numpy as np
import polars as pl
import pytest

import graphdsm
from graphdsm import InputError
from graphdsm.building.slicing import SliceRule
from graphdsm.features.text.phrases import BREAK, STOP
from graphdsm.features.text.usage import REACH, GroupedText
from tests.study.conftest import TOPICS, speeches, write_table

SMALL = {"phrases": "none", "n": 5}


def slices(net):
    return {row["name"]: (row["documents"], row["tokens"]) for row in net.info()["report"]["slices"]["slices"]}


def test_each_slice_is_an_ordinary_layer(net):
    assert net.layers == ["cooc", "context", "latent", "year_1800_1899", "year_1900_1999", "fused"]
    for layer, topic in (("1800-1899", "river"), ("year_1900_1999", "money")):
        assert {x.word for x in net.neighbors("bank", layer, n=5)} <= set(TOPICS[topic].split())
    assert net.similarity("bank", "loan", score="1900-1999") > 0.8 > net.similarity("bank", "loan", score="1800-1899")


def test_slices_leave_the_default_layer_as_it_is(net, corpus):
    assert graphdsm.build(corpus, phrases="none", n=30).neighbors("bank") == net.neighbors("bank")


@pytest.mark.parametrize(
    ("rule", "value", "expected"),
    [
        ("party", " Whig ", "Whig"),
        ("party", "", None),
        ("year", "1850.0", "1850"),
        ("year/50", "1863-11-19", "1850-1899"),
        ("year=1790-1900,1950-", "1900", "1790-1900"),
        ("year=1790-1900,1950-", "1925", None),
        ("year=-1900,1950-", "19.11.2004", "1950-"),
    ],
)
def test_a_value_s_slice(rule, value, expected):
    assert SliceRule.parse(rule).slice_of(value) == expected


def test_a_column_a_metadata_table_and_folders_give_the_same_slices(corpus, tmp_path):
    rows = speeches()
    for row in rows:
        (tmp_path / "texts" / row["party"]).mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / row["party"] / f"{row['id']}.txt").write_text(row["text"])
    write_table(tmp_path / "metadata.tsv", [{"File": x["id"], "Party": x["party"]} for x in rows], "\t")
    expected = slices(graphdsm.build(corpus, by="party", **SMALL))
    assert {name: documents for name, (documents, _) in expected.items()} == {"Tory": 20, "Whig": 20}
    assert slices(graphdsm.build(pl.DataFrame(rows), by="party", **SMALL)) == expected
    assert slices(graphdsm.build(tmp_path / "texts", by="party", **SMALL)) == expected
    assert slices(graphdsm.build(tmp_path / "texts", by="folder", **SMALL)) == expected


def test_slices_can_be_added_and_follow_more_text(tmp_path, run):
    rows, path = speeches(), tmp_path / "net.dsm"
    first, more = write_table(tmp_path / "a.csv", rows[:30]), write_table(tmp_path / "b.csv", rows[30:])
    run("build", path, "--text", first, "-n", 5)
    run("add", path, "--by", "party")
    run("add", path, "--text", more)
    assert [documents for documents, _ in slices(graphdsm.open(path)).values()] == [20, 20]
    run("add", path, "--by", "year/100")
    assert [x for x in graphdsm.open(path).layers if x.startswith(("year", "whig"))] == [
        "year_1800_1899",
        "year_1900_1999",
    ]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("colour", "--by takes: .*party"),
        ("year=1800-1900,1900-", "overlap"),
        ("year=soon", "not a range"),
        ("year/5000", "two or more"),
    ],
)
def test_a_rule_that_cannot_work_says_why(corpus, by, message):
    with pytest.raises(InputError, match=message):
        graphdsm.build(corpus, by=by, **SMALL)


@pytest.mark.parametrize("seed", range(3))
def test_summed_contexts_are_those_of_the_formula(seed):
    random = np.random.default_rng(seed)
    sentences = [random.integers(-1, 7, random.integers(1, 15)).tolist() for _ in range(30)]
    sentences = [[BREAK if word < 0 else word for word in words] for words in sentences]
    groups, table = random.integers(-1, 3, 30), random.normal(size=(7, 4)).astype(np.float32)
    expected, counts = np.zeros((7, 3, 4)), np.zeros((7, 3))
    for words, group in zip(sentences, groups):
        for i, word in enumerate(words):
            if word >= 0 and group >= 0:
                counts[word, group] += 1
                for j, context in enumerate(words):
                    if context >= 0 and context != word and abs(i - j) <= REACH:
                        expected[word, group] += (1 - (abs(i - j) - 1) / REACH) * table[context]
    text = GroupedText(np.array([id for words in sentences for id in (*words, STOP)], np.int32), groups, 3, table)
    usage = text.usage(np.arange(7))
    assert usage.sums == pytest.approx(expected, abs=1e-4)
    assert (usage.counts == counts).all() and (text.counts == counts).all()
    beyond_usual = expected - counts[..., None] * (expected.sum(axis=1) / counts.sum(axis=1)[:, None])[:, None]
    assert text.backgrounds(np.arange(7)) == pytest.approx(
        beyond_usual.sum(axis=0) / counts.sum(axis=0)[:, None], abs=1e-4
    )
