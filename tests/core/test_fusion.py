import numpy as np
import pytest

import graphdsm
from tests.core import naive

pytestmark = pytest.mark.filterwarnings("ignore:.*has no neighbours")


@pytest.mark.parametrize("how", ["add", "weighted", "multiply"])
def test_global_schemes_equal_their_formulas(net, words, scores, how):
    net.fuse(["text", "visual"], how=how, name="both", n=8)
    expected = naive.global_fusion(how, scores["text"], scores["visual"])
    assert net.manifest.layer("both").modality == "crossmodal"
    for i, word in enumerate(words):
        near, found = naive.neighbours(expected, i, 8), net.neighbors(word, "both", 8)
        assert [x.word for x in found] == [words[x] for x in near]
        assert np.allclose([x.weight for x in found], expected[i, near], atol=1e-4)
        assert np.allclose(net.similarities([(word, other) for other in words], score="both"), expected[i], atol=1e-4)


@pytest.mark.parametrize("how", ["union", "intersection"])
@pytest.mark.parametrize("depth", [3, 25])
def test_local_schemes_look_deeper_than_the_stored_lists(net, words, scores, how, depth):
    net.fuse(["text", "visual"], how=how, name="both", n=depth)
    for i, word in enumerate(words):
        for n in (depth, 2):
            expected = naive.local_fusion(how, scores["text"], scores["visual"], i, n)
            found = net.neighbors(word, "both", n)
            assert [(x.word, round(1 / x.weight)) for x in found] == [(words[x], rank) for x, rank in expected]
            ranks = [rank for _, rank in expected] if how == "union" else list(range(1, len(expected) + 1))
            assert [x.rank for x in found] == ranks
    with pytest.raises(graphdsm.InputError, match="gives no score"):
        net.similarity("w01", "w02", score="both")


def test_the_default_layer_is_a_symmetric_rising_map_of_combined_z(net, words, scores):
    found = net.similarities([(a, b) for a in words for b in words]).reshape(60, 60)
    assert np.array_equal(found, found.T)
    assert (np.diag(found) == 1).all()
    assert 0 < found.min() <= found.max() <= 1
    trust = net.space().tables["weight"]
    weights = [np.outer(trust[:, k], trust[:, k]) for k in range(2)]
    z = [np.nan_to_num(naive.standardised(scores[layer])) for layer in ("text", "visual")]
    mean = sum(w * (x + x.T) / 2 for w, x in zip(weights, z)) / np.sqrt(sum(w**2 for w in weights))
    upper = np.triu_indices(60, 1)
    assert (np.diff(found[upper][np.argsort(mean[upper])]) > -1e-6).all()
    for i, word in enumerate(words):
        assert [x.word for x in net.neighbors(word, n=20)] == [words[x] for x in naive.neighbours(found, i, 20)]


def test_a_layer_is_replaced_only_by_force_and_never_under_another(net):
    net.fuse(["text", "visual"], how="add", name="both")
    with pytest.raises(graphdsm.InputError, match="already a layer"):
        net.fuse(["text", "visual"], how="union", name="both")
    net.fuse(["text", "visual"], how="union", name="both", force=True)
    assert net.manifest.layer("both").settings == {"how": "union"}
    with pytest.raises(graphdsm.InputError, match="takes its scores"):
        net.fuse(["text", "fused"], how="add", name="visual", force=True)
    assert net.layers == ["text", "visual", "fused", "both"]


@pytest.mark.parametrize("how", ["union", "intersection", "add", "weighted", "multiply"])
def test_a_layer_that_knows_no_word_can_be_fused(tmp_path, how):
    (tmp_path / "text.txt").write_text("a\nb\nc\n")
    net = graphdsm.build(tmp_path / "text.txt", vectors={"v": ("abc", [[1, 0], [1, 1], [0, 1]])})
    net.fuse(["context", "v"], how)
    assert bool(net.manifest.layer(how).edges) == (how in ("union", "add", "weighted"))
