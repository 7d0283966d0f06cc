"""What an open network costs, how it travels, and what may happen to its folder meanwhile."""

import pickle
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import psutil
import pytest

import graphdsm
from graphdsm.store import data_files

FIXTURE = Path(__file__).parents[1] / "formats" / "version-1"
WORDS = [f"w{i:03}" for i in range(300)]


@pytest.fixture(scope="module")
def net():
    random = np.random.default_rng(0)
    return graphdsm.build(vectors={name: (WORDS, random.normal(size=(300, 200))) for name in "ab"}, n=100)


@pytest.fixture
def folder(net, tmp_path):
    net.save(tmp_path / "net")
    return tmp_path / "net"


@pytest.fixture
def singly(monkeypatch):
    """Read rows as from a large network."""
    monkeypatch.setattr(data_files, "LARGE", 0)
    monkeypatch.setattr(data_files, "ROW_COST", 0)


def answers(net):
    return net.neighbors("w007", "a"), net.similarity("w001", "w002", "correlation", n=5)


def python(script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)


def test_no_descriptor_is_held_and_close_lets_go_of_the_files(net, folder):
    def mapped():
        return [part.path for part in psutil.Process().memory_maps() if str(folder) in part.path]

    expected, descriptors = answers(net), psutil.Process().num_fds()
    with graphdsm.open(folder) as opened:
        assert answers(opened) == expected
        assert psutil.Process().num_fds() <= descriptors
        assert sys.platform != "linux" or mapped()
    assert sys.platform != "linux" or not mapped()
    assert answers(opened) == expected


def test_at_the_limit_of_descriptors_nobody_is_told_to_overwrite(folder):
    script = (
        "import resource, sys, graphdsm; graphdsm.open(sys.argv[1])\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))\n"
        "try: graphdsm.open(sys.argv[1])\n"
        "except graphdsm.StorageError as error: print(error)"
    )
    message = python(script, folder).stdout
    assert "ulimit -n" in message and "--force" not in message


def test_rows_read_singly_are_those_of_the_whole(singly):
    single, whole = graphdsm.open(FIXTURE).store, pickle.loads(pickle.dumps(graphdsm.open(FIXTURE).store.bundles))
    whole, random = type(single)(single.manifest, whole), np.random.default_rng(0)
    for name, layer in single.manifest.layers.items():
        for size in (0, 1, 9):
            ids = np.sort(random.choice(len(single.nodes), size, replace=False)).astype(np.int32)
            for rank in (None, 2):
                found, expected = single.edges(name, ids, rank), whole.edges(name, ids, rank)
                assert all(map(np.array_equal, found.columns, expected.columns))
            if layer.space:
                known, pairs = single.tables(name, ids)[0], np.tile(ids, (size, 1))
                assert set(known) == set(whole.tables(name)[0]) & set(ids)
                scores = [graphdsm.Network(store).space(name, ids).scores(ids, pairs) for store in (single, whole)]
                assert np.array_equal(*scores, equal_nan=True)


def test_a_few_words_of_a_large_network_take_little_memory(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(300, 10_000))
    built = graphdsm.build(vectors={"wide": (WORDS, vectors)}, n=5)
    built.save(tmp_path / "net")
    expected = built.similarity("w001", "w002", "correlation")
    tracemalloc.start()
    found = graphdsm.open(tmp_path / "net").similarity("w001", "w002", "correlation")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == expected
    assert peak < vectors.size * 4 / 5


def test_damage_is_named_also_when_rows_are_read_singly(folder, singly):
    opened = graphdsm.open(folder)
    opened.neighbors("w007", "a")
    (path,) = folder.glob("*/edges-a-weight.*")
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(graphdsm.StorageError, match=path.name):
        graphdsm.open(folder).neighbors("w007", "a")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(graphdsm.StorageError, match=path.name):
        patch.setattr("time.sleep", lambda seconds: None)
        opened.neighbors("w007", "a")


@pytest.mark.parametrize("large", [False, True])
def test_a_reader_waits_for_a_copy_over_its_folder(net, folder, tmp_path, monkeypatch, request, large):
    if large:
        request.getfixturevalue("singly")
    shutil.copytree(folder, tmp_path / "copy")
    used, unused = graphdsm.open(folder), graphdsm.open(folder)
    expected = answers(used)
    monkeypatch.setattr("time.sleep", lambda seconds: shutil.copytree(tmp_path / "copy", folder, dirs_exist_ok=True))
    for reader in (used, unused):
        for path in folder.glob("*/*"):
            path.write_bytes(b"")  # As cp leaves each file for a moment.
        assert answers(reader) == expected


def test_a_reader_outlives_its_folder_and_a_change_of_directory(net, folder, monkeypatch, singly):
    monkeypatch.chdir(folder.parent)
    opened = graphdsm.open("net")
    monkeypatch.chdir(FIXTURE)
    assert answers(pickle.loads(pickle.dumps(opened))) == answers(net)
    shutil.rmtree(folder)
    assert answers(opened) == answers(net)


def test_a_file_that_was_emptied_and_deleted_is_an_error_and_no_signal(folder):
    opened = graphdsm.open(folder)
    (path,) = folder.glob("*/edges-a-weight.*")
    path.write_bytes(b"")
    path.unlink()
    with pytest.raises(graphdsm.StorageError, match=path.name):
        opened.neighbors("w007", "a")


def test_a_network_pickles_as_its_folder_unless_they_differ(net, folder):
    opened, changed = graphdsm.open(folder), graphdsm.open(folder)
    answers(opened)
    location = pickle.dumps(opened)
    assert len(location) < 1000
    assert answers(pickle.loads(location)) == answers(net)
    changed.fuse(["a", "b"], "union")
    wholes = [pickle.dumps(net), pickle.dumps(changed)]
    changed.save(folder, force=True)
    wholes.append(pickle.dumps(opened))
    with pytest.raises(graphdsm.StorageError, match="changed since it was pickled"):
        pickle.loads(location)
    shutil.rmtree(folder)
    for original, whole in zip((net, changed, opened), map(pickle.loads, wholes)):
        assert whole.layers == original.layers
        assert answers(whole) == answers(net)


def test_a_file_that_cannot_be_deleted_does_not_stop_the_sweep(net, folder, monkeypatch):
    unlink, held = Path.unlink, []

    def as_on_windows(path, missing_ok=False):
        if path.name.startswith("old") and (not held or path in held):
            held.append(path)
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, missing_ok)

    for number in range(5):
        (folder / "graphdsm-data" / f"old.{number:016}.npy").touch()
    monkeypatch.setattr(Path, "unlink", as_on_windows)
    net.save(folder, force=True)
    assert list(folder.glob("*/old.*")) == held[:1]
