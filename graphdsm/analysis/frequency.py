"""How common words are, for choosing those that readers will know."""

from __future__ import annotations

import numpy as np

from graphdsm.network import Network


def frequencies(net: Network, ids: np.ndarray) -> np.ndarray:
    """Each node's count in the corpus, and 1 where it has none."""
    column = net.nodes.columns.get("frequency") or [None] * len(net.nodes)
    return np.maximum([column[id] if isinstance(column[id], int | float) else 1 for id in ids.tolist()], 1)
