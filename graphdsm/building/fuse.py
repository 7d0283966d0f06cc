"""Add the fusion of several layers to a network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphdsm.errors import InputError
from graphdsm.neighbors.fusion import SCHEMES, fused_edges
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import check_new_layer


def fuse(net: BaseNetwork, layers: Sequence[str], how: str, name: str | None, n: int | None, force: bool) -> None:
    """Add a layer that fuses others by ``union``, ``intersection``, ``add``, ``weighted`` or ``multiply``."""
    if how not in SCHEMES:
        raise InputError(f"There is no fusion scheme {how!r}. Choose from: {', '.join(SCHEMES)}.")
    parts, name, result = net.layer_infos(layers), name or how, BaseNetwork(net.store)
    if len(parts) < 2:
        raise InputError(f"Fusion needs two different layers or more. This network has: {', '.join(net.layers)}.")
    if force and name not in [part.name for part in parts]:
        result.remove_layer(name)
    check_new_layer(result.store, name)
    depth = max(part.depth for part in parts) if n is None else n
    if depth < 1:
        raise InputError(f"n must be at least 1, not {n}.")
    add_fusion(result, [part.name for part in parts], how, name, depth)
    net.store = result.store


def add_fusion(net: BaseNetwork, layers: Sequence[str], how: str, name: str, n: int, **options: Any) -> None:
    edges, space = fused_edges([net.space(layer) for layer in layers], how, n, **options)
    modalities = {net.manifest.layer(layer).modality for layer in layers}
    modality = modalities.pop() if len(modalities) == 1 else "crossmodal"
    net.add_layer(name, modality, n, edges, space, parts=layers, settings={"how": how})
