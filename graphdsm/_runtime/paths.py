"""Paths and addresses, and where graphdsm keeps what belongs to the user rather than to one network."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, TypeGuard

Location = str | os.PathLike[str]


def is_path(given: Any) -> TypeGuard[Location]:
    return isinstance(given, str | os.PathLike)


def is_uri(location: Location) -> bool:
    return isinstance(location, str) and re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", location) is not None


def cache_folder() -> Path:
    """Things that can be fetched or computed again."""
    import platformdirs

    home = os.environ.get("GRAPHDSM_HOME")
    return Path(home).expanduser().resolve() / "cache" if home else platformdirs.user_cache_path("graphdsm")


def data_folder() -> Path:
    """The local server's databases and the demo."""
    import platformdirs

    home = os.environ.get("GRAPHDSM_HOME")
    return Path(home).expanduser().resolve() if home else platformdirs.user_data_path("graphdsm")
