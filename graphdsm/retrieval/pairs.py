"""Documents, matched with their pictures' features."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.core.rows import is_frame
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.pictures import PictureEncoder, PictureFeatures
from graphdsm.features.text.documents import Texts
from graphdsm.loaders import Document, Pictures, language_code, read_documents
from graphdsm.models.base import as_rows
from graphdsm.retrieval.frames import frame_documents, frame_features

Documents = Location | Iterable[Sequence[Any] | Mapping[str, Any]]
"""A file, a frame, or rows of image, lang, text and, optionally, name and label."""
Images = Location | tuple[Sequence[str] | None, Any]
"""A folder, zip or tar of pictures and videos, or the user's own features: names and rows, or a frame of both."""


def as_documents(given: Documents) -> list[Document]:
    """The documents, each with a name that no other of its language has."""
    if isinstance(given, str | os.PathLike):
        documents = read_documents(given)
    elif is_frame(given):
        documents = list(frame_documents(given))
    else:
        try:
            documents = [Document(**row) if isinstance(row, Mapping) else Document(*row) for row in given]
        except TypeError as error:
            raise InputError("A document is a row of image, lang, text and, optionally, name and label.") from error
    return _with_distinct_names(documents)


def _with_distinct_names(documents: list[Document]) -> list[Document]:
    taken = {(document.name, language_code(document.lang)) for document in documents}
    numbers: Counter[tuple[str, str]] = Counter()
    named: dict[tuple[str, str], Document] = {}
    for document in documents:
        name, lang = document.name, language_code(document.lang)
        if not name or (name, lang) in named:
            stem = name or document.image
            while not name or (name, lang) in taken:
                numbers[stem, lang] += 1
                name = f"{stem}#{lang}{numbers[stem, lang]}"
            taken.add((name, lang))
        named[name, lang] = document._replace(name=name, lang=lang)
    return list(named.values())


def as_images(given: Images) -> Images:
    """The same, except that a frame of features becomes a pair of names and rows."""
    return frame_features(given) if is_frame(given) else given


def own_features(names: Sequence[str] | None, rows: Any) -> PictureFeatures:
    """The user's named rows, checked."""
    vectors = as_rows(frame_features(rows).matrix if is_frame(rows) else rows)
    if names is None or len(set(names)) != len(vectors) or len(names) != len(vectors):
        raise InputError("Each row of picture features needs a name of its own. Put the picture's name first in it.")
    return PictureFeatures(list(map(str, names)), vectors, {}, [])


@dataclass(frozen=True)
class Pairs:
    """Documents whose picture could be read. Document ``i`` goes with row ``owners[i]`` of ``pictures``."""

    documents: list[Document]
    texts: Texts
    owners: np.ndarray
    pictures: PictureFeatures
    skipped: dict[str, str]
    """Why each of the other documents was left out."""

    @classmethod
    def read(
        cls,
        given: Documents,
        images: Images,
        encoder: PictureEncoder,
        fit: bool = True,
        workers: Workers = LOCAL,
        spelling: Spelling | None = None,
    ) -> Pairs:
        """Match documents with pictures, and encode those pictures, fitting the encoder first if asked."""
        documents, images = as_documents(given), as_images(images)
        wanted = {document.image for document in documents}
        if isinstance(images, tuple):
            features = own_features(*images)
            members = {name: name for name in wanted.intersection(features.names)}
            _require_match(documents, members)
        else:
            with Pictures(images) as pictures:
                members = {name: found for name in wanted if (found := pictures.find(name))}
                _require_match(documents, members)
                encode = encoder.fit_transform if fit else encoder.transform
                features = encode(pictures, sorted(set(members.values())), workers)
        texts = Texts.of([document.text for document in documents], [document.lang for document in documents], spelling)
        rows = {name: row for row, name in enumerate(features.names)}
        kept, skipped = [], {}
        for place, document in enumerate(documents):
            if (member := members.get(document.image)) is None:
                skipped[str(document.name)] = f"its picture {document.image!r} is not among those given"
            elif member in features.skipped:
                skipped[str(document.name)] = features.skipped[member]
            elif not texts.tokens[place]:
                skipped[str(document.name)] = "it has no words"
            else:
                kept.append(place)
        owners = np.array([rows.get(members.get(document.image, ""), -1) for document in documents])
        return cls(documents, texts, owners, features, skipped)[kept]

    def __getitem__(self, rows: Iterable[int]) -> Pairs:
        """Some of the documents, with only their pictures."""
        rows, whole = list(rows), self.pictures
        used, owners = np.unique(self.owners[rows], return_inverse=True)
        thumbnails = [whole.thumbnails[row] for row in used] if whole.thumbnails else []
        names, regions = [whole.names[row] for row in used], None if whole.regions is None else whole.regions[used]
        pictures = PictureFeatures(names, whole.vectors[used], whole.skipped, thumbnails, regions)
        return Pairs([self.documents[row] for row in rows], self.texts[rows], owners, pictures, self.skipped)

    @property
    def labels(self) -> list[str | None] | None:
        """Each document's class; None unless all have one."""
        labels = [document.label for document in self.documents]
        return None if None in labels else labels


def _require_match(documents: list[Document], members: dict[str, str]) -> None:
    if not members:
        example = f" The first names {documents[0].image!r}." if documents else ""
        raise InputError(f"No document's picture is among the pictures given.{example} Check the `image` column.")
