"""How pictures are scanned, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np

from graphdsm.features.scanning import Scanner
from graphdsm.loaders import decode_picture

THUMBNAIL_SIDE = 96

Frames = list[np.ndarray]
"""A picture as one RGB array, or a video as several."""

Describe = Callable[[list[Frames]], Iterable[Any]]
"""Gives one description for each picture of a batch."""


@dataclass(frozen=True)
class PictureFeatures:
    """Row-aligned features of the pictures that could be read, in the order asked for."""

    names: list[str]
    vectors: np.ndarray
    skipped: dict[str, str]
    """Why each of the other pictures could not be read."""
    thumbnails: list[bytes]
    regions: np.ndarray | None = None
    """Pictures x 16 x dimensions in float16: a 4 x 4 grid in reading order, when asked of a pretrained encoder."""

    @property
    def featureless(self) -> list[str]:
        """The pictures in which the encoder found nothing to describe. Their rows are zero."""
        return [self.names[row] for row in np.flatnonzero(~self.vectors.any(axis=1))]


def picture_scanner(describe: Describe, max_side: int) -> Scanner:
    return Scanner(partial(decode_picture, max_side=max_side), describe, _middle_thumbnail)


def thumbnail(frame: np.ndarray, side: int = THUMBNAIL_SIDE, quality: int = 70) -> bytes:
    """A JPEG of at most ``side`` pixels a side; by default, of about 2 kB."""
    scale = min(1, side / max(frame.shape))
    size = max(1, round(frame.shape[1] * scale)), max(1, round(frame.shape[0] * scale))
    small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _middle_thumbnail(frames: Frames) -> bytes:
    return thumbnail(frames[len(frames) // 2])
