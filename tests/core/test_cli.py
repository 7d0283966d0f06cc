import subprocess
import sys

import pytest

from graphdsm.cli import main


def test_the_main_job(run, world, tmp_path):
    net, corpus = tmp_path / "net", world / "corpus.txt"
    report = run("build", net, "--text", corpus, corpus, "--images", world / "photos", "--tags", world / "tags.tsv")
    assert "1,800 sentences" in report and "60 of 60 read" in report
    run("fuse", net, "cooc", "visual", "--how", "intersection", "--name", "both")
    assert list(run("info", net, "--json")["layers"])[-1] == "both"
    found = run("neighbors", net, "XA", "--layer", "both", "-n", 2, "--json")
    assert [(list(row), row["rank"], row["word"][0]) for row in found] == [
        (["word", "weight", "rank", "frequency"], k, "x") for k in (1, 2)
    ]
    options = ["--metric", "correlation", "--select", "both", "--score", "cooc", "-n", 5]
    explained = run("similarity", net, "xa", "xb", *options, "--explain", "--json")
    assert run("similarity", net, "xa", "xb", *options, "--json") == {"similarity": explained["similarity"]}
    assert len(explained["neighbors"]) == 10
    result = run("evaluate", net, world / "ratings.tsv", "--json")
    assert result["pairs"] == result["covered"] == 276 and result["pearson"] > 0.8 and result["spearman"] > 0.5


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("build {new}", "nothing to build"),
        ("build {new} --text {new}.txt", "new.txt"),
        ("build {new} --images {world}", "--tags"),
        ("build {new} --vectors GloVe=x", "lower-case"),
        ("build {new} --vectors x", "LAYER=FILE"),
        ("build {new} --vectors v={inputs}/short-count.vec", "5 words promised, 3 found"),
        ("build {new} --text {world}/corpus.txt --min-count 9999", "--min-count"),
        ("build {net} --text {world}/corpus.txt", "--force"),
        ("build {world} --text {world}/corpus.txt --force", "never replaced"),
        ("build bolt://localhost --text {world}/corpus.txt", "not a database"),
        ("fuse {net} cooc --how add", "two different layers"),
        ("fuse {new} a b --how add", "does not exist"),
        ("neighbours {net} xa", "Did you mean 'neighbors'"),
        ("info {world}", "not a graphdsm network"),
        ("neighbors {net} unsad", "Did you mean 'unsaid'"),
        ("evaluate {net} {inputs}/city-ratings.tsv", "0 of the 6"),
    ],
)
def test_mistakes_get_one_message_and_leave_nothing(run, world, world_net, inputs, tmp_path, args, message):
    paths = {"new": tmp_path / "new", "net": world_net, "world": world, "inputs": inputs}
    assert message in run(*(arg.format(**paths) for arg in args.split()), fails=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", main.list_commands(None))
def test_every_command_has_help(run, command):
    assert f" {command} [OPTIONS]" in run(command, "--help")


def test_neighbors_and_help_import_nothing_heavy(world_net):
    script = (
        "import sys; from graphdsm.cli import main\n"
        "for args in (['--help'], ['neighbors', sys.argv[1], 'xa']): main(args, standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script, world_net], capture_output=True, text=True, check=True
    ).stdout
    assert not {"numba", "scipy", "sklearn", "networkx", "polars", "neo4j", "torch"} & set(loaded.split())


def test_the_network_may_be_named_after_the_texts(run, inputs, tmp_path):
    texts = ["--text", inputs / "hindi.txt", inputs / "unsegmented.txt"]
    assert run("build", *texts, tmp_path / "a", "--json") == run("build", tmp_path / "b", *texts, "--json")
    assert "Missing argument 'NET'" in run("build", *texts[:2], fails=True)
