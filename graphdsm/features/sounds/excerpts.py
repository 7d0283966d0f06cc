"""The little of a recording that a network keeps, so that it can be played."""

from __future__ import annotations

import io
from typing import Any

import numpy as np

SECONDS = 10
BITS_A_SECOND = 32_000
_RATE = 22_050


def loudest_stretch(samples: np.ndarray, rate: int, seconds: int) -> np.ndarray:
    """All the samples, or else the stretch with most energy that starts on a whole second."""
    if len(samples) <= seconds * rate:
        return samples
    energies = np.add.reduceat(samples**2, np.arange(0, len(samples), rate))
    start = int(np.convolve(energies, np.ones(seconds), "valid").argmax()) * rate
    return samples[start : start + seconds * rate]


def excerpt(samples: np.ndarray, rate: int) -> bytes:
    """The loudest ten seconds as a mono MP3 of at most 41 kB. Nothing of the file's own tags is in it."""
    import av

    stretch = np.clip(loudest_stretch(samples, rate, SECONDS), -1, 1)
    frame = av.AudioFrame.from_ndarray(stretch[None], format="fltp", layout="mono")
    frame.sample_rate = rate
    with av.open(file := io.BytesIO(), "w", format="mp3") as container:
        options = {"b": str(BITS_A_SECOND), "compression_level": "9"}
        stream: Any = container.add_stream("libmp3lame", _RATE, options, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
