"""The default layer: the fusion of the sources' layers, each trusted as far as its evidence goes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from graphdsm._runtime.workers import Workers
from graphdsm.building.fuse import fused_modality
from graphdsm.building.request import BuildSettings
from graphdsm.building.sources.text import PROPER_NAMES, TextSource
from graphdsm.core.nodes import CONTENT
from graphdsm.features.text.function_words import word_classes
from graphdsm.neighbors.approximate import layer_edges
from graphdsm.neighbors.scaling import NEAREST, local_standardiser
from graphdsm.spaces import Fused
from graphdsm.spaces.favouring import salience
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


def add_default_layer(
    net: BaseNetwork, trust: Mapping[str, np.ndarray], settings: BuildSettings, workers: Workers
) -> str:
    """Fuse the trusted layers, or choose the only one. Gives sentences on the method, if there is one."""
    layers = [layer for layer in net.layers if layer in trust]
    net.attach(TRUST, {layer: trust[layer] for layer in layers})
    if len(layers) < 2:
        net.revise(default_layer=layers[0] if layers else net.manifest.default_layer or net.layers[0])
        return ""
    method = (
        f"The default layer combines the standardised scores of {', '.join(layers[:-1])} and {layers[-1]} by "
        "Stouffer's rule, with weights that grow with each word's evidence."
    )
    if PROPER_NAMES in net.manifest.attachments and not settings.paper:
        space = _with_evidence(net, layers, trust, workers)
        method += (
            " Scores are scaled by each word's ten nearest neighbours, and lists discount rare words, function words "
            "and numbers."
        )
    else:
        space = Fused([net.space(layer) for layer in layers], "stouffer", [trust[x] for x in layers], workers)
    edges, recall = layer_edges(space, settings.n, settings.neighbor_search, workers, "Fused neighbours")
    net.add_layer(FUSED, fused_modality(net, layers), settings.n, edges, space, parts=layers, settings=recall)
    net.revise(default_layer=FUSED)
    return method


def _with_evidence(net: BaseNetwork, layers: Sequence[str], trust: Mapping[str, np.ndarray], workers: Workers) -> Fused:
    """The fusion for a network that has a corpus, which tells ordinary words from names, and rare from common."""
    every = np.arange(len(net.nodes))
    frequency, word_class = net.nodes.frequencies(every), word_classes(net.nodes.names, net.manifest.lang)
    ordinary = (word_class == CONTENT) & np.isin(every, net.store.tables("cooc")[0])
    ordinary &= np.array([" " not in name for name in net.nodes.names])
    ordinary[net.nodes.find_words(net.store.attachment(PROPER_NAMES)["words"], net.manifest.lang)] = False
    parts, standardisers = [net.space(layer) for layer in layers], []
    for info, part in zip(net.layer_infos(layers), parts):
        has_nearest = info.depth >= NEAREST and not info.has_given_edges
        nearest = net.store.edges(info.name, max_rank=NEAREST) if has_nearest else None
        standardisers.append(local_standardiser(part, np.flatnonzero(ordinary), nearest, workers))
    space = Fused(parts, "stouffer", [trust[layer] for layer in layers], workers, standardisers)
    other_evidence = np.zeros(len(net.nodes))
    for layer, part in zip(layers, parts):
        if layer not in TextSource.own_layers:
            other_evidence[part.ids] = np.maximum(other_evidence[part.ids], trust[layer] ** 2).clip(max=1)
    report = net.manifest.report["text"]
    # A word that only another source knows counts as one that the corpus just fails to keep.
    saliences = salience(np.maximum(frequency, report["min_count"]), report["tokens"], other_evidence)
    return space.with_tables(
        salience=saliences[space.ids], word_class=word_class[space.ids], ordinary=ordinary[space.ids]
    )
