import numpy as np
import pytest
from scipy import stats

import graphdsm
from graphdsm.evaluation.bootstrap import Bootstrap
from tests.core import naive

METRICS = ["max", "correlation", "sum"]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("select", "score"), [("text", "text"), ("visual", "text"), ("text", "visual")])
def test_metrics_equal_their_formulas_from_memory_folder_and_graph(net, words, scores, tmp_path, metric, select, score):
    net.save(tmp_path / "net")
    ids = np.random.default_rng(0).integers(45, size=(2100, 2)).tolist()
    near = [naive.neighbours(scores[select], i, 7) for i in range(45)]
    expected = [naive.metric(metric, scores[score], near[a], near[b], a, b) for a, b in ids]
    pairs, options = (
        [(words[a], words[b]) for a, b in ids],
        {"metric": metric, "select": select, "score": score, "n": 7},
    )
    for network, graph in [(net, None), (graphdsm.open(tmp_path / "net"), None), (net, net.graph())]:
        assert np.allclose(network.similarities(pairs, graph=graph, **options), expected, atol=1e-4)
    assert net.similarity(*pairs[0], **options) == pytest.approx(expected[0], abs=1e-4)


@pytest.mark.parametrize("metric", METRICS)
def test_a_deleted_edge_leaves_the_neighbourhood_with_no_refill(net, words, scores, metric):
    graph, near = net.graph(n=10), [naive.neighbours(scores["text"], i, 5) for i in (0, 1)]
    graph.remove_edge("w00", words[near[0].pop(0)], "text")
    found = net.similarity("w00", "w01", metric, score="text", n=5, graph=graph)
    assert found == pytest.approx(naive.metric(metric, scores["text"], *near, 0, 1), abs=1e-5)
    assert net.similarity("w00", "w01", graph=graph) == net.similarity("w00", "w01")


def test_explain_lists_both_neighbourhoods(net, words, scores):
    rows = net.explain("w00", "w01", score="text", n=3)
    expected = [(words[w], words[x]) for w in (0, 1) for x in naive.neighbours(scores["text"], w, 3)]
    assert [(row.of, row.word) for row in rows] == expected
    assert np.allclose([row[3:] for row in rows], [scores["text"][:2, words.index(x)] for _, x in expected], atol=1e-6)


@pytest.mark.parametrize(
    ("pair", "options", "message"),
    [
        (("w00", "w0l"), {}, "Did you mean"),
        (("w00", "w50"), {"score": "visual"}, "'visual' does not know 'w50'"),
        (("w00", "w50"), {"metric": "max", "select": "visual"}, "'visual' does not know 'w50'"),
        (("w00", "w01"), {"metric": "max", "n": 21}, "stores 20"),
        (("w00", "w01"), {"metric": "mean"}, "no metric"),
        (("w00", "w01"), {"score": "smell"}, "text, visual, fused"),
        (("w00", "w01"), {"lang": "de"}, "no language"),
    ],
)
def test_what_cannot_be_scored_is_an_error_never_zero(net, pair, options, message):
    with pytest.raises(graphdsm.GraphDSMError, match=message):
        net.similarity(*pair, **options)


def test_a_graph_too_shallow_or_without_the_layer_is_refused(net):
    with pytest.raises(graphdsm.InputError, match="holds 5"):
        net.similarity("w00", "w01", "max", n=6, graph=net.graph(n=5))
    with pytest.raises(graphdsm.InputError, match="without the layer"):
        net.similarity("w00", "w01", "max", graph=net.layer_graph("text"))


def test_evaluate_reads_ratings_as_people_save_them(inputs):
    result = graphdsm.build(vectors={"v": inputs / "city.vec"}).evaluate(inputs / "city-ratings.tsv")
    assert (result.pairs, result.covered, result.missing) == (6, 4, ["zorp"])
    assert (result.pearson, result.spearman) == pytest.approx((0.796768, 0.948683), abs=1e-6)


def test_bootstrap_equals_scipy_on_each_resample():
    rated, values = np.random.default_rng(0).integers(6, size=(2, 40)).astype(float)
    bootstrap = Bootstrap(rated)
    for k in range(20):
        rows = np.repeat(np.arange(40), bootstrap.counts[:, k].astype(int))
        assert bootstrap.pearson(values)[k] == pytest.approx(stats.pearsonr(values[rows], rated[rows])[0])
        assert bootstrap.spearman(values)[k] == pytest.approx(stats.spearmanr(values[rows], rated[rows])[0])
    assert bootstrap.figures(np.ones(40))["pearson"] is None
