"""A network's methods that cross languages and modalities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.edges import Neighbor
from graphdsm.store.base import BaseNetwork, reads

if TYPE_CHECKING:
    from graphdsm.retrieval.index import Hit, Index
    from graphdsm.retrieval.pairs import Documents, Images


class RetrievalMethods(BaseNetwork):
    _index: Index | None = None
    """The model and the vectors, kept from one search to the next."""

    def _current_index(self) -> Index:
        from graphdsm.retrieval.index import Index

        if self._index is None or self._index.net.store is not self.store or self._index.build != self.manifest.build:
            self._index = Index(BaseNetwork(self.store))
        return self._index

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_index"}

    def close(self) -> None:
        self._index = None
        super().close()

    @reads
    def search(
        self,
        text: str | None = None,
        image: Location | np.ndarray | None = None,
        lang: str | None = None,
        to: str | None = None,
        among: Images | None = None,
        documents: Documents | None = None,
        n: int = 10,
    ) -> list[Hit]:
        """The best pictures for a text, or the best documents for a picture or a video. It needs ``align``.

        Args:
            text: A query.
            image: A query file, or a row of your own features. It finds documents in ``to``, or else in ``lang``.
            lang: The text's language. By default the network's own.
            to: Find documents in this language, also for a text.
            among: Search these new pictures, not the network's, also for a picture.
            documents: Search these new documents, not the network's.
            n: How many to find.

        Returns:
            Each hit's ``name`` and ``score``, best first, and a document's ``lang``, ``text`` and ``image``.

        Raises:
            InputError: The network is not aligned, there is not exactly one query, or the model can read nothing in it.

        Examples:
            >>> net = graphdsm.align(*graphdsm.demo.toy_documents())
            >>> net.search("Hund", lang="de")[0].name
            'dog-...jpg'
        """
        from graphdsm.retrieval.index import search

        return search(self._current_index(), text, image, lang, to, among, documents, n)

    @reads
    def search_many(
        self,
        texts: Sequence[str] | None = None,
        images: Sequence[Any] | None = None,
        lang: str | None = None,
        to: str | None = None,
        among: Images | None = None,
        documents: Documents | None = None,
        n: int = 10,
    ) -> list[list[Hit]]:
        """``search`` for many texts, or many pictures, at once.

        Args:
            texts: Queries.
            images: Query files, or rows of your own features.
            lang: The texts' language. By default the network's own.
            to: Find documents in this language, also for texts.
            among: Search these new pictures, not the network's, also for pictures.
            documents: Search these new documents, not the network's.
            n: How many to find for each query.

        Returns:
            For each query, what ``search`` gives.

        Raises:
            InputError: The network is not aligned, there is not exactly one list, or a query cannot be read.

        Examples:
            >>> net = graphdsm.align(*graphdsm.demo.toy_documents())
            >>> [hits[0].name for hits in net.search_many(["car", "apple"])]
            ['car-...jpg', 'apple-...jpg']
        """
        from graphdsm.retrieval.index import search_many

        return search_many(self._current_index(), texts, images, lang, to, among, documents, n)

    def translate(
        self, word: str, to: str, lang: str | None = None, layer: str | None = None, n: int = 10
    ) -> list[Neighbor]:
        """The words of another language that are closest to a word.

        Args:
            word: The word.
            to: The language to look in.
            lang: The word's language. By default the network's own.
            layer: Any layer whose scores span both languages. By default ``translation``, from ``align``, or else
                ``multilingual``, from ``embed``.
            n: How many words.

        Returns:
            Each one's ``word``, ``weight`` and ``rank``, best first.

        Raises:
            UnknownWordError: The word is not in the network, or the layer links it to no word of that language.
            InputError: No layer links languages, there is no such language, or it is the word's own.

        Examples:
            >>> net = graphdsm.align(*graphdsm.demo.toy_documents())
            >>> net.translate("dog", to="de")[0].word
            'hund'
        """
        from graphdsm.retrieval.translation import translate

        return translate(self, word, to, lang, layer, n)
