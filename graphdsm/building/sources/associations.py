"""People's associations: a layer for each set, with the user's own edges and a random walk's scores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphdsm.building.request import Request
from graphdsm.building.sources.base import Layer, Source, trust_by_evidence, word_ids
from graphdsm.core.edges import Edges, pair_keys
from graphdsm.errors import InputError
from graphdsm.similarity.metrics import direct
from graphdsm.spaces.walk import Walk
from graphdsm.store.associations import given_associations, ranked_edges
from graphdsm.store.base import BaseNetwork

MOST_WORDS = 200_000
"""The time that all the walks take grows with the words times the edges."""

WEIGHT = 4.0
"""In the default layer, for endless and wholly consistent norms. The corpus has about 1."""
HALF_LINKS = 10
HALF_EDGES = 25_000
"""A word, and a set of norms, with this many edges get half of the weight."""
HELD_OUT = 500
LEAST_CONSISTENCY = 0.02


class _Norms(NamedTuple):
    """Row-aligned words and strengths."""

    modality: str
    cues: list[str]
    responses: list[str]
    strengths: np.ndarray


class AssociationSource(Source):
    options = ("edges",)

    @classmethod
    def check(cls, request: Request) -> None:
        if request.edges is not None and not isinstance(request.edges, Mapping):
            raise InputError('Name each set of edges, as in edges={"swow": "norms.csv"}.')

    def read(self, requests: Sequence[Request]) -> None:
        self.norms: dict[str, _Norms] = {}
        for request in requests:
            for layer, given in (request.edges or {}).items():
                modality = (request.modalities or {}).get(layer, "association")
                self.norms[layer] = self._read_norms(modality, given, request.encoding)
        self.vocabularies = [{*norms.cues, *norms.responses} for norms in self.norms.values()]

    def _read_norms(self, modality: str, given: Any, encoding: str | None) -> _Norms:
        """Where several cues are forms of one word, their counts add up, and other strengths are averaged."""
        cues, responses, values = zip(*given_associations(given, encoding))
        word_of = self._words(Counter(cues + responses))
        strengths = np.array(values)
        if (strengths != strengths.round()).any():
            forms = Counter(word_of[cue] for cue in set(cues))
            strengths /= [forms[word_of[cue]] for cue in cues]
        return _Norms(modality, [word_of[x] for x in cues], [word_of[x] for x in responses], strengths)

    def _words(self, counts: Mapping[str, int]) -> dict[str, str]:
        """The network's word for each that is written. Norms that are all in capitals say nothing of letter case."""
        spelling, lang = self.build.tokenizer.spelling, self.build.tokenizer.lang
        if "".join(counts).isupper() and not self.build.settings.keep_case:
            spelling = replace(spelling, lower=True, unify=True)
        spelled = {written: spelling(" ".join(written.split()), lang) or written for written in counts}
        forms: Counter[str] = Counter()
        for written, count in counts.items():
            forms[spelled[written]] += count
        words = dict(zip(forms, self.build.names.meet(forms)))
        return {written: words[form] for written, form in spelled.items()}

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        for layer, norms in self.norms.items():
            edges = ranked_edges(word_ids(net, norms.cues), word_ids(net, norms.responses), norms.strengths)
            if not len(edges):
                raise InputError(
                    f"No edge of {layer!r} joins two words of the network. Check the lexicon and the stop words."
                )
            walk = Walk(edges, len(net.nodes))
            if len(walk.core) > MOST_WORDS:
                raise InputError(
                    f"The edges of {layer!r} join {len(walk.core):,} words, over the limit of {MOST_WORDS:,}. "
                    "Leave some out, or build with a --lexicon."
                )
            space = walk.space(walk.core, self.build.workers)
            space.settings = {"edges": "given"}
            consistency = _consistency(edges, len(net.nodes))
            self._describe(layer, edges, walk, consistency)
            weight = WEIGHT * max(consistency, LEAST_CONSISTENCY) * len(edges) / (len(edges) + HALF_EDGES)
            trust = trust_by_evidence(weight, walk.links[space.ids], HALF_LINKS)
            yield Layer(layer, norms.modality, space, trust, edges)

    def _describe(self, layer: str, edges: Edges, walk: Walk, consistency: float) -> None:
        cues, words = len(np.unique(edges.source)), int(np.count_nonzero(walk.links))
        report: dict[str, Any] = {"cues": cues, "words": words, "edges": len(edges)}
        if words > len(walk.core):
            report["rare responses with no score"] = words - len(walk.core)
        self.reports[f"edges {layer}"] = report | {"consistency": round(consistency, 2)}
        self.methods[f"edges {layer}"] = (
            f"The layer {layer} has {len(edges):,} given associations to {cues:,} cues, and scores two words by the "
            "cosine of damped random walks from them (after De Deyne et al. 2016)."
        )


def _consistency(edges: Edges, size: int) -> float:
    """How well the walk foresees edges that it is not shown: 0 for random edges, and at most 1.

    It is 2 AUC - 1, for the score of a held-out pair against that of its cue with another pair's response.
    """
    held = np.random.default_rng(0).permutation(len(edges))[: min(HELD_OUT, len(edges) // 5)]
    if len(held) < 20:
        return 0.5  # Too few edges to tell.
    cues, responses = edges.source[held], edges.target[held]
    hidden = np.concatenate([pair_keys(cues, responses), pair_keys(responses, cues)])
    shown = edges[~np.isin(edges.pair_keys, hidden)]
    space = Walk(shown, size).space(np.union1d(cues, responses))
    real, chance = (direct(space, cues, partners) for partners in (responses, np.roll(responses, 1)))
    margins = real[~np.isnan(real), None] - chance[~np.isnan(chance)]
    return max(float(np.sign(margins).mean()), 0.0) if margins.size else 0.5
