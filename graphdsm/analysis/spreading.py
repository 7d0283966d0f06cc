"""Spreading activation, as R's spreadr defines it (Siew 2019, after Vitevitch, Ercal and Adagarla 2011)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphdsm.analysis.adjacency import layer_matrix, names
from graphdsm.core.sparse_rows import row_shares
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import require_words

START = 100.0


class Activation(NamedTuple):
    word: str
    activation: float
    time: int


@reads
def activate(
    net: BaseNetwork,
    words: str | Sequence[str] | Mapping[str, float],
    layers: Names,
    n: int,
    *,
    retention: float,
    decay: float,
    suppress: float,
    time: int,
    edges: str,
    weighted: bool,
    history: bool,
    top: int | None,
    lang: str | None,
) -> list[Activation]:
    """The active nodes after ``time`` steps, most active first; with ``history``, after every step from 0."""
    starts = list(words.items()) if isinstance(words, Mapping) else [(word, START) for word in _listed(words)]
    amounts = np.array([amount for _, amount in starts], float)
    if not starts or not (np.isfinite(amounts) & (amounts > 0)).all():
        raise InputError("Give at least one word to start from, each with a positive activation.")
    if not (0 <= retention <= 1 and 0 <= decay <= 1):
        raise InputError(f"retention and decay are shares between 0 and 1, not {retention} and {decay}.")
    if not (suppress >= 0 and time >= 0):
        raise InputError(f"suppress and time must be 0 or more, not {suppress} and {time}.")
    start = np.bincount(require_words(net.store, [word for word, _ in starts], lang), amounts, len(net.nodes))
    matrices = [layer_matrix(net, layer, n, edges) for layer in net.layer_infos(layers or net.manifest.default_layer)]
    weights = sum(row_shares(x if weighted else x.sign()) for x in matrices)
    found = []
    for step, active in enumerate(spread(weights, start, retention, decay, suppress, time)):
        if history or step == time:
            ids = np.argsort(-active, kind="stable")[: np.count_nonzero(active)][:top]
            found += [Activation(*pair, step) for pair in zip(names(net, ids, lang), active[ids].tolist())]
    return found


def spread(
    weights: csr_array, active: np.ndarray, retention: float, decay: float, suppress: float, time: int
) -> Iterator[np.ndarray]:
    """Every node's activation at the times 0 to ``time``. A node with no edges out keeps all that it has."""
    kept, inflow = np.where(np.diff(weights.indptr), retention, 1), row_shares(weights).T
    yield active
    for _ in range(time):
        active = (1 - decay) * (kept * active + (1 - retention) * (inflow @ active))
        active[active < suppress] = 0
        yield active


def _listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words
