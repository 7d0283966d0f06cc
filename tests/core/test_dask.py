"""A real scheduler and worker processes on loopback."""

import gzip
import os
import signal
import socket
import zipfile
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, Future, LocalCluster

import graphdsm
from graphdsm._runtime.workers import Workers
from graphdsm.loaders import Portion
from graphdsm.neighbors.approximate import layer_edges
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def options(world_inputs, monkeypatch):
    monkeypatch.setattr("graphdsm.building.sources.text.CHUNK_BYTES", 4000)
    vectors = [f"v{i}" for i in range(4100)], np.random.default_rng(0).normal(size=(4100, 12))
    return {**world_inputs, "vectors": {"many": vectors}, "n": 10}


def test_the_network_is_identical_to_the_local_one(client, options):
    remote = graphdsm.build(**options, scheduler=client.scheduler.address)
    assert remote.manifest == graphdsm.build(**options).manifest
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_also_when_workers_are_killed_midway(client, options, monkeypatch):
    plain, killed = Workers.map, []

    def deadly(self, function, items):
        for count, result in enumerate(plain(self, function, items)):
            if self.client and count == 1 and len(killed) < 2:
                client.wait_for_workers(2)
                killed.append(min(set(client.run(os.getpid, on_error="ignore").values()) - set(killed)))
                os.kill(killed[-1], signal.SIGKILL)
            yield result

    monkeypatch.setattr(Workers, "map", deadly)
    assert graphdsm.build(**options, scheduler=client).manifest == graphdsm.build(**options).manifest
    assert len(killed) == 2


def test_no_scheduler_is_a_clear_error(world_inputs):
    with socket.socket() as closed, pytest.raises(graphdsm.InputError, match="No Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        graphdsm.build(**world_inputs, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Files of each kind, by relative paths, in several portions and batches."""
    monkeypatch.setattr("graphdsm.building.sources.text.CHUNK_BYTES", 16_000)
    monkeypatch.setattr("graphdsm.features.text.corpus.BATCH_TOKENS", 3000)
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)

    def text():
        return "".join(" ".join(f"w{id % 700}" for id in random.zipf(1.2, 12)) + ".\n" for _ in range(400)).encode()

    Path("folder").mkdir()
    for name in ("plain.txt", "folder/a.txt", "folder/b.txt", "folder/README.md"):
        Path(name).write_bytes(text())
    Path("packed.txt.gz").write_bytes(gzip.compress(text()))
    with zipfile.ZipFile("archive.zip", "w") as archive:
        archive.writestr("a.txt", text())
    return ["plain.txt", "folder", "packed.txt.gz", "archive.zip"]


@pytest.fixture
def read_here(monkeypatch):
    """The files that this process reads, as against the workers."""
    names, plain = [], Portion.chunks

    def chunks(portion):
        names.extend(file.name for file in portion.files)
        return plain(portion)

    monkeypatch.setattr(Portion, "chunks", chunks)
    return names


def test_workers_read_the_files_that_they_see(client, corpus, read_here):
    remote = graphdsm.build(corpus, n=5, scheduler=client)
    assert not read_here
    assert remote.manifest == graphdsm.build(corpus, n=5).manifest


def test_the_client_sends_what_workers_do_not_see(client, corpus, read_here, monkeypatch):
    local, plain = graphdsm.build(corpus, n=5), Workers.see
    read_here.clear()
    hidden = (".gz", ".ids")
    monkeypatch.setattr(Workers, "see", lambda self, files: files[0].suffix not in hidden and plain(self, files))
    assert graphdsm.build(corpus, n=5, scheduler=client).manifest == local.manifest
    assert read_here == ["packed.txt.gz"]


def test_a_file_is_seen_only_if_the_workers_find_the_same_one(client, corpus):
    workers = Workers(client)
    assert workers.see([Path("plain.txt").absolute()])
    assert not workers.see([Path("plain.txt")])  # The workers have another working directory.
    assert not workers.see([Path("missing.txt").absolute()])


def test_workers_name_every_file_that_they_cannot_read(client, corpus):
    for name in ("plain.txt", "folder/b.txt"):
        Path(name).write_bytes("Un café noir.\n".encode("cp1252") * 400)
    with pytest.raises(graphdsm.InputError, match=r"(?s)2 files.* plain\.txt.* folder/b\.txt.*--encoding"):
        graphdsm.build(corpus, scheduler=client)


def test_approximate_neighbours_are_the_local_ones(client):
    random = np.random.default_rng(0)
    space = Cosine(np.arange(4000), random.normal(size=(40, 16))[np.arange(4000) % 40] + random.random((4000, 16)))
    remote, local = (layer_edges(space, 5, "approximate", workers, "") for workers in (Workers(client), Workers()))
    assert remote[1] == local[1] != {}
    assert all(map(np.array_equal, remote[0].columns, local[0].columns))


def test_only_the_finished_sums_reach_the_client(client, monkeypatch):
    fetched, plain = [], Future.result
    monkeypatch.setattr(Future, "result", lambda self: fetched.append(plain(self)) or fetched[-1])
    sums = Workers(client).sums(lambda number: [f"a{number}", f"b{number}", f"c{number}"], range(7), 3)
    assert sums == fetched == ["a0a1a2a3a4a5a6", "b0b1b2b3b4b5b6", "c0c1c2c3c4c5c6"]


def test_each_worker_gets_only_its_share_of_a_layers_counts(client, corpus, monkeypatch):
    monkeypatch.setattr("graphdsm.spaces.base.TASK", 48)
    space = graphdsm.build(corpus, n=5).space("cooc")

    def prepare(own):
        return lambda sources: (os.getpid(), len(own.tables["shared"].data))

    held = set(space.map_sources(prepare, space.ids, Workers(client)))
    assert len(held) >= 2 and max(size for _, size in held) < 0.85 * space.tables["shared"].nnz
    assert all(map(np.array_equal, top_n(space, 5, workers=Workers(client)).columns, top_n(space, 5).columns))
