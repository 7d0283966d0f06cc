"""Add the fusion of several layers to a network."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import TopologicalSorter

from graphdsm.building.request import BuildSettings
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.neighbors.fusion import SCHEMES, fused_edges
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import check_new_layer
from graphdsm.store.recording import record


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
    stored = [part.depth for part in parts if not part.has_given_edges]
    depth = max(stored, default=BuildSettings.n) if n is None else n
    if depth < 1:
        raise InputError(f"n must be at least 1, not {n}.")
    add_fusion(result, [part.name for part in parts], how, name, depth)
    layers = [part.name for part in parts]
    method = f"The layer {name} fuses {' and '.join(layers)} by the scheme {how}."
    record(
        result, "fuse", {name: method}, arguments=layers, options={"how": how, "name": name, "n": depth, "force": force}
    )
    net.store = result.store


def dependent_layers(net: BaseNetwork, layers: Sequence[str]) -> list[LayerInfo]:
    """The other fusions that draw on these layers, directly or not, each after its parts."""
    dependents: list[LayerInfo] = []
    changed = set(layers)
    while found := [x for x in net.layer_infos() if x.name not in changed and not changed.isdisjoint(x.parts)]:
        dependents += found
        changed.update(layer.name for layer in found)
    order = TopologicalSorter({x.name: x.parts for x in dependents}).static_order()
    return [layer for name in order for layer in dependents if layer.name == name]


def add_fusion(net: BaseNetwork, layers: Sequence[str], how: str, name: str, n: int) -> None:
    edges, space = fused_edges([net.space(layer) for layer in layers], how, n)
    net.add_layer(name, fused_modality(net, layers), n, edges, space, parts=layers, settings={"how": how})


def fused_modality(net: BaseNetwork, layers: Sequence[str]) -> str:
    modalities = {layer.modality for layer in net.layer_infos(layers)}
    return modalities.pop() if len(modalities) == 1 else "crossmodal"
