import pytest
from PIL import Image
from scipy import stats

import graphdsm
from graphdsm.loaders import read_ratings


def test_every_cell_equals_evaluate_on_the_same_pairs(world, world_net):
    net = graphdsm.open(world_net)
    study = net.study(world / "ratings.tsv", sizes=[4, 9])
    rated = [row for row in read_ratings(world / "ratings.tsv") if "h" not in row.word1 + row.word2]
    assert (study.covered, study.fuses) == (len(rated), ["cooc", "visual"])
    for how in ("add", "weighted", "multiply", "union", "intersection"):
        net.fuse(study.fuses, how)
    assert len(study.rows) == 5 + (5 * 5 + 5) * 2 * 2
    for row in study.rows:
        options = {"metric": row["metric"], "select": row["select"] and row["select"].strip("()"), "n": row["n"]}
        assert row["pearson"] == pytest.approx(net.evaluate(rated, score=row["score"], **options).pearson, abs=2e-3)
    row = next(row for row in study.rows if (row["select"], row["metric"], row["n"]) == ("(add)", "correlation", 9))
    fused, plain = (
        net.similarities(rated, metric="correlation", select=x, score="cooc", n=9) for x in ("add", "visual")
    )
    assert row["p"] == pytest.approx(stats.ttest_rel(fused, plain).pvalue, rel=1e-2)


def test_real_pictures_beat_random_ones_when_no_picture_is_shared(run, world, world_net, tmp_path):
    result = run("evaluate", world_net, world / "ratings.tsv", "--control", "--plot", tmp_path / "f.png", "--json")
    rows = {(row["layer"], row["pictures"]): row for row in result["control"]}
    assert rows["visual", "real"]["pearson"] > 0.7 > 0.3 > rows["visual", "random"]["pearson"]
    assert rows["visual", "random"]["gain_interval"][0] > 0
    assert ("fused", "none") in rows
    assert Image.open(tmp_path / "f.png").width > 1000
    assert "(intersection)" in run("evaluate", world_net, world / "ratings.tsv", "--grid")


def test_a_figure_replaces_a_file_only_with_force(run, world, world_net, tmp_path):
    (figure := tmp_path / "f.svg").write_text("mine")
    arguments = ["evaluate", world_net, world / "ratings.tsv", "-n", 5, "--plot", figure]
    assert "--force" in run(*arguments, fails=True)
    assert figure.read_text() == "mine"
    run(*arguments, "--force")
    assert "<svg" in figure.read_text()
    assert ".png, .svg or .pdf" in run(*arguments[:-1], tmp_path / "f.docx", fails=True)


def test_the_headline_of_a_study_is_that_of_its_own_layers(run, world, world_net):
    plain, study = (
        run("evaluate", world_net, world / "ratings.tsv", x, "cooc", "--json") for x in ("--score", "--layer")
    )
    for key in ("pairs", "covered", "pearson", "spearman"):
        assert study[key] == pytest.approx(plain[key], abs=1e-9)


def test_zones_mark_shared_neighbours(run, net, world_net):
    found = net.zones("w00", ranks=[(1, 3), (8, 10)])
    shown = [{x.word for x in net.neighbors("w00", layer) if x.rank not in range(4, 8)} for layer in ("text", "visual")]
    assert [{x.word for x in found if x.layer == layer} for layer in ("text", "visual")] == shown
    assert {x.word for x in found if x.shared} == shown[0] & shown[1]
    assert " *" in run("zones", world_net, "xa")


def test_equal_ratings_have_no_correlation_in_the_control(world, world_net):
    pairs = [(a, b, 1) for a, b, _ in read_ratings(world / "ratings.tsv")]
    rows = graphdsm.open(world_net).study(pairs, sizes=[3], control=True).control
    assert {(row["pearson"], row["spearman"], row.get("gain")) for row in rows} == {(None, None, None)}
