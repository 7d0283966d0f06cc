"""Network science on a network's layers. Each function is also a method of ``Network``."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphdsm.lazy import lazy_exports

if TYPE_CHECKING:
    from graphdsm.analysis.centralities import centrality
    from graphdsm.analysis.grouping import communities
    from graphdsm.analysis.paths import path
    from graphdsm.analysis.polysemy import senses
    from graphdsm.analysis.spreading import activate
    from graphdsm.analysis.structure import stats

__all__ = ["activate", "centrality", "communities", "path", "senses", "stats"]

__getattr__ = lazy_exports(
    __name__,
    {
        "centralities": ["centrality"],
        "grouping": ["communities"],
        "paths": ["path"],
        "polysemy": ["senses"],
        "spreading": ["activate"],
        "structure": ["stats"],
    },
)
