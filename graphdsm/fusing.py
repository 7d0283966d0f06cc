"""Add the fusion of several layers to a network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphdsm.activation import top_n
from graphdsm.changes import check_new_layer
from graphdsm.edges import Edges
from graphdsm.errors import InputError
from graphdsm.fusion import intersection, union
from graphdsm.network import Network
from graphdsm.spaces import Fused, Space
from graphdsm.workers import LOCAL, Workers

LOCAL_SCHEMES = {"union": union, "intersection": intersection}
GLOBAL_SCHEMES = ("add", "weighted", "multiply")
SCHEMES = (*GLOBAL_SCHEMES, *LOCAL_SCHEMES)


def fuse(
    net: Network, layers: Sequence[str], how: str, name: str | None = None, n: int | None = None, force: bool = False
) -> None:
    """Add a layer that fuses others by ``union``, ``intersection``, ``add``, ``weighted`` or ``multiply``.

    It is named ``how`` and is as deep as its deepest part, unless ``name`` and ``n`` say otherwise. An existing
    layer of that name is replaced only with ``force``.
    """
    if how not in SCHEMES:
        raise InputError(f"There is no fusion scheme {how!r}. Choose from: {', '.join(SCHEMES)}.")
    parts, name, result = net.layer_infos(layers), name or how, Network(net.store)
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


def add_fusion(net: Network, layers: Sequence[str], how: str, name: str, n: int, **options: Any) -> None:
    edges, space = fused_edges([net.space(layer) for layer in layers], how, n, **options)
    modalities = {net.manifest.layer(layer).modality for layer in layers}
    modality = modalities.pop() if len(modalities) == 1 else "crossmodal"
    net.add_layer(name, modality, n, edges, space, parts=layers, settings={"how": how})


def fused_edges(
    spaces: Sequence[Space],
    how: str,
    n: int,
    sources: np.ndarray | None = None,
    trust: Sequence[Any] | None = None,
    workers: Workers = LOCAL,
) -> tuple[Edges, Space | None]:
    """The neighbours under a scheme, and the space that scores them if the scheme gives scores."""
    if how in LOCAL_SCHEMES:
        return LOCAL_SCHEMES[how](spaces, n, sources, workers), None
    space = Fused(spaces, how, trust, workers)
    return top_n(space, n, sources, workers=workers, label="Fused neighbours"), space
