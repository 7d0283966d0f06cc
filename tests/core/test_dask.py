"""A real scheduler and worker processes on loopback."""

import os
import signal
import socket

import numpy as np
import pytest
from distributed import Client, LocalCluster

import graphdsm
from graphdsm._runtime.workers import Workers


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
