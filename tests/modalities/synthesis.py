"""Three kinds of sound, and files of them."""

import io

import av
import numpy as np

KINDS = ("hum", "hiss", "tick")
CODECS = {
    "wav": ("wav", "pcm_s16le"),
    "flac": ("flac", "flac"),
    "ogg": ("ogg", "libopus"),
    "mp3": ("mp3", "libmp3lame"),
    "m4a": ("ipod", "aac"),
}


def samples(kind, seed=0, rate=16000, seconds=1.0):
    random, time = np.random.default_rng(seed), np.arange(int(rate * seconds)) / rate
    pitch, pace = random.uniform(0.9, 1.1, 2)
    if kind == "hum":
        wave = sum(np.sin(2 * np.pi * 150 * pitch * k * time) / k for k in (1, 2, 3)) / 2
    elif kind == "hiss":
        wave = random.uniform(-1, 1, len(time))
    else:
        wave = np.sin(2 * np.pi * 2500 * pitch * time) * np.exp(-80 * (time % (0.2 * pace)))
    return (random.uniform(0.2, 0.8) * wave + random.normal(0, 0.003, len(time))).astype(np.float32)


def encoded(wave, suffix="wav", rate=16000, layout="mono"):
    """``wave`` is one channel, which is given to all, or has a row for each."""
    channels = np.broadcast_to(wave, (len(av.AudioLayout(layout).channels), wave.shape[-1]))
    frame = av.AudioFrame.from_ndarray(channels.T.reshape(1, -1).copy(), format="flt", layout=layout)
    frame.sample_rate = rate
    container_format, codec = CODECS[suffix]
    with av.open(file := io.BytesIO(), "w", format=container_format) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
