"""The strongest chain between two words."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import layer_matrix, names
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import require_words

_BATCH = 2000


class Step(NamedTuple):
    source: str
    target: str
    layer: str
    weight: float
    distance: float


@reads
def path(net: BaseNetwork, a: str, b: str, layers: Names, n: int | None, *, edges: str, lang: str | None) -> list[Step]:
    """The steps from a to b with the least total ``distance``, which is 1 / weight."""
    chosen = net.layer_infos(layers or net.manifest.default_layer)
    start, goal = require_words(net.store, [a, b], lang).tolist()
    if start == goal:
        raise InputError(f"A chain joins two different words, and both of these are {a!r}.")
    whole = None if edges == "directed" else [layer_matrix(net, layer, n, edges) for layer in chosen]

    def matrices(ids: np.ndarray) -> list[csr_array]:
        return whole or [layer_matrix(net, layer, n, ids=ids) for layer in chosen]

    chain = strongest_chain(
        lambda ids: reduce(csr_array.maximum, (x[ids] for x in matrices(ids))), len(net.nodes), start, goal
    )
    if not chain:
        raise InputError(
            f"No chain leads from {a!r} to {b!r} in {', '.join(layer.name for layer in chosen)}. "
            f"Try a larger n, other layers{'' if edges == 'union' else ', or both directions with --edges union'}."
        )
    found, steps = matrices(np.unique(chain)), []
    for pair in pairwise(chain):
        weight, layer = max(((float(x[pair]), info.name) for x, info in zip(found, chosen)), key=lambda x: x[0])
        source, target = names(net, pair, lang)
        steps.append(Step(source, target, layer, weight, 1 / weight))
    return steps


def strongest_chain(rows: Callable[[np.ndarray], csr_array], size: int, start: int, goal: int) -> list[int]:
    """The nodes of the chain with the least sum of 1 / weight; none if there is no chain.

    This is Dijkstra's search a batch at a time, so that only nodes nearer than the goal are read. ``rows`` gives the
    weights out of sorted nodes. A node whose distance falls after it was read is read again.
    """
    distance, before, waiting = np.full(size, np.inf), np.full(size, -1), np.zeros(size, bool)
    distance[start], waiting[start] = 0, True
    while len(ids := np.flatnonzero(waiting & (distance < distance[goal]))):
        ids = np.sort(ids[np.argsort(distance[ids], kind="stable")[:_BATCH]])
        waiting[ids] = False
        found = rows(ids).tocoo()
        sources, targets = ids[found.row], found.col
        offers = distance[sources] + 1 / found.data
        better = offers < distance[targets]
        np.minimum.at(distance, targets[better], offers[better])
        best = better & (offers == distance[targets])
        before[targets[best]], waiting[targets[best]] = sources[best], True
    chain = [goal]
    while before[chain[-1]] >= 0:
        chain.append(int(before[chain[-1]]))
    return chain[::-1] if chain[-1] == start else []
