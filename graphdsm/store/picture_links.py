"""Which words tag which pictures, and the encoder that the pictures went through."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.store.base import BaseNetwork

LINKS = "links"
VISUAL_ENCODER = "visual_encoder"


def links_bundle(words: Sequence[str], lang: str, pictures: Sequence[str], links: Any) -> Bundle:
    """``links`` is a words x pictures CSR matrix whose entries are larger for more typical pictures."""
    return {"words": list(words), "lang": lang, "pictures": list(pictures), "matrix": links}


def word_pictures(net: BaseNetwork, words: Sequence[str], n: int = 1) -> dict[str, list[str]]:
    """The names of the n most typical pictures of each of the words that tag any."""
    if LINKS not in net.manifest.attachments:
        return {}
    bundle = net.store.attachment(LINKS)
    row, matrix, found = {word: i for i, word in enumerate(bundle["words"])}, bundle["matrix"], {}
    for word in filter(row.__contains__, words):
        entries = slice(*matrix.indptr[row[word] : row[word] + 2])
        if len(best := matrix.indices[entries][np.argsort(-matrix.data[entries], kind="stable")[:n]]):
            found[word] = [bundle["pictures"][picture] for picture in best]
    return found
