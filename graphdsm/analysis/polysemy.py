"""A word's senses, as the groups that its neighbours fall into once the word itself is taken away."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import Layers, chosen_layers, layer_matrix, linked, names
from graphdsm.analysis.grouping import label
from graphdsm.analysis.partitions import inner_strengths, partition
from graphdsm.lookup import require_words
from graphdsm.network import Network, reads


class Sense(NamedTuple):
    label: str
    share: float
    """Its part of the weight that joins the word to its grouped neighbours."""
    stability: float | None
    words: list[str]
    """Most typical first."""


@reads
def senses(
    net: Network,
    word: str,
    layers: Layers = None,
    n: int | None = None,
    *,
    resolution: float = 1.0,
    runs: int = 5,
    seed: int = 0,
    lang: str | None = None,
) -> list[Sense]:
    """The groups among a word's n neighbours (default: all that is stored), largest share first."""
    chosen, centre = chosen_layers(net, layers), require_words(net.store, [word], lang)
    pull = sum(layer_matrix(net, layer, n, ids=centre)[centre].toarray()[0] for layer in chosen)
    ids = np.flatnonzero(pull)
    ties: csr_array = sum(layer_matrix(net, layer, None, ids=ids)[ids][:, ids] for layer in chosen)
    kept, weights = linked(ties + ties.T)
    if not len(kept):
        return []
    ids, found = ids[kept], partition(weights, resolution, runs, seed)
    groups = []
    for group, places in enumerate(found.members(inner_strengths(weights, found.groups) * pull[ids])):
        words, share = names(net, ids[places], lang), float(pull[ids[places]].sum() / pull[ids].sum())
        groups.append(Sense(label(words), share, found.stabilities[group], words))
    return sorted(groups, key=lambda sense: -sense.share)
