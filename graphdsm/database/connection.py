"""A connection to any Neo4j server: whose credentials it uses, and what its failures mean to the user."""

from __future__ import annotations

import logging
import math
import os
import random
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from graphdsm.database.server.process import Run, Server
from graphdsm.errors import DatabaseError, InputError

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # Or the driver's warnings would reach standard error.

_CREDENTIALS = ("username", "password", "database")
_STOPPED = ("DatabaseUnavailable", "Transaction.Terminated", "LockClientStopped")
_SCHEMES = {scheme + tls for scheme in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")}


class Stopped(DatabaseError):
    """The server has said that it is going down. It takes seconds to refuse each further statement."""


@dataclass(frozen=True)
class Login:
    """Where a database is and how to get in."""

    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None

    @classmethod
    def local(cls, server: Server, run: Run) -> Login:
        return cls(run.uri, "neo4j", server.password, "neo4j")

    @classmethod
    def find(cls, uri: str | None = None, **given: str) -> Login:
        """As given, else from the NEO4J_ variables, else from the local server, whose password goes to no other."""
        server, named = Server(), os.environ.get("NEO4J_URI")
        run = server.running()
        uri = uri or named or (run.uri if run else None)
        if not uri:
            raise DatabaseError(
                "No Neo4j server is known. Start the local one with `graphdsm db start NET`, "
                "or name another in NEO4J_URI, with NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        login = cls(uri)
        found = {key: value for key in _CREDENTIALS if (value := os.environ.get(f"NEO4J_{key.upper()}"))}
        port = login.local_port
        if run and port == run.bolt:
            login = replace(cls.local(server, run), uri=uri)
            if named and cls(named).local_port != port:
                found = {}  # The variables belong to another server.
        return replace(login, **found | given)

    @property
    def local_port(self) -> int | None:
        """The port, if the URI names this machine. A URI that is not Neo4j's is an error."""
        if "@" in self.uri:
            raise InputError("A Neo4j URI cannot hold a user or a password. Use NEO4J_USERNAME and NEO4J_PASSWORD.")
        with suppress(ValueError):
            parts = urlsplit(self.uri)
            if parts.scheme in _SCHEMES and parts.hostname and parts.path in ("", "/"):
                port = parts.port or 7687
                return port if parts.hostname in ("localhost", "127.0.0.1") else None
        raise InputError(f"{self.uri} is not a Neo4j URI. Write it like bolt://localhost:7687 or neo4j+s://HOST.")

    def variables(self) -> dict[str, str]:
        values = {"URI": self.uri, "USERNAME": self.username, "PASSWORD": self.password, "DATABASE": self.database}
        return {f"NEO4J_{name}": value for name, value in values.items() if value}


class Database:
    """Runs Cypher on one database. Threads may share it."""

    def __init__(self, login: Login) -> None:
        self.login, self.uri = login, login.uri
        with self.explained():
            self.driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=(self.login.username, self.login.password) if self.login.password else None,
                connection_timeout=3,
                initial_retry_delay=0.05,
                max_transaction_retry_time=0,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            self.close = weakref.finalize(self, self.driver.close)
        self.ping()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def ping(self) -> None:
        """Fail at once, with no retry, unless the database answers."""
        self.last_write()

    def last_write(self) -> list[str]:
        """The bookmark of the last committed write. It outlives restarts."""
        # The acquisition timeout also ends the wait for a port that accepts but never speaks.
        with (
            self.explained(),
            self.driver.session(database=self.login.database, connection_acquisition_timeout=3.5) as session,
        ):
            session.run("RETURN 1").consume()
            return sorted(session.last_bookmarks().raw_values)

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self._execute(query, parameters, neo4j.RoutingControl.READ)

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self._execute(query, parameters, neo4j.RoutingControl.WRITE)

    @contextmanager
    def transaction(self, **options: Any) -> Iterator[neo4j.Transaction]:
        """Several statements that take effect together or not at all."""
        marks = self.driver.execute_query_bookmark_manager
        with (
            self.explained(),
            self.driver.session(database=self.login.database, bookmark_manager=marks) as session,
            session.begin_transaction(**options) as transaction,
        ):
            yield transaction

    def _execute(self, query: str, parameters: dict[str, Any], routing: neo4j.RoutingControl) -> list[neo4j.Record]:
        """The driver's own retries would keep asking a server that has said that it is stopping."""
        with self.explained():
            first_failure = math.inf
            while True:
                try:
                    return self.driver.execute_query(query, parameters, routing, self.login.database).records
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    first_failure = min(first_failure, time.monotonic())
                    if time.monotonic() - first_failure >= _patience(error):
                        raise
                time.sleep(random.uniform(0.02, 0.1))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except exceptions.Neo4jError as error:
            code = error.code or ""
            if code.endswith(("Unauthorized", "AuthenticationRateLimit")):
                problem = (
                    f"refused the password of user {self.login.username}" if self.login.password else "needs a password"
                )
                cure = "Set NEO4J_USERNAME and NEO4J_PASSWORD; `graphdsm db env` prints the local server's."
            elif code.endswith("DatabaseNotFound"):
                problem, cure = f"has no database named {self.login.database}", "Check NEO4J_DATABASE."
            elif code.endswith(_STOPPED):
                raise Stopped(
                    f"Neo4j at {self.uri} has stopped, or has ended the work. Check that it is running, then try again."
                ) from error
            elif "Memory" in code:
                problem, cure = "ran out of memory", "Give it a larger heap, or ask for less with -n or --layer."
            else:
                problem = f"answered: {(error.message or code).splitlines()[0].rstrip('.')}"
                cure = "" if ".ClientError." in code else "Check that it is running and has disk space, then try again."
            raise DatabaseError(f"Neo4j at {self.uri} {problem}. {cure}".strip()) from error
        except exceptions.DriverError as error:
            raise DatabaseError(
                f"Neo4j at {self.uri} cannot be reached, or has stopped. Check the address and that the server is "
                "running; `graphdsm db start NET` starts the local one."
            ) from error


def _patience(error: exceptions.Neo4jError | exceptions.DriverError) -> float:
    """For how many seconds a failed statement is tried again. A deadlock passes, but a lost server is soon reported."""
    code = getattr(error, "code", None) or ""
    if code.endswith("DeadlockDetected"):
        return 30
    return 0.5 if error.is_retryable() and not code.endswith(_STOPPED) else 0
