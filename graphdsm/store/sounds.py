"""What a network keeps of its sounds: their links to words, their encoder, and an excerpt of each to play."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from graphdsm.store.base import BaseNetwork
from graphdsm.store.thumbnails import pack_files, unpack_files

AUDIO, SOUNDS = "audio", "sounds"
"""The layer between words, and the one between words and their sounds."""
SOUND_LINKS = "sound_links"
AUDIO_ENCODER = "audio_encoder"
EXCERPTS = "excerpts"
MEDIA_TYPE = "audio/mpeg"


def read_excerpts(net: BaseNetwork, names: Sequence[str] | None = None) -> dict[str, bytes]:
    """Short MP3s of those of the named sounds that the network has one for."""
    return unpack_files(net.store.attachment(EXCERPTS), names) if EXCERPTS in net.manifest.attachments else {}


def keep_excerpts(net: BaseNetwork, excerpts: Mapping[str, bytes]) -> None:
    net.attach(EXCERPTS, pack_files(excerpts))
