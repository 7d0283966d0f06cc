"""Run one function over many pieces of work: on this machine's threads, or on a Dask cluster."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from graphdsm.errors import InputError, require

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _SerialBlas:
    """Holds BLAS to one thread while any pool runs. The limit is the whole process's, so the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()  # The garbage collector may close an abandoned ``map`` at any point.
        self._pools = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._pools:
                self._limit = threadpool_limits(1, "blas")
            self._pools += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._pools -= 1
            if not self._pools:
                self._limit.restore_original_limits()


_SERIAL_BLAS = _SerialBlas()


@dataclass(frozen=True)
class Workers:
    """Threads or, given a ``distributed.Client``, that cluster's workers."""

    client: Any = None

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield ``function(item)`` in order, reading only a few items ahead.

        The function should release the GIL and must be picklable. Bind large shared data to it with
        ``functools.partial``: it is sent to each worker once.
        """
        if self.client is None:
            with _SERIAL_BLAS, ThreadPoolExecutor(CORES) as pool:
                yield from _in_order((pool.submit(function, item) for item in items), CORES + 1)
        else:
            # A task's result can be made again when its worker dies; scattered data cannot.
            shared = self.client.submit(_unwrap, _Opaque(function), pure=False)
            futures = (self.client.submit(_call, shared, _Opaque(item), pure=False) for item in items)
            yield from _in_order(futures, 2 * sum(self.client.nthreads().values()) + 1)


LOCAL = Workers()


@contextmanager
def connect(scheduler: Any = None) -> Iterator[Workers]:
    """The workers behind a Dask address or ``Client``; this machine's threads for None."""
    if not isinstance(scheduler, str):
        yield Workers(scheduler)
        return
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`.") from error
    with client:
        yield Workers(client)


@dataclass
class _Opaque:
    """Keeps Dask from reading lists, tuples and strings in an argument as tasks or keys."""

    __slots__ = ("value",)
    value: Any


def _unwrap(box: _Opaque) -> Any:
    return box.value


def _call(function: Callable[[Any], R], item: _Opaque) -> R:
    return function(item.value)


def _in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
