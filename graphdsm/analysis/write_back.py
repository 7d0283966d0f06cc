"""Results as node properties in Neo4j."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphdsm.store.base import BaseNetwork


def write_back(net: BaseNetwork, where: bool | str, ids: np.ndarray, columns: Mapping[str, Sequence[Any]]) -> None:
    """Set properties of the nodes where the network is loaded, or at the URI ``where``; do nothing for False.

    All other nodes lose those properties, so that the results of two runs never mix.
    """
    if where:
        from graphdsm.database import write_properties

        cleared, keys = dict.fromkeys(net.nodes.keys), [net.nodes.keys[id] for id in ids.tolist()]
        properties = {name: cleared | dict(zip(keys, values)) for name, values in columns.items()}
        write_properties(net, properties, where if isinstance(where, str) else None)
