"""From recordings to vectors, and from those to the vectors of the words that tag the recordings."""

from graphdsm.features.sounds.encoder import SoundEncoder, SoundFeatures

__all__ = ["SoundEncoder", "SoundFeatures"]
