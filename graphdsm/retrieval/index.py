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
from graphdsm.core.rows import is_frame
from graphdsm.errors import InputError
from graphdsm.loaders import PictureFiles, Pictures, language_code, read_array
from graphdsm.retrieval.frames import frame_features
from graphdsm.retrieval.spelling import search_spelling
from graphdsm.store.base import BaseNetwork

if TYPE_CHECKING:
    from graphdsm.features.pictures import PictureFeatures
    from graphdsm.retrieval.model import Aligner
    from graphdsm.retrieval.pairs import Documents, Images

MODEL = "alignment"
ENCODER = "alignment_encoder"
PICTURES, DOCUMENTS, ILLUSTRATIONS = "pictures", "documents", "illustrations"
LOOKALIKES = "lookalikes"
"""The layer from a picture to similar ones, which holds the vectors of pictures that were aligned with no documents."""
PADDING = 2
"""The last columns of a layer's vectors only bring their length to 1."""
_QUERIES_AT_ONCE = 128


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
        """Each query's n best items, ties in the candidates' order; nothing for a query of zeros."""
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        n = min(n, len(self.hits))
        found: list[list[Hit]] = []
        for block in np.array_split(queries, len(queries) // _QUERIES_AT_ONCE + 1):
            for query, scores in zip(block, block @ self.vectors.T):
                if not query.any():
                    found.append([])
                    continue
                nth_best = np.partition(scores, -n)[-n]
                close = np.flatnonzero(scores >= nth_best)
                best = close[np.argsort(-scores[close], stable=True)[:n]]
                found.append([self.hits[place]._replace(score=float(scores[place])) for place in best])
        return found


class Index:
    """An aligned network's model and vectors, each read when first needed. Keep one for many queries.

    Args:
        net: A network from ``align``.

    Raises:
        InputError: The network has not been aligned.

    Examples:
        >>> index = Index(graphdsm.align(*graphdsm.demo.toy_documents()))
        >>> [[hit]] = index.pictures().nearest(index.encode_texts(["horse"]), n=1)
        >>> index.captions(hit.name, "de")
        ['Pferd']
    """

    def __init__(self, net: BaseNetwork) -> None:
        if MODEL not in net.manifest.attachments:
            raise InputError("This network has no shared space of texts and pictures. Run `graphdsm align` on it.")
        self.net, self.build = net, net.manifest.build
        self.spelling = search_spelling(net.manifest.spelling)
        self._documents: dict[str, Candidates] = {}
        self._captions: dict[str, dict[str, list[str]]] = {}
        self._comparable: dict[str, Candidates] = {}

    @cached_property
    def aligner(self) -> Aligner:
        from graphdsm.retrieval.recipe import restore_aligner

        return restore_aligner(self.net.store.attachment(MODEL))

    def encode_texts(self, texts: Sequence[str], lang: str | None = None) -> np.ndarray:
        """The texts' vectors. Those that cannot be answered get zeros and a warning, or an error if all are such."""
        from graphdsm.features.text.documents import Texts
        from graphdsm.retrieval.queries import check_queries

        lang = self.aligner.language(lang or self.net.manifest.lang)
        if not len(texts):
            raise InputError("There is no query. Give a text or a picture.")
        queries = Texts.of(texts, [lang] * len(texts), self.spelling)
        answerable = check_queries(self.aligner, queries, self.spelling)
        return self.aligner.transform_texts(queries) * answerable[:, None]

    def encode_pictures(self, paths: Sequence[Any]) -> np.ndarray:
        """The vectors of picture or video files; rows of features, or files of them, if ``align`` was given such."""
        if not len(paths):
            raise InputError("There is no query. Give a text or a picture.")
        if self.encoder is None:
            rows = [_feature_rows(paths)] if is_frame(paths) else [_feature_rows(query) for query in paths]
            return self.aligner.transform_pictures(np.vstack(rows))
        if not all(isinstance(path, str | os.PathLike) for path in paths) or is_frame(paths):
            raise InputError("This network was aligned on pictures, not on rows of features. Give picture files.")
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
        lang = self.aligner.language(lang)
        if lang in self.aligner.words_ and lang not in self._captions:
            captions = defaultdict(list)
            for hit in self.documents(lang).hits:
                captions[str(hit.image)].append(str(hit.text))
            self._captions[lang] = captions
        return self._captions.get(lang, {}).get(picture, [])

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
        lang = self.aligner.language(lang)
        if among is None:
            if lang not in self._documents:
                self._documents[lang] = self._own_documents(lang)
            return self._documents[lang]
        from graphdsm.features.text.documents import Texts
        from graphdsm.retrieval.pairs import as_documents

        given = as_documents(among)
        hits = [Hit(str(row.name), 0, lang, row.text, row.image) for row in given if row.lang == language_code(lang)]
        if not hits:
            raise InputError(f"None of the documents given is in {lang!r}. Choose their language with --to.")
        texts = Texts.of([str(hit.text) for hit in hits], [lang] * len(hits), self.spelling)
        return Candidates(self.aligner.transform_texts(texts), hits)

    def documents_for_texts(self, lang: str, among: Documents | None) -> Candidates:
        """The same documents, in the form in which texts are compared with each other."""
        if among is None and lang in self._comparable:
            return self._comparable[lang]
        vectors, hits = self.documents(lang, among)
        found = Candidates(self.aligner.between_texts(vectors), hits)
        if among is None:
            self._comparable[lang] = found
        return found

    def _own_documents(self, lang: str) -> Candidates:
        if lang not in self.aligner.words_:
            cure = f"Choose one of: {', '.join(self.aligner.words_)}." if self.aligner.words_ else "Give --documents."
            raise InputError(f"No document in the language {lang!r} was aligned. {cure}")
        nodes = self.net.nodes
        ids, vectors = self._stored(DOCUMENTS, nodes.ids("document", lang))
        # Last columns in which every document has zeros are not stored.
        vectors = np.pad(vectors, [(0, 0), (0, self._pictures.vectors.shape[1] - vectors.shape[1])])
        texts, images = nodes.columns["text"], nodes.columns["image"]
        return Candidates(vectors, [Hit(nodes.names[id], 0, lang, texts[id], images[id]) for id in ids])

    @cached_property
    def _pictures(self) -> Candidates:
        ids, vectors = self._stored(PICTURES if self.aligner.words_ else LOOKALIKES, self.net.nodes.ids("image"))
        return Candidates(vectors, [Hit(self.net.nodes.names[id], 0) for id in ids])

    def _stored(self, layer: str, wanted: np.ndarray) -> tuple[list[int], np.ndarray]:
        ids, tables = self.net.store.tables(self.net.manifest.layer(layer).name, wanted)
        rows = np.isin(ids, wanted)
        return ids[rows].tolist(), tables["vectors"][rows, :-PADDING]

    @cached_property
    def encoder(self) -> Any:
        """The fitted picture encoder; None if ``align`` was given rows of features."""
        from graphdsm.features.pictures import restore_encoder

        bundle = self.net.store.attachment(ENCODER)
        return restore_encoder(bundle) if bundle else None

    def _features(self, among: Images) -> PictureFeatures:
        from graphdsm.retrieval.pairs import as_images, own_features

        among = as_images(among)
        if self.encoder is not None and not isinstance(among, tuple):
            with Pictures(among) as pictures:
                return self.encoder.transform(pictures, pictures.names)
        if isinstance(among, tuple):
            return own_features(*among)
        if Path(among).is_dir():
            raise InputError("This network was aligned on your own picture features. Give a file of such features.")
        return own_features(*read_array(among))


def _feature_rows(given: Any) -> Any:
    """The numbers of a file, of a frame or of one row."""
    if isinstance(given, str | os.PathLike):
        return read_array(given).matrix
    return frame_features(given).matrix if is_frame(given) else np.asarray(given)


def _as_texts(given: Any) -> list[str]:
    """The queries of a list, a series, or a frame with one column or with a column "text"."""
    if is_frame(given):
        columns = {str(column).strip().lower(): column for column in given.columns}
        if len(columns) != 1 and "text" not in columns:
            raise InputError('A frame of queries needs a column "text". Rename it, or give the column alone.')
        given = given[columns.get("text", given.columns[0])]
    texts = list(given)
    if odd := [number for number, text in enumerate(texts, 1) if not isinstance(text, str)]:
        raise InputError(f"Query number {odd[0]:,} is not a text. Fill it in, or remove it.")
    return texts


def search_many(
    index: Index,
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
    queries = index.encode_pictures(images) if images is not None else index.encode_texts(_as_texts(texts), lang)
    finds_pictures = texts is not None or not index.aligner.words_
    if among is not None or (finds_pictures and to is None and documents is None):
        return index.pictures(among).nearest(queries, n)
    to = to or lang or index.net.manifest.lang
    if texts is None:
        return index.documents(to, documents).nearest(queries, n)
    return index.documents_for_texts(to, documents).nearest(index.aligner.between_texts(queries), n)


def search(
    index: Index,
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
        raise InputError("search takes one text. For a list of them, use search_many.")
    texts, images = None if text is None else [text], None if image is None else [image]
    found = search_many(index, texts, images, lang, to, among, documents, n)
    if len(found) > 1:
        raise InputError(f"The query has {len(found):,} rows of features. Give one.")
    return found[0]
