"""The folder behind the local server's database."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from graphdsm.database.server.process import Server


def served_folder() -> Path | None:
    """The folder from which the running local server's network was loaded; None if there is none."""
    server = Server()
    if run := server.running():
        with suppress(FileNotFoundError):
            source = Path(json.loads((server.data(run.data) / "receipt.json").read_text())["source"])
            return source if source.is_absolute() else None
    return None
