"""Serve the explorer on this machine, from a thread."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress
from html import escape
from typing import Self
from urllib.parse import quote, urlencode

import uvicorn

from graphdsm.errors import GraphDSMError, InputError
from graphdsm.explorer.app import application
from graphdsm.explorer.routes import answer
from graphdsm.explorer.session import Session
from graphdsm.store.base import BaseNetwork

USUAL_PORT = 7475
"""The one after Neo4j Browser's. Browser's guide links to it."""


class Explorer:
    """A running explorer, which Jupyter shows in a frame. It ends with ``stop``, a ``with`` block or the program."""

    url: str

    def __init__(self, net: BaseNetwork, word: str | None, lang: str | None, port: int | None) -> None:
        session = Session(net)
        key = word and session.key(session.find({"w": word, "lang": lang or ""}))
        # By default, uvicorn would configure the logging of the program that this runs in.
        config = uvicorn.Config(
            application(session), log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        self._server, self._listener = uvicorn.Server(config), _listen(port)
        place = f"#word?{urlencode({'w': key}, quote_via=quote)}" if key else ""
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/{place}"
        self._serving = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
        self._preparing = threading.Thread(target=self._prepare, args=(session,))
        self._serving.start()
        self._preparing.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<Explorer at {self.url}>"

    def _repr_html_(self) -> str:
        url = escape(self.url)
        frame = f'<iframe title="graphdsm" src="{url}" style="width: 100%; height: 720px; border: 1px solid #8884">'
        return f'{frame}</iframe><a href="{url}" target="_blank">{url}</a>'

    def wait(self, seconds: float | None = None) -> None:
        """Keep a script alive until Ctrl+C, or until another thread calls ``stop``.

        Args:
            seconds: The longest time to wait.

        Examples:
            >>> with graphdsm.demo.toy().explore(browser=False) as explorer:
            ...     explorer.wait(0.1)
        """
        # On Windows, only a wait with a limit can be interrupted.
        self._serving.join(1 if seconds is None else seconds)
        while seconds is None and self._serving.is_alive():
            self._serving.join(1)

    def stop(self) -> None:
        """Stop serving, and free the port.

        Examples:
            >>> graphdsm.demo.toy().explore(browser=False).stop()
        """
        self._server.should_exit = True
        self._serving.join()
        self._preparing.join()
        self._listener.close()

    def _prepare(self, session: Session) -> None:
        """Ask each question once, so that no user waits for files to be read or for loops to be loaded."""
        question: dict[str, str] = {}
        for name in ("themes", "suggestions", "around", "why", "senses", "path", "details", "search", "cypher"):
            if self._server.should_exit or not threading.main_thread().is_alive():
                return
            # Thread pools raise a RuntimeError while the program ends. A user who asks the same gets any error then.
            with suppress(GraphDSMError, RuntimeError):
                found = answer(session, name, question)
                if name == "themes":
                    first, second = (node["key"] for node in found["themes"][0]["nodes"][:2])
                    question = {"w": first, "with": second, "q": first}


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _listen(USUAL_PORT)
    try:
        listener = socket.create_server(("127.0.0.1", port or 0))
    except (OSError, OverflowError) as error:
        raise InputError(f"The explorer cannot use port {port}: {error}. Choose another, or give none.") from error
    # Connections inherit this. Without it, a small answer waits 40 ms for the client to acknowledge its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
