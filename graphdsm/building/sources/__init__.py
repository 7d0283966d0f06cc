"""The kinds of input to a network. A new kind is a ``Source`` in this list, and an option of ``Request``."""

from graphdsm.building.sources.associations import AssociationSource
from graphdsm.building.sources.base import Build, Layer, Source
from graphdsm.building.sources.encoder import EncoderSource
from graphdsm.building.sources.pictures import PictureSource
from graphdsm.building.sources.properties import PropertySource
from graphdsm.building.sources.slices import SliceSource
from graphdsm.building.sources.sounds import SoundSource
from graphdsm.building.sources.text import TextSource
from graphdsm.building.sources.vectors import VectorSource

SOURCES: list[type[Source]] = [
    TextSource,
    PictureSource,
    SoundSource,
    VectorSource,
    AssociationSource,
    EncoderSource,
    SliceSource,
    PropertySource,
]
"""In the order in which they name words: a later source's forms meet an earlier one's lemmas."""

__all__ = ["SOURCES", "Build", "Layer", "Source"]
