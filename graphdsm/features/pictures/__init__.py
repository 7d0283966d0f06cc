"""Picture encoders: from pictures to vectors, and from those to the vectors of the words that tag the pictures."""

from __future__ import annotations

from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError, StorageError
from graphdsm.features.pictures.pretrained import PretrainedEncoder
from graphdsm.features.pictures.scanning import PictureFeatures
from graphdsm.features.pictures.sift import DenseEncoder, KeypointEncoder

__all__ = ["PictureEncoder", "PictureFeatures", "picture_encoder", "restore_encoder"]

PictureEncoder = DenseEncoder | KeypointEncoder | PretrainedEncoder
"""Each has ``fit_transform``, ``transform``, ``looks`` and ``to_bundle``."""


def picture_encoder(model: str = "sift", paper: bool = False, regions: bool = False) -> PictureEncoder:
    """A new encoder, which turns pictures into vectors.

    Its ``fit_transform(pictures, names)`` learns what it needs from the named pictures and encodes them, and
    ``transform(pictures, names)`` puts new ones in the same space. Both give ``PictureFeatures``, in which damaged
    pictures are listed as skipped, and raise InputError if none can be read or the model cannot be loaded.

    Args:
        model: "sift", or a pretrained model's Hugging Face name or folder, which is loaded when first used.
        paper: Make "sift" the first paper's bag of visual words.
        regions: Ask a pretrained model for a 4 x 4 grid of region vectors too.

    Returns:
        The unfitted encoder.

    Raises:
        InputError: Regions are asked of "sift".

    Examples:
        >>> import tempfile
        >>> from PIL import Image
        >>> from graphdsm.loaders import Pictures
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     for colour in ("red", "green", "blue"):
        ...         Image.new("RGB", (32, 32), colour).save(f"{folder}/{colour}.png")
        ...     with Pictures(folder) as pictures:
        ...         features = picture_encoder("sift").fit_transform(pictures, pictures.names)
        >>> features.names, len(features.vectors), features.skipped
        (['blue.png', 'green.png', 'red.png'], 3, {})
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
