"""The default layer: the fusion of the sources' layers, each trusted as far as its evidence goes."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from graphdsm._runtime.workers import Workers
from graphdsm.building.fuse import add_fusion
from graphdsm.store.base import BaseNetwork

FUSED = "fused"
TRUST = "trust"


def stored_trust(net: BaseNetwork) -> dict[str, np.ndarray]:
    """For each layer that takes part in the default one, its trust in each of its words."""
    if TRUST in net.manifest.attachments:
        return {layer: trust for layer, trust in net.store.attachment(TRUST).items() if layer in net.layers}
    # Format version 1 keeps trust only inside the fused layer.
    if FUSED in net.layers and net.manifest.layer(FUSED).settings.get("how") == "stouffer":
        fused, names = net.space(FUSED), net.manifest.layer(FUSED).parts
        return {
            x: fused.tables["weight"][fused.locate(part.ids), k] for k, (x, part) in enumerate(zip(names, fused.parts))
        }
    default = net.manifest.layers.get(net.manifest.default_layer)
    if default and default.space and default.among == (f"word:{net.manifest.lang}",):
        return {default.name: np.ones(len(net.space().ids), np.float32)}
    return {}


def add_default_layer(net: BaseNetwork, trust: Mapping[str, np.ndarray], n: int, workers: Workers) -> str | None:
    """Fuse the trusted layers, or choose the only one. Gives a sentence on the method, if there is one."""
    layers = [layer for layer in net.layers if layer in trust]
    net.attach(TRUST, {layer: trust[layer] for layer in layers})
    if len(layers) < 2:
        net.revise(default_layer=layers[0] if layers else net.manifest.default_layer or net.layers[0])
        return None
    add_fusion(net, layers, "stouffer", FUSED, n, trust=[trust[layer] for layer in layers], workers=workers)
    net.revise(default_layer=FUSED)
    return (
        f"The default layer combines the standardised scores of {', '.join(layers[:-1])} and {layers[-1]} by "
        "Stouffer's rule, with weights that grow with each word's evidence."
    )
