"""What a network keeps of its pictures: thumbnails, and which words tag which pictures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from graphdsm.bundle import Bundle
from graphdsm.network import Network

THUMBNAILS = "thumbnails"
LINKS = "links"
ENCODER = "visual_encoder"


def thumbnails(net: Network, names: Sequence[str] | None = None) -> dict[str, bytes]:
    """Small JPEGs of those of the named pictures that the network has."""
    if THUMBNAILS not in net.manifest.attachments:
        return {}
    bundle = net.store.attachment(THUMBNAILS)
    place, starts, data = {name: i for i, name in enumerate(bundle["names"])}, bundle["starts"], bundle["data"]
    wanted = place if names is None else [name for name in names if name in place]
    return {name: data[starts[place[name]] : starts[place[name] + 1]].tobytes() for name in wanted}


def add_thumbnails(net: Network, added: Mapping[str, bytes], removing: Iterable[str] = ()) -> None:
    """Keep more thumbnails, and drop those of ``removing`` that no word is linked to."""
    linked = net.store.attachment(LINKS)["pictures"] if LINKS in net.manifest.attachments else ()
    gone = set(removing) - set(linked)
    kept = {name: jpeg for name, jpeg in thumbnails(net).items() if name not in gone} | dict(added)
    starts, data = np.cumsum([0, *map(len, kept.values())]), np.frombuffer(b"".join(kept.values()), np.uint8)
    net.attach(THUMBNAILS, {"names": list(kept), "starts": starts, "data": data})


def links_bundle(words: Sequence[str], lang: str, pictures: Sequence[str], links: Any) -> Bundle:
    """``links`` is a words x pictures CSR matrix whose entries are larger for more typical pictures."""
    return {"words": list(words), "lang": lang, "pictures": list(pictures), "matrix": links}


def word_pictures(net: Network, words: Sequence[str], n: int = 1) -> dict[str, list[str]]:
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
