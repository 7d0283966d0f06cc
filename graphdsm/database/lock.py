"""One graphdsm at a time changes a database."""

from __future__ import annotations

import random
import secrets
import time
from contextlib import suppress

import neo4j

from graphdsm.database.connection import Database
from graphdsm.errors import DatabaseError

_RIVALS = """
SHOW TRANSACTIONS YIELD metaData, database, status
WHERE metaData.graphdsm = 'writer' AND coalesce(metaData.holder, '') <> $holder
  AND database = $database AND NOT status STARTS WITH 'Terminated'
"""


class WriterLock:
    """An open, marked transaction, which ends by itself if this process dies."""

    def __init__(self, db: Database) -> None:
        self._db, self._holder = db, secrets.token_hex(8)
        self._sessions: list[neo4j.Session] = []

    def __enter__(self) -> WriterLock:
        self.renew()
        return self

    def __exit__(self, *error: object) -> None:
        self._release()

    def renew(self) -> None:
        """Take the lock, or take it again, since an outage ends its transaction without a word."""
        for _ in range(5):
            if not self._db.retrying(self._mark):
                return
            self._release()
            time.sleep(random.uniform(0.05, 0.3))  # Two that began together have both stepped back.
        raise DatabaseError(f"Another graphdsm is changing the network at {self._db.uri}. Wait until it has finished.")

    def _mark(self) -> int:
        """Open a marked transaction, and count those of other writers."""
        self._sessions.append(session := self._db.session())
        transaction = session.begin_transaction({"graphdsm": "writer", "holder": self._holder}, timeout=0)
        return len(transaction.run(_RIVALS, holder=self._holder, database=self._db.name).values())

    def _release(self) -> None:
        while self._sessions:
            with suppress(neo4j.exceptions.GqlError):  # It has written nothing, so its fate is no matter.
                self._sessions.pop().close()
