"""The file beside the folder: what it holds, and that it always belongs to the network that reads it."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import graphdsm
from graphdsm.building.sources import text as text_source
from graphdsm.store import folder as folders

FORMATS = Path(__file__).parents[1] / "formats"
CHASE = "The Dogs chased a cat across the yard."


def beside(folder):
    return Path(f"{folder}.sentences")


def texts(net, *words):
    return [sentence["text"] for sentence in net.why(*words, n=100)["sentences"]]


def test_the_index_and_the_documents_are_those_of_a_plain_search(random_documents, tmp_path, monkeypatch):
    (tmp_path / "corpus").mkdir()
    for number, sentences in enumerate(random_documents):
        (tmp_path / "corpus" / f"{number:02}.txt").write_text("".join(f"{x}\n" for x in sentences))
    monkeypatch.setattr(text_source, "CHUNK_BYTES", 6000)
    net = graphdsm.build(tmp_path / "corpus", phrases="none", min_count=1)
    expected = [(f"{number:02}.txt", x) for number, sentences in enumerate(random_documents) for x in sentences]
    assert net.manifest.report["text"]["sentences"] == len(expected)
    with net.store.sentences.reading(net.manifest.sentences) as stored:
        assert [(stored.document(i).file, stored.text(i)[0]) for i in range(stored.count)] == expected
        sizes = {f"{number:02}.txt": len(sentences) for number, sentences in enumerate(random_documents) if sentences}
        assert [(document.file, len(numbers)) for document, numbers in stored.documents()] == list(sizes.items())
        words = [set(text.lower().rstrip(".").split()) for _, text in expected]
        for a, b in np.random.default_rng(1).choice(net.nodes.names, (30, 2)).tolist():
            assert list(stored.having(a, b)) == [i for i, own in enumerate(words) if {a, b} <= own]


def test_a_folder_from_before_there_were_sentences_gives_the_rest():
    net = graphdsm.open(FORMATS / "version-1")
    pictured = net.vectors("visual")[0]
    with pytest.warns(UserWarning, match="build the network again"):
        found = net.why(*pictured[:2])
    assert found["pictures"] and found["layers"][0]["score"] == net.similarity(*pictured[:2])


def test_sentences_lie_in_one_file_that_the_report_names_and_nowhere_in_the_folder(run, farm, tmp_path):
    report = run("build", tmp_path / "a.dsm", "--text", farm).stdout
    assert "a.dsm.sentences" in report
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.dsm", "a.dsm.sentences", "farm.txt"]
    assert graphdsm.open(tmp_path / "a.dsm").sentences_file == tmp_path / "a.dsm.sentences"
    assert not any(b"across the yard" in x.read_bytes() for x in (tmp_path / "a.dsm").rglob("*") if x.is_file())


@pytest.mark.parametrize("loss", ["skipped", "deleted", "foreign", "truncated", "altered"])
def test_without_its_own_file_why_gives_the_rest_and_a_cure_that_works(run, farm, folder, tmp_path, loss):
    whole, content = run("why", folder, "dog", "cat", "--json").data, beside(folder).read_bytes()
    if loss == "skipped":
        assert ".sentences" not in run("build", folder, "--text", farm, "--force", "--no-sentences").stdout
        assert not beside(folder).exists()
        assert "--no-sentences" in graphdsm.open(folder).info()["commands"][0]
    elif loss == "deleted":
        beside(folder).unlink()
    elif loss == "foreign":
        graphdsm.build([farm.read_text().replace("yard", "barn")]).save(tmp_path / "other.dsm")
        shutil.copy(tmp_path / "other.dsm.sentences", beside(folder))
    else:
        beside(folder).write_bytes(content[:-20] if loss == "truncated" else content[:70] + b"??" + content[72:])
    result = run("why", folder, "dog", "cat", "--json")
    assert "graphdsm add NET --sentences" in result.stderr
    assert (result.data["count"], result.data["sentences"], result.data["layers"]) == (1, [], whole["layers"])
    assert [x["word"] for x in result.data["contexts"]] == [x["word"] for x in whole["contexts"]]
    run("add", folder, "--sentences")
    assert run("why", folder, "dog", "cat", "--json").data == whole


def test_it_follows_more_text_and_outlasts_changes_that_renumber_nodes(run, folder, tmp_path):
    (tmp_path / "more.txt").write_text("No cat likes a wet dog.\n")
    run("add", folder, "--text", tmp_path / "more.txt")
    with graphdsm.editing(folder) as net:
        net.add(vectors={"mine": (["aardvark", "ant", "dog"], np.eye(3) + 0.1)})
        net.fuse(["cooc", "latent"], "union")
        graphdsm.align(*graphdsm.demo.toy_documents(), net, method="kcca")
    found = graphdsm.open(folder).why("dog", "cat")["sentences"]
    assert {x["source"]: x["text"] for x in found} == {"farm.txt": CHASE, "more.txt": "No cat likes a wet dog."}


def test_a_choice_of_no_sentences_holds_for_later_text(run, farm, tmp_path):
    (tmp_path / "more.txt").write_text("No cat likes a wet dog.\n")
    run("build", tmp_path / "a.dsm", "--text", farm, "--no-sentences")
    run("add", tmp_path / "a.dsm", "--text", tmp_path / "more.txt")
    assert not (tmp_path / "a.dsm.sentences").exists()


def test_a_network_in_memory_has_them_and_takes_them_along(farm, tmp_path):
    net = graphdsm.build(farm)
    farm.unlink()
    net.save(tmp_path / "a.dsm")
    graphdsm.open(tmp_path / "a.dsm").save(tmp_path / "b.dsm")
    (tmp_path / "b.dsm").rename(tmp_path / "c.dsm")
    (tmp_path / "b.dsm.sentences").rename(tmp_path / "c.dsm.sentences")
    for copy in (net, pickle.loads(pickle.dumps(net)), graphdsm.open(tmp_path / "c.dsm")):
        assert texts(copy, "dog", "cat") == [CHASE]


def test_a_failed_save_leaves_the_folder_and_its_sentences_as_they_were(folder, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(folders, "_write", full)
    with pytest.raises(graphdsm.StorageError, match="No space"):
        graphdsm.build(["A dog met a cat."]).save(folder, force=True)
    assert texts(graphdsm.open(folder), "dog", "cat") == [CHASE]
    assert len(list(folder.parent.iterdir())) == 3


def test_a_file_of_the_users_own_is_never_replaced(run, farm, tmp_path):
    (tmp_path / "a.dsm.sentences").write_text("mine")
    assert "never replaced" in run("build", tmp_path / "a.dsm", "--text", farm, "--force", status=1).stderr
    with pytest.raises(graphdsm.StorageError, match="never replaced"):
        graphdsm.build(farm).save(tmp_path / "a.dsm")
    run("build", tmp_path / "a.dsm", "--text", farm, "--no-sentences")
    assert (tmp_path / "a.dsm.sentences").read_text() == "mine"


def test_the_local_servers_network_finds_them_and_the_server_never_gets_them(folder, local_home):
    uri = graphdsm.database.start(folder).uri
    with graphdsm.open(uri) as net:
        assert net.why("dog", "cat") == graphdsm.open(folder).why("dog", "cat")
        beside(folder).unlink()
        with pytest.warns(UserWarning, match="beside the network's folder"):
            assert (net.why("dog", "cat")["count"], texts(net, "dog", "cat")) == (1, [])
