"""The default layer: which layers are fused, and how far each is trusted."""

from __future__ import annotations

from graphdsm.fusing import add_fusion
from graphdsm.network import Network
from graphdsm.workers import Workers

NAME = "fused"


def add_default_layer(net: Network, n: int, workers: Workers) -> None:
    parts = [layer for layer in net.layers if layer != "context"]
    if len(parts) > 1:
        add_fusion(net, parts, "mean", NAME, n, workers=workers)
        net.revise(default_layer=NAME)
