"""Tagged sounds, which give the layer ``audio`` between words, and ``sounds`` between words and their sounds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from graphdsm.building.sources.base import Layer, trust_by_evidence, word_ids
from graphdsm.building.sources.tagged import TaggedSource, compact, file_counts, typicality
from graphdsm.core.edges import Edges
from graphdsm.core.nodes import Node
from graphdsm.loaders import Sounds
from graphdsm.spaces import Cosine
from graphdsm.store.associations import ranked_edges
from graphdsm.store.base import BaseNetwork
from graphdsm.store.recording import model_name
from graphdsm.store.sounds import AUDIO, AUDIO_ENCODER, SOUND_LINKS, SOUNDS, keep_excerpts

if TYPE_CHECKING:
    from graphdsm.features.sounds import SoundFeatures

WEIGHT = 0.5
"""In the default layer. Things that sound alike have less in common than things that look alike."""
MOST_EXCERPTS = 5000


class SoundSource(TaggedSource):
    options = ("sounds", "sound_tags")
    own_layers = (AUDIO, SOUNDS)
    collection = Sounds

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        from graphdsm.features.sounds import SoundEncoder

        words, names = self.in_network(net)
        encoder = SoundEncoder(self.build.settings.sound_encoder)
        found = encoder.transform(self.files, names, self.build.workers)
        vectors = encoder.fit(found.vectors).project(found.vectors)
        links = self.links(words, found.names)
        weighted = typicality(links, vectors)
        bundle = {"words": words, "lang": net.manifest.lang, "sounds": found.names, "matrix": weighted}
        net.attach(SOUND_LINKS, bundle | {"looks": compact(vectors)})
        net.attach(AUDIO_ENCODER, encoder.to_bundle())
        sounds = _add_sound_nodes(net, found.names)
        ids = word_ids(net, words)
        edges = _both_ways(ids, sounds, weighted)
        keep_excerpts(net, _most_typical(found, sounds, edges))
        self._describe(found, len(words))
        space = Cosine(ids, links @ vectors)
        yield Layer(AUDIO, "audio", space, trust_by_evidence(WEIGHT, file_counts(ids, links, space.ids), 3))
        yield Layer(SOUNDS, "audio", edges=edges)

    def _describe(self, found: SoundFeatures, words: int) -> None:
        model = model_name(self.build.settings.sound_encoder)
        self.reports["sounds"] = self.report(model, len(found.names), found.skipped)
        described = "MFCCs and modulation spectra" if model.lower() == "mfcc" else model
        self.methods["sounds"] = (
            f"The layer audio scores {words:,} words by the cosine of the sounds that they tag: "
            f"{len(found.names):,} recordings, described by {described}."
        )


def _add_sound_nodes(net: BaseNetwork, names: list[str]) -> np.ndarray:
    """Make these the network's sounds, and give their ids. The words' ids change too."""
    nodes = [Node("sound", name) for name in names]
    earlier = {net.nodes[id] for id in net.nodes.ids("sound").tolist()}
    net.add_nodes({node: {} for node in nodes}, removing=earlier - set(nodes))
    return net.nodes.find(nodes)


def _both_ways(words: np.ndarray, sounds: np.ndarray, weighted: csr_array) -> Edges:
    """From a word to its sounds, the most typical first, and from a sound to its tags. Weights are at most 1."""
    links = weighted.tocoo()
    word, sound, weight = words[links.row], sounds[links.col], links.data / links.data.max()
    return ranked_edges(np.concatenate([word, sound]), np.concatenate([sound, word]), np.tile(weight, 2))


def _most_typical(found: SoundFeatures, sounds: np.ndarray, edges: Edges) -> dict[str, bytes]:
    """The excerpts to keep: each word's most typical sound, then each word's second, and so on up to the limit."""
    best_rank = np.full(edges.target.max() + 1, np.inf)
    np.minimum.at(best_rank, edges.target, edges.rank)
    kept = np.sort(np.argsort(best_rank[sounds], kind="stable")[:MOST_EXCERPTS])
    return {found.names[row]: found.excerpts[row] for row in kept}
