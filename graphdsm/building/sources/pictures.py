"""Pictures, with the user's tags or with a model's, which give the layer ``visual``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from graphdsm._runtime.garbage import no_collection
from graphdsm.building.history import History
from graphdsm.building.request import Request
from graphdsm.building.sources.automatic_tags import MOST_TAGS, automatic_tags, check_taggable, words_to_try
from graphdsm.building.sources.base import Layer, trust_by_evidence, word_ids
from graphdsm.building.sources.tagged import TaggedSource, compact, file_counts, typicality
from graphdsm.loaders import Pictures
from graphdsm.spaces import Cosine
from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS, VISUAL_ENCODER, links_bundle
from graphdsm.store.recording import model_name
from graphdsm.store.thumbnails import add_thumbnails

if TYPE_CHECKING:
    from graphdsm.features.pictures import PictureEncoder, PictureFeatures


class PictureSource(TaggedSource):
    options = ("images", "tags")
    own_layers = ("visual",)
    collection = Pictures
    encoder: PictureEncoder

    @classmethod
    def check(cls, request: Request) -> None:
        if request.images is None:
            super().check(request)

    @classmethod
    def to_read(cls, given: Request, history: History, renaming: bool) -> list[Request]:
        requests = super().to_read(given, history, renaming)
        if any(request.tags is None for request in requests):
            check_taggable(given, history)
        return requests

    @no_collection()
    def read(self, requests: Sequence[Request]) -> None:
        from graphdsm.features.pictures import picture_encoder, restore_encoder

        build = self.build
        self.fitted = VISUAL_ENCODER in build.earlier.manifest.attachments and "visual" in build.earlier.layers
        if self.fitted and "image_encoder" not in requests[-1].settings:
            self.encoder = restore_encoder(build.earlier.store.attachment(VISUAL_ENCODER))
        else:
            self.fitted, self.encoder = False, picture_encoder(build.settings.image_encoder, build.settings.paper)
        super().read(requests)

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        words, names = self.in_network(net)
        tried = words_to_try(net) if self.untagged else []
        encode = self.encoder.transform if self.fitted else self.encoder.fit_transform
        found = encode(self.files, names, self.build.workers)
        if self.untagged:
            words = sorted({*words, *self._tag(found, tried)})
        links = self.links(words, found.names)
        looks = self.encoder.looks(found.vectors)
        bundle = links_bundle(words, net.manifest.lang, found.names, typicality(links, found.vectors))
        net.attach(LINKS, {**bundle, "looks": compact(looks)})
        net.attach(VISUAL_ENCODER, self.encoder.to_bundle())
        add_thumbnails(net, dict(zip(found.names, found.thumbnails)))
        self._describe(found, words=len(words), tried=len(tried))
        ids = word_ids(net, words)
        space = Cosine(ids, links @ looks)
        yield Layer("visual", "visual", space, trust_by_evidence(0.85, file_counts(ids, links, space.ids), 3))

    def _tag(self, found: PictureFeatures, tried: list[str]) -> set[str]:
        """Tag the pictures that came with no tags and could be read, and give the words that were used."""
        rows = [row for row, name in enumerate(found.names) if name in self.untagged]
        tags = automatic_tags(found.vectors[rows], tried, self.build.settings.image_encoder)
        for row, own in zip(rows, tags):
            self.tagged.setdefault(found.names[row], set()).update(own)
        used = set().union(*tags)
        self.words = sorted({*self.words, *used})
        return used

    def _describe(self, found: PictureFeatures, words: int, tried: int) -> None:
        settings = self.build.settings
        model = model_name(settings.image_encoder)
        report = self.report(model, len(found.names), found.skipped)
        self.reports["pictures"] = report | {"featureless": len(found.featureless)}
        sift = "a bag of SIFT visual words" if settings.paper else "Fisher vectors of dense SIFT and colour"
        self.methods["pictures"] = (
            f"The layer visual scores {words:,} words by the cosine of the pictures that they tag: "
            f"{len(found.names):,} pictures, described by {sift if model.lower() == 'sift' else model}."
        )
        if untagged := len(self.untagged.intersection(found.names)):
            self.reports["automatic tags"] = {"model": model, "pictures": untagged, "words tried": tried}
            self.methods["pictures"] += (
                f" Of these, {untagged:,} had no tags, and {model} gave each the at most {MOST_TAGS} that fit it "
                f"best among {tried:,} common words."
            )
