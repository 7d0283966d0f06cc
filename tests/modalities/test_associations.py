"""A layer of given edges, and the random walk."""

from collections import Counter

import numpy as np
import pytest

import graphdsm
from graphdsm.core.edges import Edges
from graphdsm.spaces import walk
from graphdsm.store.associations import ranked_edges


def naive_walk(strengths, kept):
    """The five steps of the formula, on a dense matrix."""

    def shares(matrix):
        return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)

    given = shares(strengths**walk.SHARPNESS)
    weights = np.log1p(given / np.maximum(given.sum(axis=0) / given.sum(), 1e-300))
    step = shares(weights + walk.BACKWARD * weights.T)
    visits = walk.START * np.eye(len(step))
    visits += sum(walk.DAMPING**k * np.linalg.matrix_power(step, k + 1) for k in range(walk.STEPS))
    ratios = visits / visits.mean(axis=0)
    vectors = np.log1p(ratios**2) * (ratios >= np.sort(ratios)[:, [-kept]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


def topical_norms(seed, shuffled=False):
    """200 words in 10 topics, and 8 responses to each."""
    random = np.random.default_rng(seed)
    responses = random.integers(200, size=(200, 8))
    responses = responses if shuffled else responses % 20 + np.arange(200)[:, None] // 20 * 20
    return [(f"w{cue}", f"w{response}", 1) for cue in range(200) for response in responses[cue]]


@pytest.mark.parametrize("kept", [5, 150])
def test_the_walk_is_its_formula(monkeypatch, kept):
    monkeypatch.setattr(walk, "KEPT", kept)
    random, ids = np.random.default_rng(0), np.arange(150, dtype=np.int32)
    strengths = random.uniform(0.1, 9, (150, 150)) * (random.random((150, 150)) < 0.05) * (1 - np.eye(150))
    strengths[:10] = 0  # Words that were never cues.
    edges = ranked_edges(*np.nonzero(strengths), strengths[strengths > 0])
    scores = walk.Walk(edges, 150).space(ids).scores(ids, np.tile(ids, (150, 1)))
    np.testing.assert_allclose(scores, naive_walk(strengths, kept), atol=1e-4)


def test_a_large_graph_keeps_its_rare_responses_as_edges_only(monkeypatch):
    monkeypatch.setattr(walk, "LARGE", 100)
    net = graphdsm.build(edges={"people": [*topical_norms(0), ("w0", "typo", 9)]})
    assert net.neighbors("w0")[0].word == "typo" and net.manifest.report["edges people"]["words"] == 201
    assert np.isnan(net.similarities([("typo", "w0")])).all()
    assert net.similarity("typo", "w0", "walk") > net.similarity("typo", "w199", "walk")


def test_no_edges_give_no_scores():
    assert not len(walk.Walk(Edges.concatenate([]), 3).space(np.arange(3, dtype=np.int32)).ids)


def test_a_network_of_norms_alone(run, tmp_path):
    (tmp_path / "norms.tsv").write_text("DOG\tCAT\t.6\nDOG\tBONE\t.25\nWOLF\tBONE\t.5\nWOLF\tWOLF\t.1\nSUN\tMOON\t.9\n")
    run("build", net := tmp_path / "net", "--edges", f"people={tmp_path / 'norms.tsv'}")
    info = run("info", net, "--json")
    assert (info["default_layer"], info["layers"]["people"]["modality"]) == ("people", "association")
    found = run("neighbors", net, "dog", "--json")
    assert [(x["word"], x["weight"], x["rank"]) for x in found] == [("cat", pytest.approx(0.6), 1), ("bone", 0.25, 2)]
    with graphdsm.open(net) as opened:
        assert not opened.layer_graph("people").has_edge("cat", "dog")
        assert opened.similarity("dog", "wolf") > opened.similarity("dog", "sun") == 0
        assert opened.similarity("dog", "wolf", "walk") == pytest.approx(opened.similarity("dog", "wolf"))


def test_the_user_names_the_modality(run, norms, tmp_path):
    run("build", tmp_path / "net", "--edges", f"rhymes={norms}", "--modality", "rhymes=phonology")
    assert run("info", tmp_path / "net", "--json")["layers"]["rhymes"]["modality"] == "phonology"


def test_forms_meet_the_corpus_s_lemmas():
    text = ["The dogs chased a cat.", "A dog drinks milk.", "Every cat drinks milk."]
    net = graphdsm.build(text, edges={"people": [("dog", "cat", 2), ("dogs", "cats", 3), ("dog", "leash", 1)]})
    assert [(x.word, x.weight) for x in net.neighbors("dog", "people")] == [("cat", 5), ("leash", 1)]


def test_adding_equals_building_and_other_words_keep_their_scores(world, norms):
    net, pairs = graphdsm.build(world / "corpus.txt"), [("xh", "xa"), ("xh", "yh"), ("xa", "xb")]
    before = net.similarities(pairs)
    net.add(edges={"people": norms})
    after = net.similarities(pairs)
    assert after[:2] == pytest.approx(before[:2]) and after[2] != before[2]
    together = graphdsm.build(world / "corpus.txt", edges={"people": norms})
    assert together.manifest.layers == net.manifest.layers and (together.similarities(pairs) == after).all()


def test_edges_from_python_outlive_more_text(world):
    net = graphdsm.build(edges={"people": [("xa", "xb", 3), ("xa", "ya", 1)]})
    net.add(text=world / "corpus.txt")
    assert [(x.word, x.weight) for x in net.neighbors("xa", "people")] == [("xb", 3), ("ya", 1)]


def test_norms_in_capitals_meet_vectors_that_keep_their_case():
    net = graphdsm.build(vectors={"text": (["dog", "cat", "Paris"], np.eye(3) + 1)})
    net.add(edges={"people": [("DOG", "CAT", 1)]})
    assert net.nodes.names == ["Paris", "cat", "dog"] and net.neighbors("dog", "people")[0].word == "cat"


def test_random_edges_are_trusted_far_less():
    net = graphdsm.build(edges={"real": topical_norms(0), "noise": topical_norms(1, shuffled=True)})
    real, noise = (net.store.attachment("trust")[layer].mean() ** 2 for layer in ("real", "noise"))
    assert real > 5 * noise


def test_the_walk_on_any_layer_and_on_an_edited_graph(run, everything, world):
    for layer in ("latent", "visual", "audio", "people", "fused"):
        options = ["--metric", "walk", "--score", layer, "-n", 5, "--json"]
        assert run("evaluate", everything, world / "ratings.tsv", *options)["pearson"] > 0.8
    net = graphdsm.open(everything)
    graph, how = net.layer_graph("people"), {"metric": "walk", "score": "people"}
    assert net.similarity("xa", "xd", **how, graph=graph) == pytest.approx(net.similarity("xa", "xd", **how))
    assert net.similarity("xa", "ya", **how, graph=graph) == 0
    graph.add_edge("xa", "ya", layer="people", weight=50)
    assert net.similarity("xa", "ya", **how, graph=graph) > 0.05
    with pytest.raises(graphdsm.UnknownWordError, match="No walk"):
        net.similarity("xa", "xh", **how)


def test_why_gives_both_strengths_and_the_shared_responses(run, everything, norms):
    counts = {tuple(line.split(",")[:2]): line.split(",")[2] for line in norms.read_text().splitlines()}
    expected = {"layer": "people", "forward": int(counts["xa", "xb"]), "backward": None, "shared": ["xc"]}
    assert run("why", everything, "xa", "xb", "--json")["associations"] == [expected]
    alone = run("why", everything, "xa", "xb", "--layer", "people", "--json")
    assert alone["associations"] and not alone["sentences"] + alone["pictures"] + alone["sounds"]
    assert not run("why", everything, "xa", "xb", "--layer", "latent", "--json")["associations"]
    assert f"xa → xb: {counts['xa', 'xb']}\n  xb → xa: not given" in run("why", everything, "xa", "xb")


def test_lists_are_measured_against_norms(run, everything, norms):
    result, net = run("evaluate-norms", everything, norms, "-n", 3, "--json"), graphdsm.open(everything)
    given = {}
    for cue, response, count in (line.split(",") for line in norms.read_text().splitlines()[1:]):
        given.setdefault(cue, Counter())[response] = int(count)
    assert result["covered"] == result["cues"] == 21
    assert [row["layer"] for row in result["rows"]] == [layer for layer in net.layers if layer != "sounds"]
    for row in result["rows"]:
        figures = []
        for cue, counts in given.items():
            held = [counts[x.word] for x in net.neighbors(cue, row["layer"], 3)]
            figures.append([np.count_nonzero(held) / 3, sum(held) / counts.total(), max(counts.values()) in held])
        assert [row["associates"], row["strength"], row["first"]] == pytest.approx(np.mean(figures, axis=0))
    with pytest.raises(graphdsm.InputError, match="None of the 1 cues"):
        net.evaluate_norms([("unknown", "xa")])
