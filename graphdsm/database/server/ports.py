"""Free ports on loopback."""

from __future__ import annotations

import socket
from collections.abc import Iterable
from contextlib import ExitStack, suppress


def free_ports(wanted: Iterable[int]) -> list[int]:
    """Each of the ports if it is free, and otherwise, or for 0, another."""
    with ExitStack() as held:
        return [held.enter_context(_listen(port)).getsockname()[1] for port in wanted]


def _listen(port: int) -> socket.socket:
    # Binding is no test by itself: macOS lets 127.0.0.1 be bound under a server that listens on all addresses.
    if port and not _answers(port):
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
    return socket.create_server(("127.0.0.1", 0))


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("localhost", port), timeout=0.2):
        return True
    return False
