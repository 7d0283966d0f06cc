"""Candidate captions for pictures: new ones from a captioner, or those of the nearest pictures in a network."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.captioning.consensus import centralities
from graphdsm.captioning.gallery import Gallery
from graphdsm.captioning.verification import Candidate
from graphdsm.errors import InputError, require
from graphdsm.features.pictures import PictureEncoder, PictureFeatures
from graphdsm.features.text.documents import Texts
from graphdsm.loaders import PictureFiles, Pictures, is_archive
from graphdsm.retrieval.index import MODEL, Index
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.lookup import match_language


class Proposals(NamedTuple):
    """For each readable picture: its candidates, best first, and the words of its neighbourhood."""

    lang: str
    pictures: PictureFeatures
    candidates: list[list[Candidate]]
    neighbourhoods: list[dict[str, float]]
    function_words: set[str]


def new_captions(model: Location, paths: Sequence[Location], lang: str | None, beam: int) -> Proposals:
    """The beams of the captioner in a folder."""
    require("torch", "neural")
    require("safetensors", "neural")
    from graphdsm.captioning.model import Captioner

    captioner = Captioner.open(model)
    lang = _language(lang, list(captioner.vocabularies), "en")
    features = _encode(captioner.encoder, paths)
    write, gallery = captioner.vocabularies[lang].write, captioner.galleries[lang]
    beams = captioner.candidates(features, lang, beam)
    candidates = [[Candidate(write(words), words, score) for words, score in found] for found in beams]
    neighbourhoods = [gallery.neighbourhood(vector) for vector in features.vectors]
    return Proposals(lang, features, candidates, neighbourhoods, gallery.function_words)


@reads
def nearest_captions(net: BaseNetwork, paths: Sequence[Location], lang: str | None, beam: int) -> Proposals:
    """The most central captions of each picture's nearest pictures in an aligned network."""
    index = Index(net)
    if not index.aligner.words_:
        raise InputError("This network has pictures but no captions to choose from. Use --documents in align.")
    lang = _language(lang, aligned_languages(net), net.manifest.lang)
    if index.encoder is None:
        raise InputError(
            "This network was aligned on rows of features and cannot read pictures. Use --images in align."
        )
    features = _encode(index.encoder, paths)
    known, documents = index.pictures(), index.documents(lang).hits
    rows = {hit.name: row for row, hit in enumerate(known.hits)}
    owners = np.array([rows[str(hit.image)] for hit in documents])
    texts = Texts.of([str(hit.text) for hit in documents], [lang] * len(documents))
    gallery = Gallery.of(known.vectors, owners, texts.tokens)
    candidates, neighbourhoods = [], []
    for vector in index.aligner.transform_pictures(features.vectors):
        near = texts[np.concatenate([np.flatnonzero(owners == row) for row in gallery.nearest(vector)])]
        scores = np.log(centralities(near.tokens)).tolist()
        candidates.append(sorted(map(Candidate, near.raw, near.tokens, scores), key=lambda one: -one.score)[:beam])
        neighbourhoods.append(gallery.neighbourhood(vector))
    return Proposals(lang, features, candidates, neighbourhoods, gallery.function_words)


def aligned_languages(net: BaseNetwork) -> list[str]:
    """The languages in which a network has documents aligned with pictures."""
    return list(Index(net).aligner.words_) if MODEL in net.manifest.attachments else []


class _PicturesByPath(dict[str, Callable[[], bytes]]):
    """Pictures from several places: how to read each one, by its path."""

    def read(self, name: str) -> bytes:
        return self[name]()


def _encode(encoder: PictureEncoder, paths: Sequence[Location]) -> PictureFeatures:
    """The features of files, and of all that folders and archives hold. Damaged pictures are skipped."""
    sources = _PicturesByPath()
    with ExitStack() as stack:
        for given in (os.fspath(path) for path in paths):
            if not (path := Path(given).expanduser()).exists():
                raise InputError(f"There is no picture {given}. Check the path.")
            if is_archive(path):
                pictures = stack.enter_context(Pictures(path))
                sources.update((str(Path(given, name)), partial(pictures.read, name)) for name in pictures.names)
            else:
                sources[given] = partial(PictureFiles().read, given)
        return encoder.transform(sources, list(sources))


def _language(asked: str | None, known: Sequence[str], default: str) -> str:
    if not asked:
        return default if default in known else known[0]
    if not (lang := match_language(asked, known)):
        raise InputError(f"There are no captions in {asked!r} to go by. Choose --lang among: {', '.join(known)}.")
    return lang
