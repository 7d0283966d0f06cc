"""Which word does a clip sound like, and how quickly are clips described beside librosa?

    python benchmarks/sounds.py DATA [--encoder MODEL]

DATA holds esc10/{sounds.zip,tags.tsv}. Each fold's clips are queries to a network of the other four folds.
"""

from __future__ import annotations

import argparse
import csv
import io
import time
from collections.abc import Callable
from pathlib import Path

import librosa
import numpy as np
from scipy.io import wavfile
from scipy.signal import resample_poly
from threadpoolctl import threadpool_limits

import graphdsm
from graphdsm.cli.common import show
from graphdsm.features.sounds.descriptors import MFCCS, RATE, describe_sounds
from graphdsm.features.sounds.excerpts import excerpt
from graphdsm.loaders import Sounds, decode_sound


def accuracy(archive: Path, clips: list[dict[str, str]], files: dict[str, bytes], encoder: str) -> None:
    rows = []
    for fold in sorted({clip["fold"] for clip in clips}):
        tags = {clip["file"]: clip["tags"] for clip in clips if clip["fold"] != fold}
        net = graphdsm.build(sounds=archive, sound_tags=tags, sound_encoder=encoder, forms=True)
        queries = [clip for clip in clips if clip["fold"] == fold]
        right = [net.sounds_like(files[x["file"]], 1)[0].word in x["tags"].split() for x in queries]
        rows.append({"fold": fold, "right": np.mean(right)})
    show([*rows, {"fold": "mean", "right": np.mean([row["right"] for row in rows])}])


def librosa_timbre(samples: np.ndarray) -> np.ndarray:
    """Only the mean and spread of the MFCCs, with librosa's default frames."""
    mfccs = librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=MFCCS)
    return np.concatenate([mfccs.mean(axis=1), mfccs.std(axis=1)])


def as_cd_audio(samples: np.ndarray) -> bytes:
    doubled = np.clip(resample_poly(samples, 2, 1), -1, 1)
    wavfile.write(file := io.BytesIO(), 2 * RATE, (np.column_stack([doubled, doubled]) * 32767).astype(np.int16))
    return file.getvalue()


def milliseconds(work: Callable, items: list) -> float:
    """CPU time for one item, the best of three rounds."""
    rounds = []
    for _ in range(3):
        start = time.process_time()
        for item in items:
            work(item)
        rounds.append(time.process_time() - start)
    return 1000 * min(rounds) / len(items)


def speed(files: list[bytes]) -> None:
    def decode(data: bytes) -> np.ndarray:
        return decode_sound(data, "clip", RATE)

    def load(data: bytes) -> np.ndarray:
        return librosa.load(io.BytesIO(data), sr=RATE)[0]

    decoded = list(map(decode, files))
    from_file = lambda x: describe_sounds([decode(x)]), lambda x: librosa_timbre(load(x))
    contests = {
        "samples to features": (decoded, lambda x: describe_sounds([x]), librosa_timbre),
        "22 kHz Ogg to features": (files, *from_file),
        "44 kHz stereo WAV to features": (list(map(as_cd_audio, decoded[::4])), *from_file),
    }
    rows = []
    for name, (items, ours, theirs) in contests.items():
        own, peer = milliseconds(ours, items), milliseconds(theirs, items)
        rows.append({"CPU ms a clip": name, "graphdsm": own, "librosa": peer, "ratio": peer / own})
    show(rows)
    print(f"The excerpt to play adds {milliseconds(lambda x: excerpt(x, RATE), decoded[::4]):.1f} ms a clip.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", default="mfcc")
    options = parser.parse_args()
    archive = options.data / "esc10/sounds.zip"
    with (options.data / "esc10/tags.tsv").open(encoding="utf-8") as table, Sounds(archive) as sounds:
        clips, files = list(csv.DictReader(table, delimiter="\t")), {name: sounds.read(name) for name in sounds.names}
    accuracy(archive, clips, files, options.encoder)
    with threadpool_limits(1):
        speed(list(files.values()))


if __name__ == "__main__":
    main()
