"""What one call of ``build`` or ``add`` was given, checked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from graphdsm._runtime.paths import Location
from graphdsm.errors import InputError
from graphdsm.features.text.layers import WEIGHTINGS
from graphdsm.neighbors.approximate import SEARCHES

Texts = Location | Iterable[Location] | Iterable[str] | Iterable[Sequence[str]]
Tags = Location | Mapping[str, str | Sequence[str]] | Iterable[Sequence[str]]
Vectors = Location | tuple[Sequence[str], Any] | Any
Words = Location | Iterable[str]

SOURCE_INPUTS = ("text", "images", "tags", "sounds", "sound_tags", "vectors", "edges", "properties")
INPUTS = (*SOURCE_INPUTS, "lexicon", "stopwords", "phrases")
"""The options that give files or data."""
READING = ("modalities", "column", "encoding", "text_format", "lines")
"""The options that say how to read one call's inputs."""
FIXED = ("lang", "n", "preset", "keep_case", "forms")
"""The settings that the first call decides for good."""


@dataclass(frozen=True)
class BuildSettings:
    """They hold for later calls too, until one changes them. ``Network.add`` documents each."""

    lang: str = "en"
    n: int = 150
    preset: str | None = None
    keep_case: bool = False
    forms: bool = False
    sentences: bool = True
    image_encoder: str = "sift"
    sound_encoder: str = "mfcc"
    text_encoder: str | None = None
    min_count: int | None = None
    by: str | None = None
    pos: Sequence[str] = ()
    window: int = 1
    weighting: str = "binary"
    latent_window: int | None = None
    dimensions: int | None = None
    neighbor_search: str = "auto"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", self.lang):
            raise InputError(f"{self.lang!r} is not a language code. Give one such as en or pt-br.")
        if self.preset not in (None, "paper"):
            raise InputError(f"There is no preset {self.preset!r}. The only one is 'paper'.")
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"There is no weighting {self.weighting!r}. Choose from: {', '.join(WEIGHTINGS)}.")
        if self.neighbor_search not in SEARCHES:
            raise InputError(f"There is no search {self.neighbor_search!r}. Choose from: {', '.join(SEARCHES)}.")
        for name in ("n", "min_count", "window", "latent_window", "dimensions"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise InputError(f"{name} must be at least 1, not {count}.")

    @property
    def paper(self) -> bool:
        return self.preset == "paper"


@dataclass(frozen=True)
class Request:
    """None stands for an option that was not given."""

    text: Any = None
    images: Location | None = None
    tags: Tags | None = None
    sounds: Location | None = None
    sound_tags: Tags | None = None
    vectors: Mapping[str, Vectors] | None = None
    edges: Mapping[str, Any] | None = None
    lexicon: Words | None = None
    stopwords: Words | None = None
    phrases: Words | None = None
    properties: Any = None
    modalities: Mapping[str, str] | None = None
    column: Sequence[str] | None = None
    encoding: str | None = None
    text_format: str | None = None
    lines: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of ``BuildSettings`` that were given."""

    def given(self, options: Iterable[str]) -> dict[str, Any]:
        return {option: value for option in options if (value := getattr(self, option)) is not None}
