"""The paper's Table 3: a word's neighbours in each modality, by rank zone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from graphdsm.core.manifest import one_of_each_modality
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import require_words


class ZoneEntry(NamedTuple):
    zone: str
    layer: str
    rank: int
    word: str
    shared: bool
    """Whether another of the layers has the word in one of the zones too."""


@reads
def zones(
    net: BaseNetwork, word: str, layers: Sequence[str] | None, ranks: Sequence[tuple[int, int]], lang: str | None
) -> list[ZoneEntry]:
    """A word's neighbours within each zone of ranks, in the given layers or in one layer of each modality."""
    if not all(1 <= first <= last for first, last in ranks):
        raise InputError("A zone is a first and a last rank, counted from 1, such as 40-50.")
    ids, found = require_words(net.store, [word], lang), []
    for layer in net.layer_infos(layers) if layers else one_of_each_modality(net.layer_infos()):
        edges = net.store.edges(layer.name, ids, max(last for _, last in ranks))
        for target, rank in zip(edges.target.tolist(), edges.rank.tolist()):
            zone = [f"{first}-{last}" for first, last in ranks if first <= rank <= last]
            found += [(name, layer.name, rank, target) for name in zone[:1]]
    listed = Counter(target for *_, target in found)
    return [ZoneEntry(zone, name, rank, net.nodes.names[id], listed[id] > 1) for zone, name, rank, id in found]
