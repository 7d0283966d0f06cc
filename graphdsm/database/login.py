"""Where a database is, and whose credentials open it."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from graphdsm.database.server.process import Run, Server
from graphdsm.errors import DatabaseError, InputError

_CREDENTIALS = ("username", "password", "database")
_SCHEMES = {scheme + tls for scheme in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")}


@dataclass(frozen=True)
class Login:
    """Where a database is and how to get in."""

    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None
    managed: bool = field(default=False, compare=False)
    """Whether this is the local server, which does not come back by itself once it has stopped."""

    @classmethod
    def local(cls, server: Server, run: Run) -> Login:
        return cls(run.uri, "neo4j", server.password, "neo4j", managed=True)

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
        credentials: dict[str, Any] = found | given
        return replace(login, **credentials)

    def without_known_password(self) -> Login:
        """This login, less a password that ``find`` would come upon anyway."""
        found_again = Login.find(self.uri).password == self.password
        return replace(self, password=None) if found_again else self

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
