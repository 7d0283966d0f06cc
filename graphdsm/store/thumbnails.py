"""Small copies of a network's pictures, kept with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS

THUMBNAILS = "thumbnails"


def read_thumbnails(net: BaseNetwork, names: Sequence[str] | None = None) -> dict[str, bytes]:
    """Small JPEGs of those of the named pictures that the network has."""
    return unpack_files(net.store.attachment(THUMBNAILS), names) if THUMBNAILS in net.manifest.attachments else {}


def add_thumbnails(net: BaseNetwork, added: Mapping[str, bytes], removing: Iterable[str] = ()) -> None:
    """Keep more thumbnails, and drop those of ``removing`` that no word is linked to."""
    linked = net.store.attachment(LINKS)["pictures"] if LINKS in net.manifest.attachments else ()
    gone = set(removing) - set(linked)
    kept = {name: jpeg for name, jpeg in read_thumbnails(net).items() if name not in gone} | dict(added)
    net.attach(THUMBNAILS, pack_files(kept))


def pack_files(files: Mapping[str, bytes]) -> Bundle:
    """Many small files as one array."""
    starts, data = np.cumsum([0, *map(len, files.values())]), np.frombuffer(b"".join(files.values()), np.uint8)
    return {"names": list(files), "starts": starts, "data": data}


def unpack_files(bundle: Bundle, names: Sequence[str] | None) -> dict[str, bytes]:
    """Those of the named files that are there; None stands for all."""
    place, starts, data = {name: i for i, name in enumerate(bundle["names"])}, bundle["starts"], bundle["data"]
    wanted = place if names is None else [name for name in names if name in place]
    return {name: data[starts[place[name]] : starts[place[name] + 1]].tobytes() for name in wanted}
