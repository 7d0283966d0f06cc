import networkx as nx
import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import graphdsm
from graphdsm import InputError, UnknownWordError
from graphdsm.analysis import partitions


def test_communities_are_the_planted_themes(themes):
    found = themes.communities()
    groups = [{word[0] for word in group.members if word != "bank"} for group in found.communities]
    assert sorted(groups, key=min) == [{"a"}, {"b"}, {"c"}, {"d"}]
    assert [group.size for group in found.communities] == [31, 30, 30, 30]
    assert found.stability == approx(1)
    for group in found.communities:
        assert group.label == ", ".join(group.members[:3])
        assert {found.membership[word] for word in group.members} == {group.id}


@pytest.mark.parametrize(("edges", "resolution"), [("union", 1), ("union", 2.5), ("mutual", 1)])
def test_modularity_equals_networkx(themes, edges, resolution):
    found, graph = themes.communities(edges=edges, resolution=resolution), themes.layer_graph(n=10, edges=edges)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    groups = [set(group.members) for group in found.communities]
    assert found.modularity == approx(nx.community.modularity(graph, groups, resolution=resolution))


def test_a_graph_without_structure_is_unstable_yet_repeatable(tangle):
    net = tangle(0, size=200)
    found = net.communities(seed=3)
    assert found == net.communities(seed=3)
    assert found.membership != net.communities(seed=4).membership
    assert found.stability < 0.7
    assert "alone" not in found.membership
    assert next(group for group in found.communities if "far" in group.members).stability == 1
    assert net.communities(runs=1).stability is None


@pytest.mark.parametrize("seed", range(5))
def test_agreement_equals_its_definitions(seed):
    a, b = np.random.default_rng(seed).integers(4, size=(2, 60))
    found = partitions.Partition(a, 0.0, [b, a])
    assert found.agreement == approx((adjusted_rand_score(a, b) + 1) / 2)
    best = [max(((a == i) & (b == j)).sum() / ((a == i) | (b == j)).sum() for j in range(4)) for i in range(4)]
    assert found.stabilities == approx((np.array(best) + 1) / 2)


def test_labels_favour_common_words(drawn):
    clique = [(a, b, 1) for a in "abcde" for b in "abcde" if a != b]
    net = drawn({"e": {"frequency": 900}, "c": {"frequency": 40}}, one=clique)
    assert net.communities().communities[0].label == "e, c, a"


def test_senses_of_a_word_between_two_themes(themes):
    found = themes.senses("Bank")
    assert sorted(({word[0] for word in sense.words} for sense in found), key=min) == [{"a"}, {"b"}]
    assert sum(sense.share for sense in found) == approx(1)
    assert found[0].share >= found[1].share > 0.3


def test_a_rare_sense_is_found_beyond_the_stored_depth():
    rng = np.random.default_rng(0)
    vectors = np.repeat(np.eye(20, 40), 30, axis=0) + rng.normal(0, 0.04, (600, 40))
    words = [f"{theme}{i}" for theme in "abcdefghijklmnopqrst" for i in range(30)]
    net = graphdsm.build(vectors={"v": ([*words, "bank"], np.vstack([vectors, [1, 0.5] + [0] * 38]))}, n=25)
    assert [{word[0] for word in sense.words} for sense in net.senses("bank")] == [{"a"}, {"b"}]
    assert [{word[0] for word in sense.words} for sense in net.senses("bank", n=25)] == [{"a"}]


@pytest.mark.parametrize("layer", [None, "cooc", "latent", "fused"])
def test_senses_in_a_corpus_so_small_that_all_words_are_neighbours(tmp_path, layer):
    rng = np.random.default_rng(0)
    themes = [
        ["money", "loan", "credit", "cash", "teller", "debt"],
        ["river", "shore", "water", "stream", "mud", "fish"],
    ]
    lines = [" ".join(rng.choice([*themes[i % 2], "bank"], 4, replace=False)) for i in range(400)]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    found = graphdsm.build(tmp_path / "text.txt").senses("bank", layer)
    assert sorted(sorted(sense.words) for sense in found) == sorted(map(sorted, themes))


def test_senses_take_neighbours_from_cooc_and_their_ties_from_the_default_layer(drawn):
    ties = [(a, b, 1) for group in ("abc", "xyz") for a in group for b in group if a != b]
    net = drawn(alike=[*ties, *(("w", a, 1) for a in "abc")], cooc=[("w", a, 1) for a in "abcxyz"])
    assert [sense.words for sense in net.senses("w")] == [list("abc"), list("xyz")]
    assert net.senses("w", "alike") == net.senses("w", select="alike") == [("a, b, c", 1, 1, list("abc"))]
    assert [sense.words for sense in net.senses("x")] == [["y", "z"]]


def test_a_word_inside_one_theme_has_one_sense(themes):
    assert len(themes.senses("c0", n=25)) == 1


def test_a_word_whose_neighbours_are_unlinked_has_no_senses(tangle):
    assert tangle(0).senses("alone") == tangle(0).senses("far") == []


def test_mistakes_are_named(themes, drawn):
    with pytest.raises(UnknownWordError, match="Did you mean 'bank'"):
        themes.senses("banc")
    with pytest.raises(InputError, match="resolution must be above 0"):
        themes.communities(resolution=0)
    with pytest.raises(InputError, match="no edges"):
        drawn(one=[("a", "b", 1)]).communities(edges="mutual")
