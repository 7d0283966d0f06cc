"""A new recording as the query."""

from __future__ import annotations

import os
from typing import NamedTuple

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.edges import Edges, Neighbor
from graphdsm.errors import InputError
from graphdsm.features.sounds import SoundEncoder
from graphdsm.loaders import read_sound_file
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.sounds import AUDIO, AUDIO_ENCODER


class _Clip(NamedTuple):
    data: bytes

    def read(self, name: str) -> bytes:
        return self.data


@reads
def sounds_like(net: BaseNetwork, sound: Location | bytes, n: int) -> list[Neighbor]:
    """The words whose vectors in ``audio`` have the largest cosine with the sound's."""
    if AUDIO_ENCODER not in net.manifest.attachments or AUDIO not in net.layers:
        raise InputError("This needs a network that was built with --sounds and --sound-tags, and its layer audio.")
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}.")
    name, data = ("The sound", sound) if isinstance(sound, bytes) else (os.fspath(sound), read_sound_file(sound))
    encoder = SoundEncoder.from_bundle(net.store.attachment(AUDIO_ENCODER))
    (vector,) = encoder.project(encoder.transform(_Clip(data), [name]).vectors)
    ids, tables = net.store.tables(AUDIO)
    cosines = np.asarray(tables["vectors"]) @ (vector / max(np.linalg.norm(vector), 1e-12))
    best = np.argsort(-cosines, kind="stable")[:n]
    ranked = Edges.of(np.zeros(len(best), int), ids[best], cosines[best].clip(-1, 1), np.arange(1, len(best) + 1))
    return ranked.as_neighbors(net.nodes)
