"""Picture encoders: from pictures to vectors, and from those to the vectors of the words that tag the pictures."""

from __future__ import annotations

from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError, StorageError
from graphdsm.features.pictures.pretrained import PretrainedEncoder
from graphdsm.features.pictures.scanning import PictureFeatures, PictureReader
from graphdsm.features.pictures.sift import DenseEncoder, KeypointEncoder

__all__ = ["PictureEncoder", "PictureFeatures", "PictureReader", "picture_encoder", "restore_encoder"]

PictureEncoder = DenseEncoder | KeypointEncoder | PretrainedEncoder
"""Each has ``fit_transform``, ``transform``, ``word_vectors`` and ``to_bundle``."""


def picture_encoder(model: str = "sift", paper: bool = False, regions: bool = False) -> PictureEncoder:
    """A new encoder: "sift", a Hugging Face name or a model's folder.

    ``paper`` makes "sift" the first paper's bag of visual words. ``regions`` asks a pretrained model for a grid of
    region vectors too.
    """
    if model.lower() != "sift":
        return PretrainedEncoder(model, regions)
    if regions:
        raise InputError("SIFT gives no region vectors. Choose a pretrained model, such as facebook/dinov2-small.")
    return KeypointEncoder() if paper else DenseEncoder()


def restore_encoder(bundle: Bundle, regions: bool = False) -> PictureEncoder:
    """The fitted encoder that ``to_bundle`` saved."""
    match bundle["kind"]:
        case "pretrained":
            return PretrainedEncoder.from_bundle(bundle, regions)
        case "keypoints":
            return KeypointEncoder.from_bundle(bundle)
        case "dense":
            return DenseEncoder.from_bundle(bundle)
    raise StorageError(f"The pictures were encoded by an unknown method, {bundle['kind']}. Upgrade graphdsm.")
