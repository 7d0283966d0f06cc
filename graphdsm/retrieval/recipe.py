"""From the options of ``align`` to an unfitted picture encoder and aligner."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError
from graphdsm.features.pictures import PictureEncoder, picture_encoder
from graphdsm.features.text.documents import (
    EncoderFeatures,
    TextFeatures,
    TfidfFeatures,
    TopicFeatures,
)
from graphdsm.features.text.tower import has_text_tower
from graphdsm.models.base import SharedSpace
from graphdsm.models.centroids import CentroidSpace
from graphdsm.models.contrastive import ContrastiveSpace
from graphdsm.models.kcca import KernelCCA
from graphdsm.models.kernels import KERNELS
from graphdsm.models.supervised import SupervisedSpace
from graphdsm.retrieval.model import Aligner
from graphdsm.retrieval.towers import TowerAligner

METHODS: dict[str, Callable[[str], SharedSpace]] = {
    "contrastive": lambda kernel: ContrastiveSpace(),
    "kcca": lambda kernel: KernelCCA(kernel=kernel),
    "c2sur": lambda kernel: CentroidSpace(KernelCCA(kernel=kernel)),
    "supervised": lambda kernel: SupervisedSpace(kernel),
}
_DENSE_TFIDF = 256
_FOR_CLASSES = ("c2sur", "supervised")
"""These find items of the same class, which is not what a text tower was trained for."""


def recipe(
    image_encoder: str = "sift",
    text_encoder: str | None = None,
    method: str | None = None,
    kernel: str = "auto",
    topics: int = 100,
    preset: str | None = None,
    own_features: bool = False,
) -> tuple[PictureEncoder, Aligner, dict[str, Any]]:
    """The unfitted picture encoder and aligner for ``align``'s options, and those options with defaults filled in."""
    paper = preset == "paper"
    text_encoder = text_encoder or ("topics" if paper else "tfidf")
    method = method or ("c2sur" if paper else "contrastive")
    for name, value, allowed in (
        ("preset", preset or "paper", ["paper"]),
        ("method", method, METHODS),
        ("kernel", kernel, ["auto", *KERNELS]),
    ):
        if value not in allowed:
            raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(allowed)}.")
    if method == "contrastive" and kernel != "auto":
        raise InputError("The contrastive method has no kernel. Add --method kcca, c2sur or supervised.")
    if topics < 2:
        raise InputError(f"topics must be at least 2, not {topics}.")
    features: TextFeatures
    match text_encoder.lower():
        case "tfidf" | "tf-idf":
            features = TfidfFeatures(dimensions=None if method == "contrastive" else _DENSE_TFIDF)
        case "topics":
            features = TopicFeatures(topics)
        case _:
            features = EncoderFeatures(text_encoder)
    settings = {"method": method, "text_encoder": text_encoder, "image_encoder": image_encoder}
    encoder, space = picture_encoder(image_encoder, paper), METHODS[method](kernel)
    if not own_features and method not in _FOR_CLASSES and has_text_tower(image_encoder):
        return encoder, TowerAligner(features, space, image_encoder), settings
    return encoder, Aligner(features, space), settings


def restore_aligner(bundle: Bundle) -> Aligner:
    """A saved aligner. It is restored here, where the classes of all kinds have been imported."""
    return Aligner.from_bundle(bundle)
