"""What a network says about itself."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from graphdsm.core.recipe import Recipe
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError


@dataclass(frozen=True)
class LayerInfo:
    name: str
    modality: str
    depth: int
    """The n for which neighbours are stored."""
    edges: int
    space: str | None = None
    """The kind of space that scores pairs; None for a layer that has only edges."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The space's settings; for a fusion, ``how``."""
    parts: tuple[str, ...] = ()
    """The layers that this one fuses. If it has a space, its scores need their features too."""
    among: tuple[str, ...] = ()
    """The groups of nodes that the layer concerns, such as ``word:en`` and ``image:``; empty for all."""

    @property
    def has_given_edges(self) -> bool:
        """Whether the edges are the user's own, and not the nearest neighbours under the layer's score."""
        return self.settings.get("edges") == "given"

    @property
    def slice(self) -> str | None:
        """The value of the corpus's slice that the layer was made from, if it was made from one."""
        return self.settings.get("slice")

    @property
    def title(self) -> str:
        """What users call it: a slice by its value, and any other layer by its name."""
        return self.slice or self.name

    def max_rank(self, n: int | None) -> int:
        """The deepest rank in a neighbourhood of size n. A union takes half from each side."""
        n = self.depth if n is None else n
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        return -(-n // 2) if self.settings.get("how") == "union" else n


@dataclass(frozen=True)
class Manifest:
    build: str = ""
    """A digest of the content: equal networks have equal ids."""
    layers: Mapping[str, LayerInfo] = field(default_factory=dict)
    default_layer: str = ""
    lang: str = "en"
    """The language of a query that names none."""
    spelling: Spelling = field(default_factory=Spelling)
    attachments: tuple[str, ...] = ()
    report: Mapping[str, Any] = field(default_factory=dict)
    """What the build read, kept and skipped."""
    lemmas: bool = False
    """Whether a word of ``lang`` stands for its inflected forms."""
    identity: str = ""
    """The id of the first build, which later changes keep."""
    sentences: str = ""
    """The digest of the sentences file that belongs beside the folder; empty if none was made."""
    recipe: Recipe = field(default_factory=Recipe, compare=False)

    def layer(self, name: str | None = None) -> LayerInfo:
        """The named layer, or the default one."""
        info = self.layers.get(self.default_layer if name is None else name.lower()) or self._slice(name or "")
        if info is None:
            raise InputError(f"There is no layer {name!r}. This network has: {', '.join(self.layers) or 'none'}.")
        return info

    @property
    def slices(self) -> list[LayerInfo]:
        """The layers of the corpus's slices, in their order."""
        return [layer for layer in self.layers.values() if layer.slice]

    def sides(self, names: Sequence[object]) -> tuple[LayerInfo, LayerInfo]:
        """The two layers to compare, each given as a slice's value or as a layer's name."""
        layers = [self._slice_or_layer(str(name)) for name in ([names] if isinstance(names, str) else names)]
        if len(layers) != 2 or layers[0] == layers[1]:
            raise InputError("Compare two different slices or layers.")
        return layers[0], layers[1]

    def _slice_or_layer(self, name: str) -> LayerInfo:
        if info := self._slice(name) or self.layers.get(name.lower()):
            return info
        slices = ", ".join(layer.title for layer in self.slices)
        offer = f"Its slices are: {slices}." if slices else "It has no slices: make them with --by COLUMN."
        raise InputError(f"The network has no slice or layer {name!r}. {offer}")

    def _slice(self, name: str) -> LayerInfo | None:
        slices = {layer.title: layer for layer in self.slices}
        return slices.get(name) or next((x for own, x in slices.items() if own.lower() == name.lower()), None)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"recipe": self.recipe.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Manifest:
        layers = {
            name: LayerInfo(**info | {key: tuple(info[key]) for key in ("parts", "among")})
            for name, info in data["layers"].items()
        }
        for name in layers:
            check_layer_name(name)
        typed = {"layers": layers, "spelling": Spelling(**data["spelling"]), "attachments": tuple(data["attachments"])}
        return cls(**{**data, **typed, "recipe": Recipe.from_json(data.get("recipe", {}))})


def check_layer_name(name: str) -> None:
    """Layer names become relationship types in Neo4j."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name):
        raise InputError(
            f"{name!r} cannot name a layer. Use up to 64 lower-case letters, digits and _, starting with a letter."
        )


def one_of_each_modality(layers: Sequence[LayerInfo]) -> list[LayerInfo]:
    """The first layer of each modality, fusions aside, with text first."""
    first = {layer.modality: layer for layer in reversed(layers) if not layer.parts}
    return sorted(first.values(), key=lambda layer: (layer.modality != "text", layers.index(layer)))
