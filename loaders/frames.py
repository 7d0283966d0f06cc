"""The bytes of a picture or a video as RGB frames."""

from __future__ import annotations

import io
import os
import re
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from . import limits
from .errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

VIDEO_FRAMES = 8

# Only these decoders run. Others start programs (EPS), or open further files and addresses (playlists).
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "JPEG2000", "PPM")
_VIDEO = re.compile(
    rb"....(ftyp(?!avi[fs]|hei[cx]|m[is]f1)|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI |OggS|\0\0\x01[\xb3\xba]",
    re.DOTALL,
)


def decode_picture(data: bytes, name: str, max_side: int | None = None) -> list[np.ndarray]:
    """Decode a picture or a video, upright and with transparency laid on white.

    Args:
        data: The file's bytes.
        name: What to call the file in an error.
        max_side: Larger frames are scaled down to this many pixels.

    Returns:
        RGB uint8 frames: one for a picture, and up to eight evenly spaced ones for a video or an animation.

    Raises:
        InputError: The data is damaged, too large, or in no known format.

    Examples:
        >>> (frame,) = decode_picture(b"P6 2 1 255 " + bytes([255, 0, 0, 0, 0, 255]), "two-pixels.ppm")
        >>> frame.tolist()
        [[[255, 0, 0], [0, 0, 255]]]
    """
    from PIL import Image, UnidentifiedImageError

    if data[4:12] in (b"ftypheic", b"ftypheix"):
        raise InputError(f"{name} is a HEIC picture, which cannot be read. Convert it to JPEG.")
    # The limit on pixels is ours, and a flaw in the metadata does not spoil a picture.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    try:
        return (_video_frames if _VIDEO.match(data) else _picture_frames)(data, name, max_side)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture or a video in a known format. Save it as JPEG or PNG.") from None
    except Exception as error:  # Decoders raise errors of every type on damaged data.
        raise InputError(f"{name} is damaged ({error}). Copy or save it again.") from error


def _picture_frames(data: bytes, name: str, max_side: int | None) -> list[np.ndarray]:
    from PIL import Image, ImageOps

    Image.init()
    with Image.open(io.BytesIO(data), formats=[kind for kind in _FORMATS if kind in Image.OPEN]) as image:
        if max_side and max(image.size) > max_side and image.width * image.height <= limits.PICTURE_PIXELS:
            scale = max_side / max(image.size)
            image.draft(None, (int(image.width * scale) + 1, int(image.height * scale) + 1))
        count = getattr(image, "n_frames", 1) if image.format in ("GIF", "PNG", "WEBP", "AVIF") else 1
        # An animation is decoded from its start, so only its first frames are within the limit.
        count = min(count, 1 + limits.PICTURE_PIXELS // (image.width * image.height))
        frames = []
        for position in _spaced(count):
            image.seek(position)
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise _too_large(name)
            image.load()
            frame = image.copy() if count > 1 else image
            ImageOps.exif_transpose(frame, in_place=True)
            frames.append(_as_array(frame, max_side))
        return frames


def _video_frames(data: bytes, name: str, max_side: int | None) -> list[np.ndarray]:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    import cv2
    from PIL import Image

    frames = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "video")
        file.write_bytes(data)
        video = cv2.VideoCapture(str(file), cv2.CAP_FFMPEG)
        try:
            if video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT) > limits.PICTURE_PIXELS:
                raise _too_large(name)
            for position in _spaced(max(1, int(video.get(cv2.CAP_PROP_FRAME_COUNT)))):
                if position:
                    video.set(cv2.CAP_PROP_POS_FRAMES, position)
                found, frame = video.read()
                if found:
                    frames.append(_as_array(Image.fromarray(frame[:, :, ::-1]), max_side))
        finally:
            video.release()
    if not frames:
        raise InputError(f"{name} is a damaged video, or its codec is unknown. Save it as MP4 (H.264).")
    return frames


def _spaced(count: int) -> list[int]:
    """The middles of equal stretches, which avoid a video's black first frame."""
    return sorted({(2 * step + 1) * count // (2 * VIDEO_FRAMES) for step in range(VIDEO_FRAMES)})


def _as_array(image: Image, max_side: int | None) -> np.ndarray:
    import PIL.Image

    if image.mode.startswith(("I", "F")):  # Pillow would clip deep grey levels rather than scale them.
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        top = levels.max()
        white = next((depth for depth in (1, 255, 4095, 65535) if top <= depth), top)
        image = PIL.Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = PIL.Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if max_side:
        image.thumbnail((max_side, max_side))
    return np.array(image)


def _too_large(name: str) -> InputError:
    return InputError(f"{name} has more than the limit of {limits.PICTURE_PIXELS:,} pixels. Scale it down.")
