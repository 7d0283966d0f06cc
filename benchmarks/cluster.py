"""Build on real Dask workers: what passes through the client, and how much memory each worker needs.

    python benchmarks/cluster.py TEXT... [--workers 1 2 4]

Each worker is a process of one thread on this machine. The script also checks that the network is the local one.
"""

from __future__ import annotations

import argparse
import os
import pickle
import pkgutil
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
from distributed import Client, Future, LocalCluster

import graphdsm
from graphdsm.cli.common import show

STAGES = {
    "reading": "graphdsm.features.text.corpus.Corpus.read",
    "counting": "graphdsm.features.text.counts._total",
}
"""Whatever else uses the workers finds neighbours."""


def megabytes(value: Any) -> float:
    buffers: list[pickle.PickleBuffer] = []
    size = len(pickle.dumps(value, 5, buffer_callback=buffers.append))
    return (size + sum(buffer.raw().nbytes for buffer in buffers)) / 1e6


class Meter:
    """By stage: megabytes that the client sends and fetches, and the most that any worker's process takes."""

    def __init__(self, client: Client) -> None:
        self.stage = "neighbours"
        self.sent, self.fetched, self.peak = Counter[str](), Counter[str](), Counter[str]()
        self._client, self._workers = client, [psutil.Process(pid) for pid in client.run(os.getpid).values()]

    @contextmanager
    def running(self) -> Iterator[None]:
        submit, result, done = self._client.submit, Future.result, threading.Event()

        def weighed_submit(function: Any, *arguments: Any, **options: Any) -> Any:
            self.sent[self.stage] += megabytes([x for x in arguments if not isinstance(x, Future)])
            return submit(function, *arguments, **options)

        def weighed_result(future: Future) -> Any:
            self.fetched[self.stage] += megabytes(value := result(future))
            return value

        def watch() -> None:
            while not done.wait(0.05):
                largest = max(worker.memory_info().rss for worker in self._workers)
                self.peak[self.stage] = max(self.peak[self.stage], largest // 10**6)

        with ExitStack() as stack:
            stack.enter_context(patch.object(self._client, "submit", weighed_submit))
            stack.enter_context(patch.object(Future, "result", weighed_result))
            for stage, name in STAGES.items():
                stack.enter_context(patch(name, self._in_stage(stage, pkgutil.resolve_name(name))))
            stack.callback(done.set)
            threading.Thread(target=watch).start()
            yield

    def _in_stage(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def staged(*arguments: Any, **options: Any) -> Any:
            self.stage = stage
            result = function(*arguments, **options)
            self.stage = "neighbours"
            return result

        return staged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path, nargs="+")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    options = parser.parse_args()
    local = graphdsm.build(options.text).manifest
    for count in options.workers:
        place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
        with LocalCluster(n_workers=count, threads_per_worker=1, **place) as cluster, Client(cluster) as client:
            meter = Meter(client)
            with meter.running():
                is_local = graphdsm.build(options.text, scheduler=client).manifest == local
        show(
            {
                "workers": count,
                "stage": stage,
                "MB sent": round(meter.sent[stage]),
                "MB fetched": round(meter.fetched[stage]),
                "MB in the largest worker": meter.peak[stage],
                "the local network": is_local,
            }
            for stage in (*STAGES, "neighbours")
        )


if __name__ == "__main__":
    main()
