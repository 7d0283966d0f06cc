"""What the driver's errors mean to the user, and which of them pass."""

from __future__ import annotations

import re
import ssl
from collections.abc import Iterator

from neo4j import exceptions

from graphdsm.database.login import Login
from graphdsm.errors import DatabaseError

Failure = exceptions.Neo4jError | exceptions.DriverError
OLDEST_RELEASE = "5.26"

_STOPPED = ("DatabaseUnavailable", "Transaction.Terminated", "LockClientStopped")
_CUT_OFF = (exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.ConnectionAcquisitionTimeoutError)
_CAP = re.compile(r"size limit of (\d+) (nodes|relationships)")


class Stopped(DatabaseError):
    """The server has said that it is going down. It takes seconds to refuse each further statement."""


class OutOfMemory(DatabaseError):
    """A transaction was too large for the server."""


class OverCap(DatabaseError):
    """A hosted database holds no more than ``cap`` of ``unit``, which is "nodes" or "relationships"."""

    cap: int
    unit: str


def is_deadlock(error: Failure) -> bool:
    return _code(error).endswith("DeadlockDetected")


def is_outage(error: Failure) -> bool:
    """Whether the server is out of reach, restarting or choosing a new leader."""
    if isinstance(error, _CUT_OFF) or _code(error).endswith(_STOPPED):
        return True
    return error.is_retryable() and "Memory" not in _code(error)


def is_hiccup(error: Failure) -> bool:
    """Whether the statement has certainly had no effect, and another attempt would be answered at once."""
    return is_outage(error) and error.is_retryable() and not _code(error).endswith(_STOPPED)


def explain(error: Failure, login: Login) -> DatabaseError:
    """The driver's error as ours, with the cure."""
    server, code = f"Neo4j at {login.uri}", _code(error)
    if isinstance(error, exceptions.DriverError):
        return DatabaseError(f"{server} {_why_unreachable(error)}")
    if code.endswith(("Unauthorized", "AuthenticationRateLimit")):
        problem = f"refused the password of user {login.username}" if login.password else "needs a password"
        return DatabaseError(
            f"{server} {problem}. Set NEO4J_USERNAME and NEO4J_PASSWORD; `graphdsm db env` prints the local server's."
        )
    if code.endswith("DatabaseNotFound"):
        return DatabaseError(f"{server} has no database named {login.database}. Check NEO4J_DATABASE.")
    if code.endswith(_STOPPED):
        return Stopped(f"{server} has stopped, or has ended the work. Check that it is running, then try again.")
    if "Memory" in code:
        return OutOfMemory(f"{server} ran out of memory. Give it a larger heap, or ask for less with -n or --layer.")
    if capped := _CAP.search(error.message or ""):
        full = OverCap(f"{server} holds at most {int(capped[1]):,} {capped[2]}.")
        full.cap, full.unit = int(capped[1]), capped[2]
        return full
    answer = (error.message or code).splitlines()[0].rstrip(".")
    cure = "" if ".ClientError." in code else " Check that it is running and has disk space, then try again."
    return DatabaseError(f"{server} answered: {answer}.{cure}")


def _why_unreachable(error: exceptions.DriverError) -> str:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"has a certificate that this machine does not trust ({cause.verify_message}). Name its authority's "
                "certificate in SSL_CERT_FILE or, to go without the check, write +ssc for +s in the URI."
            )
        if isinstance(cause, exceptions.ConfigurationError) and "Bolt Protocol" in str(cause):
            return f"is an older release. Upgrade it to {OLDEST_RELEASE} or later, or use `graphdsm db start`."
    return (
        "cannot be reached, or has stopped answering. Check the address and that the server is running; "
        "`graphdsm db start NET` starts the local one."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and all that led to it. The driver groups the failures of a host's several addresses."""
    if error is not None:
        yield error
        for cause in (error.__cause__, *getattr(error, "exceptions", ())):
            yield from _causes(cause)


def _code(error: Failure) -> str:
    return getattr(error, "code", None) or ""
