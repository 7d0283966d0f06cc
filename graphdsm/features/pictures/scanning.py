"""One pass over a collection of pictures: decode each, describe it and make its thumbnail."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import cv2
import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import Workers
from graphdsm.errors import InputError
from graphdsm.features.scanning import Scanner
from graphdsm.loaders import decode_picture

THUMBNAIL_SIDE = 96
BATCH_PICTURES = 32
BATCH_BYTES = 8 << 20

Frames = list[np.ndarray]
"""A picture as one RGB array, or a video as several."""

Describe = Callable[[list[Frames]], Iterable[Any]]
"""Gives one description for each picture of a batch."""


class PictureReader(Protocol):
    """Where pictures come from, such as ``loaders.Pictures``."""

    def read(self, name: str) -> bytes:
        """The file's bytes, or InputError."""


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


@dataclass(frozen=True)
class Scanned:
    """What one pass learns of one picture."""

    name: str
    description: Any
    thumbnail: bytes


def read_files(
    pictures: PictureReader, names: Sequence[str], skipped: dict[str, str], label: str = "Pictures"
) -> Iterator[tuple[str, bytes]]:
    """Yield each name with its file's bytes, and note in ``skipped`` the files that cannot be read."""
    for name in progress(names, label, unit=" pictures"):
        try:
            yield name, pictures.read(name)
        except InputError as error:
            skipped[name] = str(error)


def scan(
    files: Iterable[tuple[str, bytes]], describe: Describe, max_side: int, workers: Workers, skipped: dict[str, str]
) -> Iterator[list[Scanned]]:
    """Describe files in order, a batch at a time, and note in ``skipped`` those that are no pictures.

    Batches depend on the files alone, so the results do not depend on the workers.
    """
    for scanned, damaged in workers.map(partial(_scan_batch, describe, max_side), _batches(files)):
        skipped.update(damaged)
        yield scanned


def nothing_readable(skipped: dict[str, str]) -> InputError:
    """The error for a collection in which every picture was skipped."""
    if not skipped:
        return InputError("There are no pictures to encode. Name at least one.")
    reason = next(iter(skipped.values()))
    return InputError(reason if len(skipped) == 1 else f"None of the {len(skipped):,} pictures can be read. {reason}")


def picture_scanner(describe: Describe, max_side: int) -> Scanner:
    return Scanner(partial(decode_picture, max_side=max_side), describe, _middle_thumbnail)


def _middle_thumbnail(frames: Frames) -> bytes:
    return thumbnail(frames[len(frames) // 2])


def thumbnail(frame: np.ndarray, side: int = THUMBNAIL_SIDE, quality: int = 70) -> bytes:
    """A JPEG of at most ``side`` pixels a side; by default, of about 2 kB."""
    scale = min(1, side / max(frame.shape))
    size = max(1, round(frame.shape[1] * scale)), max(1, round(frame.shape[0] * scale))
    small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _batches(files: Iterable[tuple[str, bytes]]) -> Iterator[list[tuple[str, bytes]]]:
    batch: list[tuple[str, bytes]] = []
    for file in files:
        batch.append(file)
        if len(batch) == BATCH_PICTURES or sum(len(data) for _, data in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _scan_batch(
    describe: Describe, max_side: int, batch: list[tuple[str, bytes]]
) -> tuple[list[Scanned], dict[str, str]]:
    decoded, damaged = [], {}
    for name, data in batch:
        try:
            decoded.append((name, decode_picture(data, name, max_side)))
        except InputError as error:
            damaged[name] = str(error)
    descriptions = describe([frames for _, frames in decoded]) if decoded else []
    return [
        Scanned(name, description, thumbnail(frames[len(frames) // 2]))
        for (name, frames), description in zip(decoded, descriptions)
    ], damaged
