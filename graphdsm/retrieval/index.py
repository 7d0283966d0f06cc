"""Queries against an aligned network."""

from __future__ import annotations

import os
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.errors import InputError
from graphdsm.loaders import PictureFiles, Pictures, language_code, read_array
from graphdsm.store.base import BaseNetwork, reads

if TYPE_CHECKING:
    from graphdsm.features.pictures import PictureFeatures
    from graphdsm.retrieval.model import Aligner
    from graphdsm.retrieval.pairs import Documents, Images

MODEL = "alignment"
ENCODER = "alignment_encoder"
PICTURES, DOCUMENTS, ILLUSTRATIONS = "pictures", "documents", "illustrations"
PADDING = 2
"""The last columns of a layer's vectors only bring their length to 1."""


class Hit(NamedTuple):
    """A picture or, with its language, its text and its own picture, a document."""

    name: str
    score: float
    lang: str | None = None
    text: str | None = None
    image: str | None = None


class Candidates(NamedTuple):
    """What can be found: a vector and an unscored hit for each item."""

    vectors: np.ndarray
    hits: list[Hit]

    def nearest(self, queries: np.ndarray, n: int) -> list[list[Hit]]:
        """Each query's n best items, ties in the gallery's order; nothing for a query of zeros."""
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        n, found = min(n, len(self.hits)), []
        for block in np.array_split(queries, len(queries) // 128 + 1):
            for query, scores in zip(block, block @ self.vectors.T):
                close = np.flatnonzero(scores >= np.partition(scores, -n)[-n]) if query.any() else np.empty(0, int)
                best = close[np.argsort(-scores[close], stable=True)[:n]]
                found.append([self.hits[place]._replace(score=float(scores[place])) for place in best])
        return found


class Index:
    """An aligned network's model and vectors, each read when first needed. Keep one for many queries."""

    def __init__(self, net: BaseNetwork) -> None:
        if MODEL not in net.manifest.attachments:
            raise InputError("This network has no shared space of texts and pictures. Run `graphdsm align` on it.")
        self.net = net

    @cached_property
    def aligner(self) -> Aligner:
        from graphdsm.retrieval.model import Aligner

        return Aligner.from_bundle(self.net.store.attachment(MODEL))

    def encode_texts(self, texts: Sequence[str], lang: str | None = None) -> np.ndarray:
        """The texts' vectors. Some with no known word get zeros and a warning; if all have none, that is an error."""
        from graphdsm.features.text.documents import Texts

        lang = self.aligner.language(lang or self.net.manifest.lang)
        if not len(texts):
            raise InputError("There is no query. Give a text or a picture.")
        parsed = Texts.of(texts, [lang] * len(texts))
        unknown = np.flatnonzero(~self.aligner.knows(parsed))
        other = self.aligner.likelier_language(parsed)
        if len(unknown) == len(texts):
            cure = f"Try --lang {other}." if other else "Use words that the documents use."
            raise InputError(f"No word of {texts[0][:80]!r} occurs in the aligned documents in {lang!r}. {cure}")
        if other:
            warnings.warn(f"Most of these words are unknown in {lang!r}. Try --lang {other}.", stacklevel=2)
        if len(unknown):
            warnings.warn(
                f"{len(unknown):,} of the queries have no known word and get no results. "
                f"The first is number {unknown[0] + 1}, {texts[unknown[0]][:80]!r}.",
                stacklevel=2,
            )
        return self.aligner.transform_texts(parsed)

    def encode_pictures(self, paths: Sequence[Any]) -> np.ndarray:
        """The vectors of picture or video files; rows of features, or files of them, if ``align`` was given such."""
        if not len(paths):
            raise InputError("There is no query. Give a text or a picture.")
        if self.encoder is None:
            rows = [read_array(row).matrix if isinstance(row, str | os.PathLike) else row for row in paths]
            return self.aligner.transform_pictures(np.vstack(rows))
        names = [os.fspath(path) for path in paths]
        found = self.encoder.transform(PictureFiles(), list(dict.fromkeys(names)))
        if found.skipped:
            raise InputError(next(iter(found.skipped.values())))
        if found.featureless:
            raise InputError(f"The encoder finds nothing to describe in {found.featureless[0]}. Try another picture.")
        vectors = dict(zip(found.names, self.aligner.transform_pictures(found.vectors)))
        return np.array([vectors[name] for name in names])

    def captions(self, picture: str, lang: str) -> list[str]:
        """The texts that were aligned with a picture in one language."""
        return self._captions.get((picture, self.aligner.language(lang)), [])

    def pictures(self, among: Images | None = None) -> Candidates:
        """The network's pictures, or new ones."""
        if among is None:
            return self._pictures
        found = self._features(among)
        if found.skipped:
            first = next(iter(found.skipped.values()))
            warnings.warn(f"Left out {len(found.skipped):,} pictures that cannot be read. {first}", stacklevel=2)
        return Candidates(self.aligner.transform_pictures(found.vectors), [Hit(name, 0) for name in found.names])

    def documents(self, lang: str, among: Documents | None = None) -> Candidates:
        """The network's documents in one language, or new ones."""
        lang, nodes = self.aligner.language(lang), self.net.nodes
        if among is None:
            ids, vectors = self._stored(DOCUMENTS, nodes.ids("document", lang))
            texts, images = nodes.columns["text"], nodes.columns["image"]
            return Candidates(vectors, [Hit(nodes.names[id], 0, lang, texts[id], images[id]) for id in ids])
        from graphdsm.features.text.documents import Texts
        from graphdsm.retrieval.pairs import as_documents

        given = as_documents(among)
        hits = [Hit(str(row.name), 0, lang, row.text, row.image) for row in given if row.lang == language_code(lang)]
        if not hits:
            raise InputError(f"None of the documents given is in {lang!r}. Choose their language with --to.")
        return Candidates(
            self.aligner.transform_texts(Texts.of([str(hit.text) for hit in hits], [lang] * len(hits))), hits
        )

    @cached_property
    def _pictures(self) -> Candidates:
        ids, vectors = self._stored(PICTURES, self.net.nodes.ids("image"))
        return Candidates(vectors, [Hit(self.net.nodes.names[id], 0) for id in ids])

    def _stored(self, layer: str, wanted: np.ndarray) -> tuple[list[int], np.ndarray]:
        ids, tables = self.net.store.tables(self.net.manifest.layer(layer).name, wanted)
        rows = np.isin(ids, wanted)
        return ids[rows].tolist(), tables["vectors"][rows, :-PADDING]

    @cached_property
    def _captions(self) -> dict[tuple[str, str], list[str]]:
        captions = defaultdict(list)
        for lang in self.aligner.words_:
            for hit in self.documents(lang).hits:
                captions[str(hit.image), lang].append(str(hit.text))
        return captions

    @cached_property
    def encoder(self) -> Any:
        """The fitted picture encoder; None if ``align`` was given rows of features."""
        from graphdsm.features.pictures import restore_encoder

        bundle = self.net.store.attachment(ENCODER)
        return restore_encoder(bundle) if bundle else None

    def _features(self, among: Images) -> PictureFeatures:
        from graphdsm.retrieval.pairs import own_features

        if self.encoder is not None and not isinstance(among, tuple):
            with Pictures(among) as pictures:
                return self.encoder.transform(pictures, pictures.names)
        if isinstance(among, tuple):
            return own_features(*among)
        if Path(among).is_dir():
            raise InputError("This network was aligned on your own picture features. Give a file of such features.")
        return own_features(*read_array(among))


@reads
def search_many(
    net: BaseNetwork,
    texts: Sequence[str] | None,
    images: Sequence[Any] | None,
    lang: str | None,
    to: str | None,
    among: Images | None,
    documents: Documents | None,
    n: int,
) -> list[list[Hit]]:
    """``search`` for many texts, or many pictures, at once."""
    if (texts is None) == (images is None):
        raise InputError("Search with either a text or a picture.")
    if isinstance(texts, str) or isinstance(images, str | os.PathLike):
        raise InputError("search_many takes a list of queries. For one query, use search.")
    if among is not None and (to is not None or documents is not None):
        raise InputError("--among searches pictures, but --to and --documents search documents. Choose one side.")
    index = Index(net)
    queries = index.encode_pictures(images) if images is not None else index.encode_texts(list(texts or ()), lang)
    if among is not None or (texts is not None and to is None and documents is None):
        return index.pictures(among).nearest(queries, n)
    return index.documents(to or lang or net.manifest.lang, documents).nearest(queries, n)


def search(
    net: BaseNetwork,
    text: str | None,
    image: Location | np.ndarray | None,
    lang: str | None,
    to: str | None,
    among: Images | None,
    documents: Documents | None,
    n: int,
) -> list[Hit]:
    """The n best pictures for a text, or the n best documents for a picture or a video."""
    if text is not None and not isinstance(text, str):
        raise InputError("search takes one text. For a list of them, use graphdsm.retrieval.search_many.")
    texts, images = None if text is None else [text], None if image is None else [image]
    found = search_many(net, texts, images, lang, to, among, documents, n)
    if len(found) > 1:
        raise InputError(f"The query has {len(found):,} rows of features. Give one.")
    return found[0]
