"""Run one function over many pieces of work: on this machine's threads, or on a Dask cluster."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from operator import getitem
from pathlib import Path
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
            yield from _in_order(self._submitted(function, items), self._ahead())

    def map_in_shares(
        self, recipe: Callable[[Sequence[T]], Callable[[], Callable[[T], R]]], items: Sequence[T]
    ) -> Iterator[R]:
        """As ``map``, where each worker has a share of the items and a function of its own.

        ``recipe(share)`` is called here, and what it gives is called on the worker, to make that function.
        """
        if self.client is None:
            yield from self.map(recipe(items)(), items)
            return
        places = self._places()[: len(items)]
        recipes = (recipe(items[first :: len(places)]) for first in range(len(places)))
        functions = [self._submit(_made, _Opaque(own), near=place) for own, place in zip(recipes, places)]
        turns = zip(items, cycle(functions), cycle(places))
        futures = (self._submit(_call, function, _Opaque(item), near=place) for item, function, place in turns)
        # No task may queue, or an idle worker would take it, and with it the other's function.
        yield from _in_order(futures, len(places) * min(self.client.nthreads().values(), default=1))

    def sums(self, function: Callable[[T], Sequence[R]], items: Iterable[T], parts: int) -> list[R]:
        """Add up, in order, each of the ``parts`` that the function gives for an item.

        On a cluster each sum stays with one worker, to which the others send their terms, until all are complete.
        """
        totals: list[Any] = [None] * parts
        if self.client is None:
            for terms in self.map(function, items):
                for part, term in enumerate(terms):
                    totals[part] = _added(totals[part], term)
            return totals
        places = self._places()
        running: deque[Any] = deque()
        for terms in self._submitted(function, items):
            for part, place in zip(range(parts), cycle(places)):
                totals[part] = self._submit(_added, totals[part], self._submit(getitem, terms, part), near=place)
            running.append(terms)
            if len(running) > self._threads():
                running.popleft().exception()  # This waits for the result without fetching it.
        running.clear()
        return [total.result() for total in totals]

    def see(self, files: Sequence[Path]) -> bool:
        """Whether every worker finds these very files at their absolute paths."""
        stamps = _stamps(files)
        if stamps is None or self.client is None:
            return stamps is not None
        found = self.client.run(_stamps, files, on_error="return")
        return bool(found) and all(own == stamps for own in found.values())

    @property
    def count(self) -> int:
        """How many processes there are."""
        return 1 if self.client is None else len(self._places())

    def _submitted(self, function: Callable[[T], Any], items: Iterable[T]) -> Iterator[Any]:
        # A task's result can be made again when its worker dies; scattered data cannot.
        shared = self._submit(_unwrap, _Opaque(function))
        return (self._submit(_call, shared, _Opaque(item)) for item in items)

    def _submit(self, function: Callable[..., Any], *arguments: Any, near: str | None = None) -> Any:
        """A task that runs on the worker ``near``, for as long as that lives."""
        where = {"workers": [near], "allow_other_workers": True} if near else {}
        return self.client.submit(function, *arguments, pure=False, **where)

    def _places(self) -> list[str | None]:
        """The workers' addresses. A cluster that has none yet is waited for by its first task."""
        return sorted(self.client.nthreads()) or [None]

    def _ahead(self) -> int:
        return 2 * self._threads() + 1

    def _threads(self) -> int:
        return sum(self.client.nthreads().values())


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


def _made(recipe: _Opaque) -> Any:
    return recipe.value()


def _added(total: Any, term: Any) -> Any:
    return term if total is None else total + term


def _stamps(files: Sequence[Path]) -> list[tuple[int, int]] | None:
    """Each file's size and time; None unless all are regular files that can be read."""
    if not all(os.access(file, os.R_OK) and file.is_file() for file in files):
        return None
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]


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
