"""A network's methods that cross languages and modalities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.core.edges import Neighbor
from graphdsm.store.base import BaseNetwork

if TYPE_CHECKING:
    from graphdsm.retrieval.index import Hit
    from graphdsm.retrieval.pairs import Documents, Images


class RetrievalMethods(BaseNetwork):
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
        """The n best pictures for a text, or the n best documents for a picture or a video.

        Args:
            text: A query in the language ``lang``, by default the network's own.
            image: A query file. It finds documents in ``to``, or else in ``lang``.
            to: Find documents in this language, also for a text.
            among: Search these new pictures, not the network's, also for a picture.
            documents: Search these new documents, not the network's.
        """
        from graphdsm.retrieval.index import search

        return search(self, text, image, lang, to, among, documents, n)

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
        """``search`` for many texts, or many pictures, at once."""
        from graphdsm.retrieval.index import search_many

        return search_many(self, texts, images, lang, to, among, documents, n)

    def translate(
        self, word: str, to: str, lang: str | None = None, layer: str | None = None, n: int = 10
    ) -> list[Neighbor]:
        """The n words of the language ``to`` that are closest to a word.

        The layer is ``translation``, from ``align``, or else ``multilingual``, from ``embed``; any layer whose scores
        span both languages will do.
        """
        from graphdsm.retrieval.translation import translate

        return translate(self, word, to, lang, layer, n)
