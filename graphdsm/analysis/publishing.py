"""Results as node properties in Neo4j."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphdsm.network import Network


def write_back(net: Network, where: bool | str, properties: Mapping[str, Mapping[str, Any]]) -> None:
    """Set properties where the network is loaded, or at the URI ``where``; do nothing for False.

    Nodes with no value lose the property, so that the results of two runs never mix.
    """
    if where:
        from graphdsm.database import write_properties

        cleared = dict.fromkeys(net.nodes.keys)
        complete = {name: {**cleared, **values} for name, values in properties.items()}
        write_properties(net, complete, where if isinstance(where, str) else None)
