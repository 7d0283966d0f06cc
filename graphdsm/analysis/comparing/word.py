"""One word in two slices or layers: its neighbours gained, lost and kept, its sentences, and its course."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from graphdsm.analysis.adjacency import names
from graphdsm.analysis.evidence.quoting import Quoter, Sentence, quoting
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import StorageError, UnknownWordError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.slices import Slices, frequencies_in

STILL_NEAR = 3
"""A neighbour is kept if it is within so many times n in the other list: nearer ranks trade places by chance."""
SENTENCES = 3
NEIGHBOURS_A_STAGE = 5


class Side(TypedDict):
    name: str
    layer: str
    frequency: int
    sentences: list[Sentence]


class Stage(TypedDict):
    slice: str
    frequency: int
    per_million: float
    similarity_to_first: float | None
    """The cosine of the word's vectors here and in the first slice that has one."""
    neighbors: list[str]


class WordChange(TypedDict):
    word: str
    sides: list[Side]
    lost: list[str]
    kept: list[str]
    gained: list[str]
    course: list[Stage]
    """Through all slices in their order; empty for layers that are not slices."""
    note: str | None


def word_change(net: BaseNetwork, a: LayerInfo, b: LayerInfo, id: int, n: int, quote: bool = True) -> WordChange:
    word, ids = net.nodes.names[id], np.array([id])
    before, after = (net.store.edges(x.name, ids, x.max_rank(STILL_NEAR * n)).target.tolist() for x in (a, b))
    for layer, near in ((a, before), (b, after)):
        if not near:
            raise UnknownWordError(f"{word!r} is too rare in {layer.title} to have neighbours there.")
    lost, gained = [x for x in before[:n] if x not in after], [x for x in after[:n] if x not in before]
    kept = [x for x in dict.fromkeys(before[:n] + after[:n]) if x in before and x in after]
    frequencies = frequencies_in(net, [a, b], ids)[:, 0].tolist()
    found = WordChange(
        word=word,
        sides=[Side(name=x.title, layer=x.name, frequency=own, sentences=[]) for x, own in zip((a, b), frequencies)],
        lost=names(net, lost),
        kept=names(net, kept),
        gained=names(net, gained),
        course=[],
        note=None,
    )
    if not (a.slice and b.slice):
        return found
    slices = Slices.of(net)
    found["course"] = _course(net, slices, ids)
    if quote:
        try:
            with quoting(net) as quoter:
                for side, company in zip(found["sides"], (lost + kept, gained + kept)):
                    side["sentences"] = _sentences(quoter, slices, side["layer"], id, company)
        except StorageError as error:
            found["note"] = str(error)
    return found


def _sentences(quoter: Quoter, slices: Slices, layer: str, id: int, company: list[int]) -> list[Sentence]:
    """Sentences of one slice in which the word stands with the neighbours that set the slice apart."""
    starts, own = slices.document_starts, np.flatnonzero(slices.document_slices == slices.layers.index(layer))
    within = quoter.within(zip(starts[own].tolist(), starts[own + 1].tolist()))
    found = {x["text"]: x for other in company[: 2 * SENTENCES] for x in within.telling([id, other], 1)}
    if len(found) < SENTENCES:
        found |= {x["text"]: x for x in within.concordance(id, SENTENCES) if x["text"] not in found}
    return list(found.values())[:SENTENCES]


def _course(net: BaseNetwork, slices: Slices, ids: np.ndarray) -> list[Stage]:
    layers = net.layer_infos([layer for layer in slices.layers if layer in net.layers])
    tokens = dict(zip(slices.layers, slices.tokens))
    vectors = [_vector(net, layer, ids) for layer in layers]
    first = next(vector for vector in vectors if len(vector))
    return [
        Stage(
            slice=layer.title,
            frequency=frequency,
            per_million=1e6 * frequency / max(tokens[layer.name], 1),
            similarity_to_first=min(float(np.vdot(vector, first)), 1.0) if len(vector) else None,
            neighbors=names(net, net.store.edges(layer.name, ids, NEIGHBOURS_A_STAGE).target),
        )
        for layer, vector, frequency in zip(layers, vectors, frequencies_in(net, layers, ids)[:, 0].tolist())
    ]


def _vector(net: BaseNetwork, layer: LayerInfo, ids: np.ndarray) -> np.ndarray:
    """The word's one row in the layer, or no row."""
    known, tables = net.store.tables(layer.name, ids)
    return np.asarray(tables["vectors"])[known == ids[0]]
