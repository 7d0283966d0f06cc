"""How sure a neighbour is: how often it stays in a word's list when the corpus's documents are drawn again.

In each resample, ``cooc`` is counted anew, and the words' new contexts are projected on the whole corpus's factors to
give ``latent``. Other layers, and the scale of the scores, stay as they are.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphdsm._runtime.progress import progress
from graphdsm.analysis.evidence.quoting import quoting
from graphdsm.analysis.units import units
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.features.text.counts import window_rows
from graphdsm.features.text.latent import Factors, Window
from graphdsm.features.text.phrases import STOP
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cooccurrence, Cosine, Fused, Space
from graphdsm.store.base import BaseNetwork

RIVALS = 4
"""A list of n is drawn from the word's so many times n nearest."""
_RESAMPLED = {"cooc", "latent"}
_TOKENS_A_STEP = 8_000_000


@dataclass(frozen=True)
class Resamples:
    net: BaseNetwork
    layer: LayerInfo
    words: dict[str, int]
    text: np.ndarray
    sentences: np.ndarray
    """Each token's sentence."""
    units: np.ndarray
    """Each sentence's unit."""
    draws: np.ndarray
    """How often each resample has each unit."""
    factors: Factors

    @classmethod
    def of(cls, net: BaseNetwork, layer: LayerInfo, count: int, seed: int) -> Resamples:
        if not layer.space or _RESAMPLED.isdisjoint([layer.name, *layer.parts]) or "text" not in net.manifest.report:
            raise InputError("Only cooc, latent and their fusions, such as the default layer, can be resampled.")
        if count < 1:
            raise InputError(f"There must be at least 1 resample, not {count}.")
        with quoting(net) as quoter:
            words = quoter.sentences.words
            text = quoter.sentences.tokens(words)
            lengths = [len(own) for _, own in quoter.sentences.documents()]
        own = units(np.repeat(np.arange(len(lengths)), lengths))
        size = int(own.max()) + 1
        draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), count).astype(np.float32)
        ends = np.flatnonzero(text == STOP) + 1
        sentences = np.repeat(np.arange(len(ends), dtype=np.int32), np.diff(ends, prepend=0))
        factors = _factors(text, ends, len(words), net.manifest.report["text"])
        return cls(net, layer, {word: row for row, word in enumerate(words)}, text, sentences, own, draws, factors)

    def shares(self, source: int, listed: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """For each of the source's listed neighbours, the share of resamples in which it is among as many first."""
        ids = np.union1d(rivals, [source]).astype(np.int32)
        counted = np.array([id for id in ids.tolist() if self.net.nodes.names[id] in self.words], np.int32)
        space, kept = self.net.space(self.layer.name, ids), np.zeros(len(listed))
        if source not in counted:
            return kept + 1
        for parts in self._spaces(source, counted):
            if isinstance(space, Fused):
                fusing = [parts.get(name, part) for name, part in zip(self.layer.parts, space.parts)]
                drawn: Space = space.with_parts(fusing)
            else:
                drawn = parts[self.layer.name]
            kept += np.isin(listed, top_n(drawn, len(listed), np.array([source]), ids).target)
        return kept / len(self.draws)

    def _spaces(self, source: int, ids: np.ndarray) -> Iterator[dict[str, Space]]:
        """``cooc`` and ``latent`` over the ids, in each resample."""
        place = np.full(len(self.words) + 2, -1, np.int32)
        place[[self.words[self.net.nodes.names[id]] for id in ids.tolist()]] = np.arange(len(ids))
        owners, size = place.take(self.text), self.draws.shape[1]
        found = np.flatnonzero(owners >= 0)
        having = csr_array((np.ones(len(found)), (owners[found], self.sentences[found])), (len(ids), len(self.units)))
        having.data[:] = 1
        in_units = csr_array((np.ones(len(self.units)), (np.arange(len(self.units)), self.units)))
        own = int(np.searchsorted(ids, source))
        frequency, shared = ((x @ in_units) @ self.draws.T for x in (having, having.multiply(having[[own]])))
        owners[found] = owners[found] * size + self.units[self.sentences[found]]
        contexts = window_rows(owners, len(ids) * size, self.text, *self.factors.window.counting)
        vectors = [
            self.factors.project(self.draws, contexts[start : start + size])
            for start in range(0, len(ids) * size, size)
        ]
        for draw, sentences in enumerate(self.draws @ in_units.sum(axis=0)):
            yield {
                "cooc": _cooccurrence(ids, own, shared[:, draw], frequency[:, draw], int(sentences)),
                "latent": Cosine(ids, np.array([word[draw] for word in vectors])),
            }


def _factors(text: np.ndarray, ends: np.ndarray, size: int, report: Any) -> Factors:
    """The whole corpus's factors, made again: a network keeps them only for its nodes, and only as directions."""
    window = Window.of(
        np.bincount(text[text >= 0], minlength=size).clip(1), len(text) - len(ends), report["latent_window"]
    )
    cuts = np.unique(ends[np.searchsorted(ends, np.arange(_TOKENS_A_STEP, len(text), _TOKENS_A_STEP))])
    batches = [batch for batch in np.split(text, cuts) if len(batch)]
    counts = sum(window_rows(batch, size, batch, *window.counting) for batch in progress(batches, "Counting contexts"))
    return Factors.of(counts, window, report["dimensions"])


def _cooccurrence(ids: np.ndarray, own: int, shared: np.ndarray, frequency: np.ndarray, sentences: int) -> Space:
    """Only one word's pairs: it gets the last column, so that its row holds them all."""
    column = np.arange(len(ids))
    column[[own, -1]] = column[[-1, own]]
    counts = np.zeros((len(ids), len(ids)), np.int32)
    counts[own, column] = shared
    return Cooccurrence(ids, csr_array(counts), column, frequency.clip(1), sentences)
