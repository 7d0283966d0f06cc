"""One word in two slices or layers: its neighbours gained, lost and kept, its sentences, and its course."""

from __future__ import annotations

from typing import TypedDict

import numpy as np

from graphdsm.analysis.adjacency import names
from graphdsm.analysis.comparing.ranking import frequencies_in
from graphdsm.analysis.evidence.quoting import Quoter, Sentence, quoting
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import StorageError, UnknownWordError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.slices import Slices

STILL_NEAR = 3
"""A neighbour is kept if it is within so many times n in the other list: nearer ranks trade places by chance."""
SENTENCES = 3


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
    ids = np.array([id])
    before, after = (net.store.edges(x.name, ids, x.max_rank(STILL_NEAR * n)).target.tolist() for x in (a, b))
    for layer, near in ((a, before), (b, after)):
        if not near:
            raise UnknownWordError(
                f"{net.nodes.names[id]!r} is too rare in {side_name(layer)} to have neighbours there."
            )
    lost, gained = [x for x in before[:n] if x not in after], [x for x in after[:n] if x not in before]
    kept = [x for x in dict.fromkeys(before[:n] + after[:n]) if x in before and x in after]
    sliced = "slice" in a.settings and "slice" in b.settings
    found = WordChange(
        word=net.nodes.names[id],
        sides=[
            Side(name=side_name(x), layer=x.name, frequency=frequencies_in(net, x, ids)[0], sentences=[])
            for x in (a, b)
        ],
        lost=names(net, lost),
        kept=names(net, kept),
        gained=names(net, gained),
        course=_course(net, Slices.of(net), ids) if sliced else [],
        note=None,
    )
    if sliced and quote:
        try:
            with quoting(net) as quoter:
                for side, company in zip(found["sides"], (lost + kept, gained + kept)):
                    side["sentences"] = _sentences(quoter, Slices.of(net), side["layer"], id, company)
        except StorageError as error:
            found["note"] = str(error)
    return found


def side_name(layer: LayerInfo) -> str:
    return layer.settings.get("slice", layer.name)


def _sentences(quoter: Quoter, slices: Slices, layer: str, id: int, company: list[int]) -> list[Sentence]:
    """Sentences of one slice in which the word stands with the neighbours that set the slice apart."""
    starts, own = slices.document_starts, np.flatnonzero(slices.document_slices == slices.layers.index(layer))
    within = quoter.within(zip(starts[own].tolist(), starts[own + 1].tolist()))
    found = {x["text"]: x for other in company[: 2 * SENTENCES] for x in within.telling([id, other], 1)}
    if len(found) < SENTENCES:
        found |= {x["text"]: x for x in within.concordance(id, SENTENCES) if x["text"] not in found}
    return list(found.values())[:SENTENCES]


def _course(net: BaseNetwork, slices: Slices, ids: np.ndarray) -> list[Stage]:
    stages, first = [], None
    for name, layer, tokens in zip(slices.names, slices.layers, slices.tokens):
        if layer not in net.layers:
            continue
        known, tables = net.store.tables(layer, ids)
        vector = np.asarray(tables["vectors"])[known == ids[0]]
        first = vector if first is None and len(vector) else first
        frequency = frequencies_in(net, net.manifest.layer(layer), ids)[0]
        stages.append(
            Stage(
                slice=name,
                frequency=frequency,
                per_million=1e6 * frequency / max(tokens, 1),
                similarity_to_first=min(float(np.vdot(vector, first)), 1.0)
                if len(vector) and first is not None
                else None,
                neighbors=names(net, net.store.edges(layer, ids, 5).target),
            )
        )
    return stages
