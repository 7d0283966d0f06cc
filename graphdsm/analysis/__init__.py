"""Network science on a network's layers. Each function is also a method of ``Network``."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphdsm.analysis.centralities import centrality
    from graphdsm.analysis.grouping import communities
    from graphdsm.analysis.paths import path
    from graphdsm.analysis.polysemy import senses
    from graphdsm.analysis.spreading import activate
    from graphdsm.analysis.structure import stats

__all__ = ["activate", "centrality", "communities", "path", "senses", "stats"]

_MODULES = {
    "activate": "spreading",
    "centrality": "centralities",
    "communities": "grouping",
    "path": "paths",
    "senses": "polysemy",
    "stats": "structure",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
