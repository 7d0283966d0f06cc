"""What every kind of source does: it says which words it knows, and then gives layers over those that became nodes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from graphdsm._runtime.workers import Workers
from graphdsm.building.history import History
from graphdsm.building.request import BuildSettings, Request
from graphdsm.building.vocabulary import WordLists
from graphdsm.core.edges import Edges
from graphdsm.errors import InputError
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.spaces import Space
from graphdsm.store.base import BaseNetwork
from graphdsm.store.word_names import WordNames


class Layer(NamedTuple):
    """A layer has a space, edges of its own, or both. Without edges, it gets the space's nearest neighbours."""

    name: str
    modality: str
    space: Space | None = None
    trust: np.ndarray | float = 1.0
    """How far the default layer relies on this one, for each of the space's words; 0 leaves it out."""
    edges: Edges | None = None
    settings: Mapping[str, Any] | None = None


class ReadText(NamedTuple):
    corpus: Corpus
    vocabulary: np.ndarray
    """The corpus's ids of the words that are frequent enough, nodes or not."""
    min_count: int
    paths: list[Path]


@dataclass
class Build:
    """What the sources of one call share."""

    earlier: BaseNetwork
    """The network as it was before the call."""
    settings: BuildSettings
    lists: WordLists
    tokenizer: Tokenizer
    names: WordNames
    scratch: Path
    workers: Workers
    stack: ExitStack
    """Closes what a source opens, when the call ends."""
    text: ReadText | None = None
    """The corpus, once a source has read it."""


class Source(ABC):
    options: ClassVar[tuple[str, ...]]
    """The options that give this kind of input."""
    own_layers: ClassVar[tuple[str, ...]] = ()
    """The layers that all such inputs make together. Empty if the user names a layer for each."""

    vocabularies: list[set[str]]
    """The words that each of its inputs knows."""
    reports: dict[str, dict[str, Any]]
    """What was read and skipped, under headings."""
    methods: dict[str, str]
    """Sentences for a methods section, under the same headings."""
    used: dict[str, Any]
    """Settings whose defaults depend on the input, as they came out."""

    def __init__(self, requests: Sequence[Request], build: Build) -> None:
        self.build = build
        self.vocabularies, self.reports, self.methods, self.used = [], {}, {}, {}
        self.read(requests)

    @abstractmethod
    def read(self, requests: Sequence[Request]) -> None:
        """Read enough of these calls' inputs to set ``vocabularies``, named through ``build.names``."""

    @abstractmethod
    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        """The layers over those of the words that are now nodes."""

    @classmethod
    def is_given(cls, request: Request) -> bool:
        return any(getattr(request, option) is not None for option in cls.options)

    @classmethod
    @abstractmethod
    def check(cls, request: Request) -> None:
        """Refuse options that do not go together, before any long work."""

    @classmethod
    def layer_names(cls, request: Request) -> list[str]:
        return list(cls.own_layers or getattr(request, cls.options[0])) if cls.is_given(request) else []

    @classmethod
    def replaced_layers(cls, requests: Sequence[Request], net: BaseNetwork) -> list[str]:
        """The layers that go, to be made again, when these calls' inputs are read."""
        return [layer for request in requests for layer in cls.layer_names(request)]

    @classmethod
    def to_read(cls, given: Request, history: History, renaming: bool) -> list[Request]:
        """The calls whose inputs must be read. With ``renaming``, the network's words are being named anew."""
        joins_earlier = bool(cls.own_layers) and cls.is_given(given)
        if joins_earlier and not history.has(cls.options[0]) and cls.own_layers[0] in history.net.layers:
            raise InputError(
                f"The network has a layer {cls.own_layers[0]!r}, but no record of {cls.options[0]} that it was made "
                "from, so more cannot be added. Build it again from all of its sources."
            )
        earlier = history.requests(cls.options) if renaming or joins_earlier else []
        return [*earlier, given] if cls.is_given(given) else earlier


def trust_by_evidence(weight: float, evidence: np.ndarray, half: float) -> np.ndarray:
    """Such that two words with much evidence have this weight, and two with ``half`` have half of it."""
    return np.sqrt(weight * evidence / (evidence + half))


def word_ids(net: BaseNetwork, words: Sequence[str]) -> np.ndarray:
    return net.nodes.find_words(words, net.manifest.lang)


def skipped(reasons: Mapping[str, str]) -> dict[str, Any]:
    """For a report: how many things were left out, and the first thousand with the reason."""
    return {"skipped": len(reasons), "reasons": dict(list(reasons.items())[:1000])}
