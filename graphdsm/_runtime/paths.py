"""Where graphdsm keeps what belongs to the user rather than to one network."""

from __future__ import annotations

import os
from pathlib import Path

Location = str | os.PathLike[str]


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
