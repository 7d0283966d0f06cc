"""How well layers' lists of neighbours foresee the words that people give."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdsm.core.edges import Edges
from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import RESAMPLES, estimate
from graphdsm.store.associations import given_associations, ranked_edges
from graphdsm.store.base import BaseNetwork, Names, reads
from graphdsm.store.lookup import find_words

MEASURES = ("associates", "strength", "first")


@dataclass(frozen=True)
class NormsEvaluation:
    """Every layer's figures on the same cues: those for which all of the layers have a list."""

    cues: int
    covered: int
    n: int
    rows: list[dict[str, Any]]
    """For each ``layer``, three means over the cues, with 95% bootstrap intervals. ``associates`` is the share of the
    n places that hold a response, ``strength`` the share of the cue's strength that they hold, and ``first`` whether
    they hold its strongest response."""


@reads
def evaluate_norms(
    net: BaseNetwork, norms: Any, layers: Names, n: int, lang: str | None, encoding: str | None
) -> NormsEvaluation:
    """Responses that the network lacks count against every layer alike."""
    answers = _as_edges(net, norms, lang, encoding)
    cues = np.unique(answers.source)
    known = cues[cues < len(net.nodes)]
    lists = {}
    for layer in net.layer_infos(layers or None):
        if layers and layer.max_rank(n) > layer.max_rank(None) and not layer.has_given_edges:
            raise InputError(f"The layer {layer.name!r} stores {layer.depth} neighbours a word. Lower n.")
        edges = net.store.edges(layer.name, known, layer.max_rank(n))
        if layers or (len(edges) and all(group.startswith("word:") for group in layer.among)):
            lists[layer.name] = edges
    covered = [cue for cue in known if lists]
    for edges in lists.values():
        covered = np.intersect1d(covered, edges.source).tolist()
    if not covered:
        raise InputError(
            f"None of the {len(cues):,} cues has neighbours in every layer. Check the language, or name fewer layers."
        )
    figures = {name: _by_cue(edges, answers, n)[:, covered] for name, edges in lists.items()}
    return NormsEvaluation(len(cues), len(covered), n, [{"layer": x} | _with_intervals(figures[x]) for x in figures])


def _as_edges(net: BaseNetwork, norms: Any, lang: str | None, encoding: str | None) -> Edges:
    """The norms between node ids. Words that are no nodes get the ids after those."""
    cues, responses, strengths = zip(*given_associations(norms, encoding))
    words = sorted({*cues, *responses})
    ids = find_words(net.store, words, lang)
    ids[ids < 0] = len(net.nodes) + np.arange(np.count_nonzero(ids < 0))
    id_of = dict(zip(words, ids.tolist()))
    return ranked_edges(
        np.array([id_of[x] for x in cues]), np.array([id_of[x] for x in responses]), np.array(strengths)
    )


def _by_cue(lists: Edges, answers: Edges, n: int) -> np.ndarray:
    """The three measures, with a column for each id."""
    size = int(max(answers.source.max(), answers.target.max(), lists.target.max(initial=0))) + 1
    found = np.isin(answers.pair_keys, lists.pair_keys)
    strongest = answers.weight == answers.weight[np.searchsorted(answers.source, answers.source)]
    hits, held, whole, first = (
        np.bincount(answers.source, values, size)
        for values in (found, found * answers.weight, answers.weight, found & strongest)
    )
    places = np.maximum(np.bincount(lists.source, minlength=size), n)  # A union's list may be one longer.
    return np.array([hits / places, held / np.where(whole > 0, whole, 1), first > 0])


def _with_intervals(figures: np.ndarray) -> dict[str, Any]:
    """Each layer gets the same resamples of the cues."""
    random, cues = np.random.default_rng(0), figures.shape[1]
    draws = [np.bincount(random.integers(cues, size=cues), minlength=cues) for _ in range(RESAMPLES)]
    means = np.array([figures @ counts / cues for counts in [np.ones(cues), *draws]])
    return {key: value for name, column in zip(MEASURES, means.T) for key, value in estimate(name, column).items()}
