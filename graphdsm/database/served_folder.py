"""Where the local server's network came from."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from graphdsm.database.server.process import Server


def served_folder() -> Path | None:
    """The folder from which the running local server's network was loaded; None if there is none."""
    source = Path(_receipt().get("source", ""))
    return source if source.is_absolute() else None


def served_build() -> str | None:
    """The id of the build that the running local server was started with."""
    return _receipt().get("build")


def _receipt() -> dict[str, str]:
    server = Server()
    if run := server.running():
        with suppress(FileNotFoundError):
            return json.loads((server.data(run.data) / "receipt.json").read_text())
    return {}
