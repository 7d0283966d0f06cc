"""The bytes of a recording as samples."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import limits
from .errors import InputError

# Only these containers are opened. Others, such as playlists, lead to further files and addresses.
_OPTIONS = {"format_whitelist": "wav,w64,aiff,flac,ogg,mp3,mov,aac", "protocol_whitelist": "none"}
# Searching a WAV file's samples for a hidden codec would take five times as long as decoding them.
_OPTIONS["max_probe_packets"] = "1"
_BLOCK_SAMPLES = 1 << 15
"""Larger blocks get fresh memory from the system each time, which doubles the work."""
_FEW_BAD_PACKETS = 5
_SILENCE = 1e-4
"""Three steps of a 16-bit file, which dither alone can give."""


def decode_sound(data: bytes, name: str, rate: int) -> np.ndarray:
    """Decode the first ten minutes of a WAV, AIFF, FLAC, Ogg, MP3 or M4A file.

    Args:
        data: The file's bytes.
        name: What to call the file in an error.
        rate: The samples a second that are wanted.

    Returns:
        The mean of its channels, as float32 with 1 for full scale.

    Raises:
        InputError: The data is damaged or in no known format, or the recording is silent.

    Examples:
        >>> import io, wave
        >>> with wave.open(file := io.BytesIO(), "wb") as beep:
        ...     beep.setparams((1, 1, 8000, 0, "NONE", ""))
        ...     beep.writeframes(bytes([64, 64, 192, 192] * 2000))
        >>> decode_sound(file.getvalue(), "beep.wav", 16000).shape
        (16000,)
    """
    import av

    blocks, wanted = [np.empty(0, np.float32)], limits.SOUND_SECONDS * rate
    try:
        with av.open(io.BytesIO(data), "r", container_options=_OPTIONS) as container:
            if not container.streams.audio:
                raise InputError(f"{name} has no sound track. Leave it out.")
            for block in _mono_blocks(container, rate):
                blocks.append(block[:wanted])
                if (wanted := wanted - len(block)) <= 0:
                    break
    except InputError:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        raise InputError(f"{name} is damaged, or not in a known format. Save it as WAV, FLAC or MP3.") from error
    samples = np.concatenate(blocks)
    if not np.isfinite(samples).all():
        raise InputError(f"{name} is damaged: some samples are not numbers. Save it again.")
    if not len(samples):
        raise InputError(f"{name} is empty or damaged. Leave it out.")
    if np.ptp(samples) < _SILENCE:
        raise InputError(f"{name} is silent. Leave it out.")
    return samples


def _mono_blocks(container: Any, rate: int) -> Iterator[np.ndarray]:
    """Codecs give short frames. Converting many at once is several times quicker."""
    import av

    waiting, resampler = av.AudioFifo(), av.AudioResampler("fltp", rate=rate)

    def converted(frame: Any) -> Iterator[np.ndarray]:
        for block in resampler.resample(frame):
            yield block.to_ndarray().mean(axis=0)

    for frame in _frames(container):
        frame.pts = None
        waiting.write(frame)
        if waiting.samples >= _BLOCK_SAMPLES:
            yield from converted(waiting.read())
    if waiting.samples:
        yield from converted(waiting.read())
    yield from converted(None)


def _frames(container: Any) -> Iterator[Any]:
    """Players pass over a bad packet, such as the tag between two MP3 files that were joined. Many are damage."""
    import av

    bad = 0
    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if (bad := bad + 1) > _FEW_BAD_PACKETS:
                raise
