"""A connection to any Neo4j server, which outlasts a fork and, for long work, a brief outage."""

from __future__ import annotations

import logging
import math
import os
import random
import secrets
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from graphdsm.database.failures import Failure, explain, is_deadlock, is_hiccup, is_outage
from graphdsm.database.login import Login

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # Or the driver's warnings would reach standard error.

T = TypeVar("T")
PATIENCE = 30
"""Seconds for which a deadlock is tried again, and for which a patient connection waits for its server."""
SILENCE = 8
"""Seconds after which a server that does not even greet us counts as frozen."""

_inherited: list[neo4j.Driver] = []
"""A parent process's drivers. Closing one, as collecting it would, says goodbye on the parent's sockets."""


class Database:
    """Runs Cypher on one database. Threads may share it.

    A ``patient`` connection rides out an outage or a change of leader by running a statement again, so its writes must
    do no harm when repeated, or go through ``write_once``.
    """

    def __init__(self, login: Login, patient: bool = False) -> None:
        self.login, self.uri = login, login.uri
        self._patient = patient and not login.managed
        self._connect()
        self.ping()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._release()

    @property
    def driver(self) -> neo4j.Driver:
        if self._pid != os.getpid():
            self._release()
            self._connect()
        return self._driver

    def ping(self) -> None:
        """Fail at once, with no retry, unless the database answers."""
        self.last_write()

    def last_write(self) -> list[str]:
        """The bookmark of the last committed write. It outlives restarts."""
        with (
            self.explained(),
            self.driver.session(database=self.login.database, connection_acquisition_timeout=3.5) as session,
        ):
            self.name = session.run("RETURN 1").consume().database
            return sorted(session.last_bookmarks().raw_values)

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self._execute(query, parameters, neo4j.RoutingControl.READ)

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self._execute(query, parameters, neo4j.RoutingControl.WRITE)

    def write_once(self, query: str, /, **parameters: Any) -> None:
        """A write that must not be repeated, even if the answer to its commit is lost on the way.

        It leaves a receipt in the same transaction, which the load's last step deletes.
        """
        receipt, attempts = f"receipt/{secrets.token_hex(8)}", 0

        def work(transaction: neo4j.Transaction) -> None:
            nonlocal attempts
            attempts += 1
            transaction.run(query, parameters).consume()  # First, to wait for the locks of an attempt still under way.
            if attempts > 1 and transaction.run("MATCH (n:GraphDSMData {key: $key}) RETURN 1", key=receipt).value():
                transaction.rollback()
            else:
                transaction.run("CREATE (:GraphDSMData {key: $key, _load: 'receipts'})", key=receipt)

        self.transact(work)

    def transact(self, work: Callable[[neo4j.Transaction], T]) -> T:
        """Several statements that take effect together or not at all. ``work`` may be called again."""

        def attempt() -> T:
            with self.session() as session, session.begin_transaction() as transaction:
                return work(transaction)

        return self.retrying(attempt)

    def session(self) -> neo4j.Session:
        """A session that sees all that this connection has written."""
        marks = self.driver.execute_query_bookmark_manager
        return self.driver.session(database=self.login.database, bookmark_manager=marks)

    def retrying(self, attempt: Callable[[], T]) -> T:
        """The driver's own retries would keep asking a local server that has said that it is stopping."""
        with self.explained():
            first_failure = math.inf
            while True:
                try:
                    return attempt()
                except (Neo4jError, DriverError) as error:
                    first_failure = min(first_failure, time.monotonic())
                    if (waited := time.monotonic() - first_failure) >= self._patience(error):
                        raise
                time.sleep(random.uniform(0.02, 0.1) + min(waited / 4, 1))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except (Neo4jError, DriverError) as error:
            raise explain(error, self.login) from error

    def _execute(self, query: str, parameters: dict[str, Any], routing: neo4j.RoutingControl) -> list[neo4j.Record]:
        return self.retrying(lambda: self.driver.execute_query(query, parameters, routing, self.login.database).records)

    def _patience(self, error: Failure) -> float:
        if is_deadlock(error) or (self._patient and is_outage(error)):
            return PATIENCE
        return 0.5 if is_hiccup(error) else 0

    def _connect(self) -> None:
        with self.explained():
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=(self.login.username, self.login.password) if self.login.password else None,
                connection_timeout=3,
                connection_acquisition_timeout=SILENCE,
                # An idle connection is tested before it is used. That costs a round trip, which is little on loopback.
                liveness_check_timeout=0 if self.login.local_port else 2,
                initial_retry_delay=0.05,
                max_transaction_retry_time=0,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        self._pid = os.getpid()
        self._release = weakref.finalize(self, _release, self._driver, self._pid)


def _release(driver: neo4j.Driver, owner: int) -> None:
    if owner == os.getpid():
        driver.close()
    else:
        _inherited.append(driver)
