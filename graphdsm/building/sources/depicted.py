"""Pictures with no tags, which a picture-and-text model tags with the network's own words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from graphdsm.building.history import History
from graphdsm.building.request import Request
from graphdsm.building.sources.base import Layer
from graphdsm.building.sources.pictures import PictureSource
from graphdsm.building.sources.text import PROPER_NAMES
from graphdsm.core.nodes import CONTENT
from graphdsm.errors import InputError
from graphdsm.features.text.function_words import word_classes
from graphdsm.store.base import BaseNetwork
from graphdsm.store.recording import model_name

MOST_WORDS = 5000
"""The text tower reads a word in about a quarter of the time that a picture takes."""
MOST_TAGS = 10
STANDING_OUT = 2.5
"""By how many standard deviations over all words a tag must fit its picture."""
_PRIOR_PICTURES = 10
_BLOCK = 2048


class DepictedSource(PictureSource):
    """The source of all pictures. Those that come with tags are left to ``PictureSource``."""

    @classmethod
    def check(cls, request: Request) -> None:
        if request.images is None:
            super().check(request)

    @classmethod
    def to_read(cls, given: Request, history: History, renaming: bool) -> list[Request]:
        requests = super().to_read(given, history, renaming)
        if any(request.tags is None for request in requests):
            from graphdsm.features.text.tower import RECOMMENDED, has_text_tower

            if not has_text_tower(history.settings(given).image_encoder):
                raise InputError(
                    "Pictures need both --images and --tags, or else a model that can tag them: "
                    f"--image-encoder {RECOMMENDED}."
                )
            if not history.net.nodes.languages and not given.given(["text", "vectors", "edges", "sounds"]):
                raise InputError(
                    "Pictures with no tags need words to be linked to. Give --text too, or make the pictures "
                    "searchable with `graphdsm align`."
                )
        return requests

    def read(self, requests: Sequence[Request]) -> None:
        self.untagged: set[str] = set()
        super().read(requests)
        self.vocabularies = [words for words in self.vocabularies if words or not self.untagged]

    def _tagged(self, request: Request) -> list[tuple[str, list[str]]]:
        if request.tags is not None:
            return super()._tagged(request)
        assert request.images is not None
        place = self._open(request.images)
        self.untagged.update(str(self.files.find(place, name)) for name in self.files.opened[place].names)
        return []

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        if not self.untagged:
            yield from super().layers(net)
            return
        words = self._tag(net)
        yield from super().layers(net)
        model = model_name(self.build.settings.image_encoder)
        self.reports["automatic tags"] = {"model": model, "pictures": len(self.untagged), "words tried": len(words)}
        self.methods["pictures"] += (
            f" Of these, {len(self.untagged):,} had no tags, and {model} gave each the at most {MOST_TAGS} that fit it "
            f"best among {len(words):,} common words."
        )

    def _tag(self, net: BaseNetwork) -> list[str]:
        """Tag the pictures that have no tags, and give the words that were tried."""
        from graphdsm.features.text.tower import TextTower

        if not (words := _common_words(net)):
            raise InputError("The network has no content word to tag pictures with. Check the text and the lexicon.")
        encode = self.encoder.transform if self.fitted else self.encoder.fit_transform
        found = encode(self.files, sorted(self.untagged), self.build.workers)
        vectors = TextTower.of(self.build.settings.image_encoder).transform(words)
        for name, rows in zip(found.names, fitting_words(found.vectors, vectors)):
            self.tagged.setdefault(name, set()).update(words[row] for row in rows)
        self.untagged = set(found.names)
        self.words = sorted(set(self.words).union(*(self.tagged[name] for name in found.names)))
        # With a tag, a damaged picture is tried again with the others, and gets its line in the report.
        self.tagged |= {name: {self.words[0]} for name in found.skipped}
        return words


def _common_words(net: BaseNetwork) -> list[str]:
    """The corpus's commonest content words, names last. With no corpus, the network's first words."""
    lang, nodes = net.manifest.lang, net.nodes
    ids = nodes.ids("word", lang)
    ids = ids[word_classes([nodes.names[id] for id in ids], lang) == CONTENT]
    if (counted := nodes.frequencies(ids) > 0).any():
        ids = ids[counted]
    names = net.store.attachment(PROPER_NAMES)["words"] if PROPER_NAMES in net.manifest.attachments else []
    order = np.lexsort([-nodes.frequencies(ids), np.isin(ids, nodes.find_words(names, lang))])
    return [nodes.names[id] for id in ids[order[:MOST_WORDS]]]


def fitting_words(pictures: np.ndarray, words: np.ndarray) -> Iterator[np.ndarray]:
    """For each picture, the rows of its best word and of the next ones that stand out.

    A word's fit is its cosine with the picture, less its mean cosine with all the pictures, so that "photo" does not
    tag them all. Of few pictures, only a part of that mean is taken.
    """
    from graphdsm.models.base import unit

    units = unit(pictures)
    units -= units.sum(axis=0) / (len(units) + _PRIOR_PICTURES)
    for block in np.array_split(units, len(units) // _BLOCK + 1):
        for fits in block @ words.T:
            best = np.argsort(-fits, stable=True)[:MOST_TAGS]
            yield best[fits[best] >= min(fits.mean() + STANDING_OUT * fits.std(), fits[best[0]])]
