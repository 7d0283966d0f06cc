"""A recording's timbre and rhythm as 188 numbers, whatever its loudness and length.

- 60 for timbre: the mean and spread of 20 MFCCs over the frames that are not silent, and the spread of their slopes.
- 128 for rhythm: how strongly each of 8 bands of pitch fluctuates in each of 8 octaves from 0.11 to 29 Hz, once for
  its level in decibels, which follows the quiet parts, and once for its loudness, which follows the peaks.
"""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

RATE = 22_050
WINDOW, HOP = 512, 384
MELS, MFCCS, BANDS, OCTAVES = 40, 20, 8, 8
AUDIBLE, SOUNDING = 1e-6, 1e-4
"""Of the loudest frame's energy. Frames below the first are cut from the ends, and below the second have no timbre."""
EDGE = 2
"""So many more frames are cut from each end, where a recording breaks off or a codec fades."""
FAINT_MEL, FAINT_BAND, FAINT_LOUDNESS, STEADY = 1e-6, 1e-4, 0.05, 5e-4
"""Floors for energies and for their fluctuation. What lies below tells more of the codec than of the sound."""
_BLOCK_FRAMES = 64
"""Spectra are taken in blocks that stay in the processor's cache."""
_TAPER = np.hanning(WINDOW).astype(np.float32)


def describe_sounds(sounds: list[np.ndarray]) -> list[np.ndarray]:
    """A vector for each array of samples at ``RATE``."""
    return [_describe(samples) for samples in sounds]


def _describe(samples: np.ndarray) -> np.ndarray:
    mels = _mel_energies(samples)
    mels += 1e-30
    mels /= mels.sum(axis=1).max()
    first, last = np.flatnonzero(mels.sum(axis=1) > AUDIBLE)[[0, -1]]
    edge = EDGE if last - first > 6 * EDGE else 0
    mels = mels[first + edge : last + 1 - edge]
    bands = mels.reshape(len(mels), BANDS, -1).sum(axis=2)
    loudness = bands**0.3
    rhythm = _modulations(np.hstack([np.log(bands + FAINT_BAND), loudness / (loudness.mean(axis=0) + FAINT_LOUDNESS)]))
    return np.concatenate([_timbre(mels), rhythm], dtype=np.float32)


def _mel_energies(samples: np.ndarray) -> np.ndarray:
    """A row for each frame. Silence is added at both ends, so that the shortest click fills one."""
    padded = np.zeros(len(samples) + WINDOW, np.float32)
    np.subtract(samples, samples.mean(), out=padded[WINDOW // 2 : -WINDOW // 2])
    frames = sliding_window_view(padded, WINDOW)[::HOP]
    taper, energies = _TAPER / np.ptp(samples), []
    for start in range(0, len(frames), _BLOCK_FRAMES):
        spectra = fft.rfft(frames[start : start + _BLOCK_FRAMES] * taper)
        energies.append(np.square(np.abs(spectra)) @ _mel_filters())
    return np.concatenate(energies)


@cache
def _mel_filters() -> np.ndarray:
    """Triangles that are evenly spaced in mels from 30 Hz up, with a column for each."""
    lowest, highest = np.log1p(np.array([30, RATE / 2]) / 700)
    corners = 700 * np.expm1(np.linspace(lowest, highest, MELS + 2))
    hertz = fft.rfftfreq(WINDOW, 1 / RATE)
    return np.column_stack([np.interp(hertz, corners[k : k + 3], [0, 1, 0]) for k in range(MELS)]).astype(np.float32)


def _timbre(mels: np.ndarray) -> np.ndarray:
    mfccs = fft.dct(np.log(mels + FAINT_MEL), norm="ortho")[:, :MFCCS]
    slopes = np.diff(mfccs, axis=0, prepend=mfccs[:1])
    energies = mels.sum(axis=1)
    sounding = energies >= SOUNDING * energies.max()
    spreads = np.concatenate([mfccs[sounding].std(axis=0), slopes[sounding].std(axis=0)])
    return np.concatenate([mfccs[sounding].mean(axis=0), np.log(spreads + 0.05)])


def _modulations(envelopes: np.ndarray) -> np.ndarray:
    """The log of each column's variance within each octave below half the rate of frames."""
    size = max(2 ** (OCTAVES + 1), fft.next_fast_len(len(envelopes)))
    power = np.abs(fft.rfft(envelopes - envelopes.mean(axis=0), size, axis=0)) ** 2 / (len(envelopes) * size)
    octave_starts = np.round(size / 2 * 2.0 ** np.arange(-OCTAVES, 0)).astype(int)
    return np.log(np.add.reduceat(power, octave_starts, axis=0) + STEADY).ravel()
